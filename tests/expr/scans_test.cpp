// Running sums and products.
#include "tests/support/test.hpp"

using vkx::tensor;

DEVICE_TEST("known answers") {
  const tensor<float> x = {{1, 2, 3}, {4, 0, 6}};
  CHECK_VALUES(vkx::cumsum(x, 1), 1, 3, 6, 4, 4, 10);
  CHECK_VALUES(vkx::cumulative_sum(x, 0), 1, 2, 3, 5, 2, 9);
  CHECK_VALUES(vkx::cumprod(x), 1, 2, 6, 24, 0, 0);
  CHECK_VALUES(vkx::diff(x), 1, 1, -4, 6);
  CHECK_VALUES(vkx::diff(x > 2, 0), true, false, false);
  CHECK_VALUES(vkx::cumsum(tensor<std::int8_t>{100, 100, -1}, 0), 100, 200, 199);
  CHECK_VALUES(
      vkx::cumsum(tensor<std::complex<float>>{{std::complex<float>{1, 2}, std::complex<float>{3, -1}}}),
      {1, 2}, {4, 1});
  CHECK_EQ(vkx::eval(vkx::cumsum(vkx::zeros<float>({2, 0}), 1)).shape(), vkx::shape{2, 0});
  CHECK_REFUSES(vkx::cumsum(x, 2), vkx::shape_error, "cumsum");
  x.assign(vkx::cumsum(vkx::flip(x, 1), 1));
  CHECK_VALUES(x, 3, 5, 6, 6, 6, 10);
}

DEVICE_TEST("every length, along either axis, is exact on whole numbers") {
  for (const std::int64_t n : {1, 2, 15, 16, 17, 129, 1000, 70001, 600000}) {
    const tensor<float> x = vkx::cast<float>(vkx::random::integers<int>({2, n}, -9, 10, 1));
    std::vector<float> expected = x.to_vector();
    for (std::int64_t i = 0; i < 2 * n; ++i) expected[i] += i % n == 0 ? 0 : expected[i - 1];
    INFO(n);
    CHECK(vkx::cumsum(x, 1).to_vector() == expected);
    if (n <= 1000) CHECK(vkx::cumsum(x.transpose(), 0).transpose().to_vector() == expected);
  }
}

DEVICE_TEST("a long sum stays accurate, and repeats") {
  const auto tenths = vkx::full<float>({1000000}, 0.1F);
  const std::vector<float> sums = vkx::cumsum(tenths, 0).to_vector();
  double worst = 0;
  for (std::size_t i = 0; i < sums.size(); ++i)
    worst = std::max(worst, std::abs(sums[i] / (static_cast<double>(i + 1) * 0.1F) - 1));
  CHECK_LT(worst, 4e-7);
  CHECK(vkx::cumsum(tenths, 0).to_vector() == sums);
  CHECK_EQ(static_cast<float>(vkx::cumsum(vkx::ones<vkx::float16>({6000}), 0).slice(-1).item()), 6000);
}

DEVICE_TEST("gradients, at zeros too") {
  using value = vkx::lazy<float>;
  const tensor<float> x = {2, 0, 3, 5};
  CHECK_VALUES(std::get<0>(vkx::grad([&](auto v) { return vkx::cumsum(v, 0) * x; }, x)), 10, 8, 8, 5);
  const auto products = [](const value& v) -> value { return vkx::cumprod(v, 0); };
  CHECK_VALUES(std::get<0>(vkx::grad(products, x)), 1, 38, 0, 0);
  CHECK_VALUES(
      std::get<0>(vkx::grad([&](const value& v) { return std::get<0>(vkx::grad(products, v)).slice(1); }, x)),
      19, 0, 12, 6);
}
