// Dispatches, shaders and memory as a model gets deeper.
#include "tests/support/test.hpp"

using vkx::keepdims;
using vkx::tensor;
using value = vkx::lazy<float>;

namespace {

auto residual_norm(const auto& h, const auto& gain) {
  return h + gain * (h - vkx::mean(h, -1, keepdims)) * vkx::rsqrt(vkx::var(h, -1, keepdims) + 1);
}

template <int Depth>
auto stacked(const auto& h, const auto& gain) {
  if constexpr (Depth == 0) {
    return h;
  } else {
    return stacked<Depth - 1>(residual_norm(h, gain), gain);
  }
}

value looped(value h, const value& gain, int depth) {
  for (int layer = 0; layer < depth; ++layer) h = residual_norm(h, gain);
  return h;
}

tensor<float> inputs() { return vkx::sin(vkx::arange<float>(32).reshape({4, 8})); }

}  // namespace

DEVICE_TEST("ten times the depth takes ten times the dispatches, and no further shader") {
  const tensor<float> x = inputs();
  const auto gain = vkx::full<float>({8}, 0.1);
  const auto forward = [&](int depth) {
    return test::dispatches_of(dev, [&] { vkx::eval(looped(x, gain, depth)); });
  };
  const auto backward = [&](int depth) {
    const auto loss = [](value h, const std::vector<value>& gains) {
      for (const value& each : gains) h = residual_norm(h, each);
      return vkx::sum(vkx::square(h));
    };
    std::vector<tensor<float>> gains(static_cast<std::size_t>(depth));
    for (tensor<float>& each : gains) each = gain.clone();
    return test::dispatches_of(dev, [&] { vkx::grad(loss, x, gains); });
  };
  const auto shallow = std::array{forward(6), backward(6)};
  const auto shaders = dev.stats().kernels_compiled;
  CHECK_LE(forward(60), 11 * shallow[0]);
  CHECK_LE(backward(60), 11 * shallow[1]);
  CHECK_EQ(dev.stats().kernels_compiled, shaders);
}

DEVICE_TEST("a layer norm costs the same whether its mean or its variance is written first") {
  const auto norm = [&](bool is_mean_first) {
    value h = inputs();
    for (int layer = 0; layer < 8; ++layer) {
      const value first = is_mean_first ? value(vkx::mean(h, -1, keepdims)) : vkx::var(h, -1, keepdims);
      const value second = is_mean_first ? value(vkx::var(h, -1, keepdims)) : vkx::mean(h, -1, keepdims);
      h = h + (h - (is_mean_first ? first : second)) * vkx::rsqrt(is_mean_first ? second : first);
    }
    return h;
  };
  const std::array models{norm(true), norm(false)};
  tensor<float> mean_first;
  tensor<float> variance_first;
  CHECK_EQ(test::dispatches_of(dev, [&] { mean_first = models[0]; }),
           test::dispatches_of(dev, [&] { variance_first = models[1]; }));
  CHECK(vkx::allclose(mean_first, variance_first));
}

DEVICE_TEST("deep templates stay linear too, and their types stop growing") {
  const tensor<float> x = inputs();
  const auto gain = vkx::full<float>({8}, 0.1);
  static_assert(std::same_as<decltype(stacked<4>(x, gain)), decltype(stacked<40>(x, gain))>);
  tensor<float> deep;
  const auto gradient = [&]<int Depth>(std::integral_constant<int, Depth> /*depth*/) {
    return test::dispatches_of(dev, [&] {
      deep = std::get<0>(vkx::grad([&](auto h) { return vkx::square(stacked<Depth>(h, gain)); }, x));
    });
  };
  // The ends of a model fuse more than its middle, so this compares what further layers add.
  const auto shallow = gradient(std::integral_constant<int, 4>());
  const auto four_more = gradient(std::integral_constant<int, 8>()) - shallow;
  CHECK_LE(gradient(std::integral_constant<int, 40>()) - shallow, 9 * four_more);
  const auto [expected] = vkx::grad([&](const value& h) { return vkx::square(looped(h, gain, 40)); }, x);
  CHECK_LT(vkx::max(vkx::abs(deep - expected)).item(), 1e-4F * vkx::max(vkx::abs(expected)).item());
}

DEVICE_TEST("a chain without reductions ends itself too") {
  const auto twice = [](const auto& h) { return h + vkx::abs(h); };
  const auto four = [&](const auto& h) { return twice(twice(twice(twice(h)))); };
  const auto deep = [&](const auto& h) { return four(four(four(four(four(h))))); };
  const tensor<float> x = {1, -1};
  CHECK_EQ(test::dispatches_of(dev, [&] { CHECK_VALUES(deep(x), 0x1p20F, 0); }), 1);
}

DEVICE_TEST("a chain of 100,000 steps is cut into a few shaders, and overflows no stack") {
  const auto chain = [](value h) {
    for (int step = 0; step < 100'000; ++step) h = h + 1;
    return h;
  };
  const tensor<float> x = {0, 1};
  const auto before = dev.stats();
  CHECK_VALUES(chain(x), 100'000, 100'001);
  CHECK_LE(dev.stats().dispatches - before.dispatches, 500);
  CHECK_LE(dev.stats().kernels_compiled - before.kernels_compiled, 2);
  CHECK_VALUES(std::get<0>(vkx::grad(chain, x)), 1, 1);
}

DEVICE_TEST("a stencil in a loop stays linear") {
  const auto steps = [&](int count) {
    value u = tensor<float>{1, 0, 0, 0};
    for (int i = 0; i < count; ++i) u = vkx::maximum(vkx::roll(u, 1, 0), vkx::roll(u, -1, 0)) + u * 0;
    return test::dispatches_of(dev, [&] { CHECK_VALUES(u, 1, 0, 1, 0); });
  };
  CHECK_LE(steps(200), 200);
}

TEST_CASE("a temporary is freed after its last use") {
  const vkx::device dev = vkx::cpu();
  const auto x = vkx::ones<float>({16, 256}, dev);
  const auto start = dev.stats().bytes_in_use;
  std::int64_t peak = 0;
  const auto watch = [&](auto element) {
    peak = std::max(peak, dev.stats().bytes_in_use - start);
    return element;
  };
  value h = x;
  for (int layer = 0; layer < 50; ++layer) h = vkx::map(watch, residual_norm(h, 1));
  vkx::eval(h);
  CHECK_GT(peak, 0);
  CHECK_LE(peak, 3 * x.size() * 4);
  CHECK_EQ(dev.stats().bytes_in_use, start);
}

TEST_CASE("a value that is larger than its inputs is not stored") {
  const auto points = vkx::ones<float>({100'000}, vkx::cpu());
  const value gaps = points.unsqueeze(1) - points;
  const value weights = vkx::exp(-gaps * gaps);
  value total = vkx::max(weights, 1);
  for (int power = 0; power < 8; ++power) total += vkx::sum(weights * power, 1);
  const std::string text = vkx::explain(total);
  CHECK_NE(text.find("writes float32 (100000, 1)"), std::string::npos);
  CHECK_EQ(text.find("writes float32 (100000, 100000)"), std::string::npos);
}
