// Gradients at the edges of a type's range, of an op's domain, and of memory.
#include "tests/support/shared_lu.hpp"
#include "tests/support/test.hpp"

using vkx::tensor;
using value = vkx::lazy<float>;

DEVICE_TEST("a singular matrix in a branch that is not taken leaks no NaN") {
  const auto a = tensor<float>{1, 1, 1, 1, 2, 0, 0, 2}.reshape({2, 2, 2});
  const tensor<float> b = {1, 2};
  const auto guarded = [](const auto& m, const auto& v) {
    return vkx::where(vkx::abs(vkx::det(m)).unsqueeze(1) > 0, vkx::solve(m, v), 0);
  };
  CHECK_VALUES(guarded(a, b), 0, 0, 0.5F, 1);
  const auto [for_a, for_b] = vkx::grad(guarded, a, b);
  CHECK_VALUES(for_b, 0.5F, 0.5F);
  CHECK_VALUES(for_a + 0, 0, 0, 0, 0, -0.25F, -0.5F, -0.25F, -0.5F);
  const auto [for_inverse] = vkx::grad([](const auto& m) { return vkx::inv(m).slice(1); }, a);
  CHECK_VALUES(for_inverse + 0, 0, 0, 0, 0, -0.25F, -0.25F, -0.25F, -0.25F);
}

DEVICE_TEST("nor does a row that is left out of a reduction's result") {
  const tensor<float> x = {{test::nan, test::inf}, {1, 1}};
  const auto first_row = [&](const std::function<value(const value&)>& reduce) {
    const auto [slopes] = vkx::grad([&](const value& v) { return reduce(v).slice(1); }, x);
    return slopes.slice(0) + 0;
  };
  CHECK_VALUES(first_row([](const value& v) { return vkx::prod(v, 1); }), 0, 0);
  CHECK_VALUES(first_row([](const value& v) { return vkx::max(v, 1); }), 0, 0);
  CHECK_VALUES(first_row([](const value& v) { return vkx::stddev(v, 1); }), 0, 0);
  CHECK_VALUES(first_row([](const value& v) { return vkx::logsumexp(v, 1); }), 0, 0);
  CHECK_VALUES(first_row([](const value& v) { return vkx::softmax(v, 1); }), 0, 0);
}

DEVICE_TEST("a product's gradient does not go through the product") {
  const auto product = [](const auto& v) { return vkx::prod(v); };
  CHECK_VALUES(std::get<0>(vkx::grad(product, tensor<float>{1e25F, 1e25F})), 1e25F, 1e25F);
  CHECK_VALUES(std::get<0>(vkx::grad(product, tensor<float>{1e-25F, 1e-25F})), 1e-25F, 1e-25F);
}

DEVICE_TEST("in any order of clip's arguments, one whose value is the result gets the whole gradient") {
  const auto digit = [](int place) { return vkx::eval(vkx::cast<float>(vkx::arange<int>(27) / place % 3)); };
  const tensor<float> x = digit(1);
  const tensor<float> low = digit(3);
  const tensor<float> high = digit(9);
  const auto clip = [](const auto&... operands) { return vkx::clip(operands...); };
  const auto [result, for_x, for_low, for_high] = vkx::value_and_grad(clip, x, low, high);
  CHECK(vkx::all(for_x + for_low + for_high == 1).item());
  CHECK(vkx::all(for_x * x + for_low * low + for_high * high == result).item());
  CHECK_VALUES(std::get<0>(vkx::grad([](const auto& c) { return vkx::clip(0, c, c); }, tensor<float>{1})), 1);
}

DEVICE_TEST("a selection from an outer product never stores the product") {
  constexpr std::int64_t n = 1'000'000;
  const auto u = vkx::full<float>({n, 1}, 2);
  const auto v = vkx::full<float>({n}, 3);
  const auto places = vkx::arange<std::int64_t>(n);
  const vkx::coo<float> diagonal(vkx::stack({places, places}), vkx::ones<float>({n}), {n, n});
  const auto check = [&](const auto& select, float count) {
    const auto [for_u, for_v] = vkx::grad([&](auto a, auto b) { return vkx::sum(select(a * b)); }, u, v);
    CHECK_VALUES(vkx::sum(for_u), 3 * count);
    CHECK_VALUES(vkx::sum(for_v), 2 * count);
  };
  const tensor<int> picks = {7, 7};
  check([&](const auto& outer) { return diagonal * outer; }, n);
  check([&](const value& outer) { return diagonal * outer; }, n);
  check([](const value& outer) { return outer.transpose().slice(5); }, n);
  check([](const auto& outer) { return outer.slice(vkx::range{0, 3}, vkx::range{2, 4}); }, 6);
  check([&](const value& outer) { return vkx::take(outer, picks, 1); }, 2 * n);
}
