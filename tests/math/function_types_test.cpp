// The math functions on integers, and their default parameters.
#include <cstdint>

#include "tests/support/test.hpp"

using vkx::tensor;

DEVICE_TEST("integer powers wrap, and negative exponents truncate") {
  const tensor<std::int32_t> base = {3, -2, 0, 0, 1, -1, -1, 2, 3, 2, -1};
  const tensor<std::int32_t> exponent = {4, 31, 0, -1, -5, -5, -4, -1, 40, 1 << 30, (1 << 30) + 1};
  CHECK_VALUES(vkx::pow(base, exponent), 81, INT32_MIN, 1, 0, 1, -1, 1, 0, 689956897, 0, -1);
  CHECK_VALUES(vkx::pow(tensor<std::uint8_t>{2, 3, 255}, tensor<std::uint8_t>{8, 5, 255}), 0, 243, 255);
  CHECK_VALUES(vkx::pow(tensor<std::uint64_t>{3, 2}, 40), 12157665459056928801U, std::uint64_t{1} << 40);
}

DEVICE_TEST("relu keeps an integer type, and the other functions give floats") {
  const tensor<std::int8_t> small = {-128, 0, 4, 100};
  static_assert(std::same_as<decltype(vkx::relu6(small))::value_type, std::int8_t>);
  static_assert(std::same_as<decltype(vkx::sqrt(small))::value_type, float>);
  static_assert(std::same_as<decltype(vkx::sqrt(tensor<int>{}))::value_type, double>);
  CHECK_VALUES(vkx::relu6(small), 0, 0, 4, 6);
  CHECK_VALUES(vkx::sqrt(small), test::nan, 0, 2, 10);
}

DEVICE_TEST("leaky_relu and elu have their customary defaults") {
  CHECK_VALUES(vkx::leaky_relu(tensor<double>{-1, 2}), -0.01, 2);
  CHECK_VALUES(vkx::elu(tensor<float>{-test::inf, 2}), -1, 2);
}
