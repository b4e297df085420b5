#include "tests/support/test.hpp"

using test::inf;
using vkx::shape;
using vkx::tensor;

namespace {

auto scaled_local() {
  const tensor<float> x = {1, 2};
  const float c = 3;
  return x * c;
}

}  // namespace

DEVICE_TEST("arithmetic broadcasts as NumPy's does") {
  const tensor<float> column = {{1}, {2}};
  const tensor<float> row = {10, 20, 40};
  const auto e = (column + row) / 2 - column * -row;
  CHECK_EQ(e.shape(), shape{2, 3});
  CHECK_EQ(e.rank(), 2);
  CHECK_EQ(e.size(), 6);
  CHECK_EQ(e.device(), dev);
  CHECK_VALUES(e, 15.5F, 30.5F, 60.5F, 26, 51, 101);
  CHECK_REFUSES(row + vkx::zeros<float>({2, 2}), vkx::shape_error,
                "operator+: shapes (3,) and (2, 2) do not");
  static_assert(vkx::expression<decltype(e)> && std::same_as<vkx::value_type_t<decltype(e)>, float>);
}

DEVICE_TEST("comparisons, logic and where") {
  const tensor<float> x = {-1, 0, 2, test::nan};
  const auto [less, at_least, equal, differs] = vkx::eval(x < 0, x >= 0, x == x.clone(), x != 2);
  CHECK_VALUES(less, true, false, false, false);
  CHECK_VALUES(at_least, false, true, true, false);
  CHECK_VALUES(equal, true, true, true, false);
  CHECK_VALUES(differs, true, true, false, true);
  CHECK_VALUES(vkx::where((at_least && differs) || !equal, 7, x), -1, 7, 2, 7);
  CHECK_VALUES(less * x + at_least, -1, 1, 1, test::nan);
}

DEVICE_TEST("bounds and signs pass NaN on") {
  const tensor<float> x = {test::nan, -0.0F, -inf, 3, 1};
  const tensor<float> y = {1, 1, 1, 1, test::nan};
  const auto [low, high, clipped, sign, size] =
      vkx::eval(vkx::minimum(x, y), vkx::maximum(x, y), vkx::clip(x, -1, 2), vkx::sign(x), vkx::abs(x));
  CHECK_VALUES(low, test::nan, -0.0F, -inf, 1, test::nan);
  CHECK_VALUES(high, test::nan, 1, 1, 3, test::nan);
  CHECK_VALUES(clipped, test::nan, -0.0F, -1, 2, 1);
  CHECK_VALUES(sign, test::nan, 0, -1, 1, 1);
  CHECK_VALUES(size, test::nan, 0, inf, 3, 1);
}

DEVICE_TEST("a product is rounded before the sum that follows it") {
  const tensor<float> x = {1 + 0x1p-12F};
  CHECK_VALUES(x * x - 1, 0x1p-11F);  // fused, it would be 2^-11 + 2^-24
}

DEVICE_TEST("an expression owns its operands, and reads their data late") {
  CHECK_VALUES(scaled_local(), 3, 6);
  const tensor<float> x = {1, 2};
  const auto e = x * 2.0F;
  x.assign(5);
  CHECK_VALUES(e, 10, 10);
}

DEVICE_TEST("a chain is one pass, and allocates only its result") {
  const auto x = vkx::ones<float>({100'003});
  const auto before = dev.stats();
  const tensor<float> y = vkx::square(x + 1) * x - 1;
  CHECK_EQ(dev.stats().dispatches, before.dispatches + 1);
  CHECK_EQ(dev.stats().bytes_in_use, before.bytes_in_use + 400'012);
  CHECK(y.to_vector() == std::vector<float>(100'003, 3));
  CHECK_EQ(dev.stats().dispatches, before.dispatches + 1);  // reading is no pass
}

DEVICE_TEST("eval of several is one pass where the shapes are equal") {
  const tensor<float> x = {1, 2};
  const tensor<float> y = {1, 2, 3};
  const auto before = dev.stats().dispatches;
  const auto [p, same, q] = vkx::eval(x * 2.0F, y, x > 1);
  CHECK_EQ(dev.stats().dispatches, before + 1);
  CHECK_VALUES(p, 2, 4);
  CHECK_VALUES(q, false, true);
  CHECK_VALUES(std::get<1>(vkx::eval(x * 2.0F, y > 1)), false, true, true);
  same.assign(0);
  CHECK_VALUES(y, 0, 0, 0);
}

DEVICE_TEST("new scalars, sizes, offsets and strides compile nothing") {
  const auto x = vkx::arange<float>(2000);
  const auto before = dev.stats().kernels_compiled;
  for (int i = 0; i < 1000; ++i) {
    const auto part = x.slice(vkx::range{i, i + 1 + i % 7, 1 + i % 2});
    REQUIRE_EQ(vkx::eval(part * static_cast<float>(i) + 0.5F).slice(0).item(), i * i + 0.5);
  }
  CHECK_EQ(dev.stats().kernels_compiled - before, dev.is_cpu() ? 0 : 1);
}

DEVICE_TEST("empty and rank-0 operands") {
  CHECK_EQ(vkx::eval(vkx::zeros<float>({0, 3}) * 2.0F).shape(), shape{0, 3});
  CHECK_EQ((vkx::full<float>({}, 4) * 2.0F).item(), 8);
}

DEVICE_TEST("devices do not mix") {
  if (dev.is_cpu()) return;
  const auto here = vkx::ones<float>({2});
  const auto there = vkx::zeros<float>({2}, vkx::cpu());
  CHECK_REFUSES(here + there, vkx::device_error, "different devices");
  CHECK_REFUSES(there.assign(here), vkx::device_error, ".to(device)");
  CHECK_REFUSES(vkx::tie(here, there).assign(2, 2), vkx::device_error, "different devices");
  CHECK_VALUES(here, 1, 1);
  CHECK_VALUES(there, 0, 0);
}
