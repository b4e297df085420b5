#include "tests/support/test.hpp"
#include "vkx/codegen/program.hpp"

using vkx::shape;
using vkx::tensor;

DEVICE_TEST("a chain takes one pass for all its gradients and its value") {
  const tensor<float> x = {1, 2, 3};
  const tensor<float> y = {4, 5, 6};
  const auto before = dev.stats();
  const auto [value, dx, dy] = vkx::value_and_grad([](auto a, auto b) { return a * b * a - b; }, x, y);
  CHECK_EQ(dev.stats().dispatches, before.dispatches + 1);
  CHECK_EQ(dev.stats().bytes_in_use, before.bytes_in_use + 36);
  CHECK_VALUES(value, 0, 15, 48);
  CHECK_VALUES(dx, 8, 20, 36);
  CHECK_VALUES(dy, 0, 3, 8);
}

DEVICE_TEST("the gradient of a mean needs no forward pass, and a broadcast argument adds one reduction") {
  const tensor<float> x = {{1, 2}, {3, 4}};
  const tensor<float> w = {10, 20};
  const auto loss = [](auto a, auto b) { return vkx::mean(a * b); };
  const auto before = dev.stats().dispatches;
  const auto [dx, dw] = vkx::grad(loss, x, w);
  CHECK_EQ(dev.stats().dispatches, before + 2);
  CHECK_VALUES(dx, 2.5F, 5, 2.5F, 5);
  CHECK_VALUES(dw, 1, 1.5F);
  CHECK_EQ(dw.shape(), shape{2});
  CHECK_VALUES(std::get<1>(vkx::grad(loss, vkx::zeros<float>({0, 2}), w)), 0, 0);
}

DEVICE_TEST("captures are constant, and an unused argument gets zeros") {
  const tensor<float> x = {2, 3};
  const auto [used, unused] = vkx::grad([&](auto a, auto) { return a * x + vkx::cast<int>(a); }, x, x + 1);
  CHECK_VALUES(used, 2, 3);
  CHECK_VALUES(unused, 0, 0);
  CHECK_VALUES(std::get<0>(vkx::grad([&](auto) { return x * 2; }, x)), 0, 0);
}

DEVICE_TEST("results share no storage with the inputs") {
  const tensor<float> x = {1, 2};
  const tensor<float> upstream = {3, 4};
  const auto identity = [](auto a) { return a; };
  std::get<0>(vkx::vjp(identity, upstream, x)).assign(0);
  const auto [value, dx] = vkx::value_and_grad(identity, x);
  value.assign(0);
  dx += 1;
  CHECK_VALUES(dx, 2, 2);
  CHECK_VALUES(x, 1, 2);
  CHECK_VALUES(upstream, 3, 4);
  CHECK_REFUSES(vkx::vjp(identity, upstream.slice(0), x), vkx::shape_error,
                "upstream has shape (), but the function's result has shape (2,)");
}

DEVICE_TEST("a zero stays zero") {
  const tensor<float> x = {100, -1, 0};
  const auto [branch, root, power] = vkx::grad(
      [](auto a, auto b, auto c) {
        return vkx::where(a <= 0, vkx::exp(a), 1 + a) + vkx::sqrt(vkx::relu(b)) + vkx::pow(0, c);
      },
      vkx::relu(x), x, tensor<float>{1, 2, 0});
  CHECK_VALUES(branch, 1, 1, 1);
  CHECK_VALUES(root, 0.05F, 0, 0);
  CHECK_VALUES(power, 0, 0, 0);
}

DEVICE_TEST("kinks have PyTorch's values") {
  const tensor<float> x = {0, 1, 6, -3};
  const auto [abs, relu6, leaky, swish, tie, clip] = vkx::grad(
      [](auto a, auto b, auto c, auto d, auto e, auto f) {
        return vkx::abs(a) + vkx::relu6(b) + vkx::leaky_relu(c, 0.25) + vkx::hardswish(d) +
               vkx::maximum(e, 1) + vkx::clip(f, 0, 1);
      },
      x, x, x, tensor<float>{0, -3, 3, 6}, x, x);
  CHECK_VALUES(abs, 0, 1, 1, -1);
  CHECK_VALUES(relu6, 0, 1, 0, 0);
  CHECK_VALUES(leaky, 0.25F, 1, 1, 0.25F);
  CHECK_VALUES(swish, 0.5F, 0, 1, 1);
  CHECK_VALUES(tie, 0, 0.5F, 1, 0);
  CHECK_VALUES(clip, 1, 1, 0, 0);
}

DEVICE_TEST("the backward ops work from the result, in place") {
  const tensor<float> y = {0.5F, 1};
  const tensor<float> upstream = {4, test::inf};
  CHECK_VALUES(vkx::sigmoid_backward(upstream, y), 1, 0);
  upstream.assign(vkx::tanh_backward(upstream, y));
  CHECK_VALUES(upstream, 3, 0);
}

TEST_CASE("a sweep computes each transcendental once") {
  using namespace vkx::detail;
  const auto x = vkx::ones<float>({1}, vkx::cpu());
  const auto chain = vkx::tanh(x) * 2;
  const auto divisions = [](auto tracer) {
    program code(shader_features{});
    tracer(code, {std::array{0}, std::array{0, 1}, nullptr});
    return std::count_if(code.code.begin(), code.code.end(),
                         [](const instruction& step) { return step.op == opcode::divide; });
  };
  using formula = decltype(chain)::formula;
  using moving = sweep_inputs<sweep_input{dtype::float32, 0}>;
  const auto forward = divisions(trace_body<store_each<formula>>);
  CHECK_GT(forward, 0);
  CHECK_EQ(divisions(trace_body<sweep_body<formula, moving, scalar_formula<float>, true>>), forward);
}
