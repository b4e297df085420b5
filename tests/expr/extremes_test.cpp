// argmin and argmax, and the statistics whose rounding could show.
#include "tests/support/test.hpp"

using vkx::tensor;

namespace {

template <class T>
void check_ends_of_the_range() {
  constexpr T least = std::numeric_limits<T>::lowest();
  constexpr T most = std::numeric_limits<T>::max();
  const tensor<T> x =
      vkx::from_host(std::vector<T>{1, most, least, most, least, least, least, least}).reshape({2, 4});
  CHECK_VALUES(vkx::argmax(x, 1), 1, 0);
  CHECK_VALUES(vkx::argmin(x, 1), 2, 0);
}

}  // namespace

DEVICE_TEST("argmax of a float chain is one launch, and needs no 64-bit feature") {
  const tensor<float> x = vkx::random::normal<float>({1000, 10}, 3);
  const std::vector<float> values = vkx::tanh(x).to_vector();
  std::vector<std::int64_t> expected;
  for (auto row = values.begin(); row != values.end(); row += 10)
    expected.push_back(std::max_element(row, row + 10) - row);
  const std::int64_t fallbacks = dev.stats().cpu_fallbacks;
  CHECK(vkx::argmax(vkx::tanh(x), 1).to_vector() == expected);
  CHECK_EQ(dev.stats().cpu_fallbacks, fallbacks);
  const std::string plan = vkx::explain(vkx::argmax(vkx::tanh(x), 1));
  CHECK_EQ(plan.find("tanh"), plan.rfind("tanh"));
}

DEVICE_TEST("the first NaN wins, zeros of either sign tie, and every type's ends are in order") {
  const tensor<float> x = {{test::inf, -test::nan, test::nan, -test::inf},
                           {-0.0F, 0, -0.0F, 0},
                           {0, -0.0F, 0, -0.0F},
                           {-2, -1, -3, -1}};
  CHECK_VALUES(vkx::argmax(x, 1), 1, 0, 0, 1);
  CHECK_VALUES(vkx::argmin(x, 1), 1, 0, 0, 2);
  CHECK_VALUES(vkx::argmax(vkx::cast<double>(x), 1), 1, 0, 0, 1);
  CHECK_VALUES(vkx::argmin(vkx::cast<vkx::float16>(x), 1), 1, 0, 0, 2);
  CHECK_VALUES(vkx::argmax(x > -2, 1), 0, 0, 0, 1);
  check_ends_of_the_range<std::int8_t>();
  check_ends_of_the_range<std::uint32_t>();
  check_ends_of_the_range<std::int64_t>();
  check_ends_of_the_range<std::uint64_t>();
  check_ends_of_the_range<double>();
}

DEVICE_TEST("the rounding of a mean is no variance") {
  CHECK_VALUES(vkx::var(16'000'000 + vkx::arange<float>(4)), 1.25F);
  for (const float constant : {0.1F, -1e30F, 3e38F, 1e-30F}) {
    for (const int length : {1, 3, 7, 1001})
      CHECK_VALUES(vkx::stddev(vkx::full<float>({2, length}, constant), 1), 0, 0);
  }
  CHECK_VALUES(vkx::var(vkx::full<double>({7}, 0.1)), 0);
}

DEVICE_TEST("a sequence may span more than its type holds") {
  constexpr double inf = std::numeric_limits<double>::infinity();
  CHECK_VALUES(vkx::linspace<double>(-1e308, 1e308, 3), -1e308, 0, 1e308);
  CHECK_VALUES(vkx::linspace<float>(-3e38F, 3e38F, 3), -3e38F, 0, 3e38F);
  CHECK_VALUES(vkx::arange<double>(-0x1.8p1023, 0x1.8p1023, 0x1p1023), -0x1.8p1023, -0x1p1022, 0x1p1022);
  CHECK_VALUES(vkx::arange<double>(2, 5, inf), 2);
  CHECK_EQ(vkx::arange<double>(2, 5, -inf).size(), 0);
}
