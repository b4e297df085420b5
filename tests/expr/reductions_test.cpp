#include "tests/support/test.hpp"

using test::inf;
using vkx::keepdims;
using vkx::shape;
using vkx::tensor;

DEVICE_TEST("every way to name the axes") {
  const auto t = vkx::arange<float>(24).reshape({2, 3, 4});
  CHECK_VALUES(vkx::sum(t), 276);
  CHECK_VALUES(vkx::sum(t, -1), 6, 22, 38, 54, 70, 86);
  CHECK_VALUES(vkx::sum(t, {0, 2}), 60, 92, 124);
  CHECK_EQ(vkx::sum(t).shape(), shape{});
  CHECK_EQ(vkx::sum(t, keepdims).shape(), shape{1, 1, 1});
  CHECK_EQ(vkx::sum(t, {0}, keepdims).shape(), shape{1, 3, 4});
  CHECK_EQ(vkx::sum(t, std::vector{2, 1}).shape(), shape{2});
  CHECK(vkx::sum(t, {}).to_vector() == t.to_vector());
  CHECK_VALUES(vkx::sum(t.slice(0, 0, 3)), 3);
  CHECK_REFUSES(vkx::sum(t, 3), vkx::shape_error, "sum: axis 3 is out of range for rank 3");
  CHECK_REFUSES(vkx::mean(t, {1, -2}), vkx::shape_error, "mean: axis 1 is repeated in (1, -2)");
}

DEVICE_TEST("moments and products") {
  const tensor<float> t = {{1, 3}, {10'001, 10'007}};
  CHECK_VALUES(vkx::prod(t, 0), 10'001, 30'021);
  CHECK_VALUES(vkx::mean(t, 1), 2, 10'004);
  CHECK_VALUES(vkx::var(t, 1), 1, 9);
  CHECK_VALUES(vkx::var(t, 1, keepdims, vkx::correction{1}), 2, 18);
  CHECK_VALUES(vkx::var(t.slice(0), vkx::correction{2}), inf);
  CHECK_VALUES(vkx::stddev(t, -1), 1, 3);
}

DEVICE_TEST("ties give the first index, and NaN wins") {
  const tensor<float> t = {{1, 7, 7, -inf}, {2, test::nan, 9, test::nan}};
  CHECK_VALUES(vkx::max(t, 1), 7, test::nan);
  CHECK_VALUES(vkx::min(t, 0), 1, test::nan, 7, test::nan);
  CHECK_VALUES(vkx::argmax(t, 1), 1, 1);
  CHECK_VALUES(vkx::argmin(t, 1), 3, 1);
  CHECK_VALUES(vkx::argmax(t), 5);
  CHECK_VALUES(vkx::argmax(t.transpose()), 3);
}

DEVICE_TEST("empty axes follow NumPy") {
  const auto none = vkx::zeros<float>({0, 2});
  CHECK_VALUES(vkx::sum(none, 0), 0, 0);
  CHECK_VALUES(vkx::prod(none), 1);
  CHECK_VALUES(vkx::mean(none), test::nan);
  CHECK_VALUES(vkx::any(none), false);
  CHECK_VALUES(vkx::all(none), true);
  CHECK_VALUES(vkx::logsumexp(none), -inf);
  CHECK_EQ(vkx::eval(vkx::max(none, 1)).shape(), shape{0});
  CHECK_REFUSES(vkx::max(none), vkx::value_error, "max: shape (0, 2) has no elements");
  CHECK_REFUSES(vkx::argmin(none, 0), vkx::value_error, "argmin: shape (0, 2)");
}

DEVICE_TEST("logsumexp and softmax do not overflow") {
  const tensor<float> t = {{1000, 1000}, {-inf, -inf}, {inf, 0}, {-1000, -inf}};
  CHECK_VALUES(vkx::logsumexp(t, 1), 1000 + std::log(2.0F), -inf, inf, -1000);
  CHECK_VALUES(vkx::softmax(t.slice(vkx::range{.step = 3}), -1), 0.5F, 0.5F, 1, 0);
}

DEVICE_TEST("softmax is accurate over long rows") {
  const auto logits = vkx::arange<float>(2 * 1024).reshape({2, -1}) / -16;
  const std::vector<float> got = vkx::softmax(vkx::eval(logits), 1).to_vector();
  const std::vector<double> wide = vkx::softmax(vkx::eval(vkx::cast<double>(logits)), 1).to_vector();
  for (std::size_t i = 0; i < got.size(); ++i) {
    const double expected = std::exp(static_cast<double>(i % 1024) / -16) * -std::expm1(-1.0 / 16);
    REQUIRE(std::abs(got[i] / expected - 1) < 6 * 0x1p-24);
    REQUIRE(std::abs(wide[i] / expected - 1) < 8 * 0x1p-53);
  }
}

DEVICE_TEST("a reduction inside an expression runs once in each evaluation") {
  const auto t = vkx::arange<float>(8).reshape({2, 4});
  const auto centred = (t - vkx::max(t, 1, keepdims)) * vkx::max(t, 1).unsqueeze(1);
  const auto before = dev.stats();
  CHECK_VALUES(centred, -9, -6, -3, 0, -21, -14, -7, 0);
  CHECK_EQ(dev.stats().dispatches, before.dispatches + 2);
  CHECK_EQ(dev.stats().bytes_in_use, before.bytes_in_use);
  t.assign(centred);
  CHECK_VALUES(vkx::max(t, 1), 0, 0);

  const auto [flat, kept] = vkx::eval(vkx::sum(t), vkx::sum(t, keepdims));
  flat.assign(0);
  CHECK_VALUES(kept, -60);
}

TEST_CASE("glsl lists each shader of a reduction") {
  const auto t = vkx::empty<float>({100'000}, vkx::cpu());  // too long for one pass
  const std::string source = vkx::glsl(t / vkx::sum(t + t));
  int shaders = 0;
  for (auto at = source.find("#version"); at != std::string::npos; at = source.find("#version", at + 1))
    ++shaders;
  CHECK_EQ(shaders, 3);  // the fused pass, the later passes, the division
}
