#include "tests/support/test.hpp"

using vkx::tensor;

DEVICE_TEST("sums of bools and integers are 64-bit") {
  const auto bytes = vkx::full<std::uint8_t>({300}, 255);
  static_assert(std::same_as<decltype(vkx::sum(bytes).item()), std::uint64_t>);
  static_assert(std::same_as<decltype(vkx::prod(bytes > 0).item()), std::int64_t>);
  static_assert(std::same_as<decltype(vkx::mean(bytes).item()), float>);
  static_assert(std::same_as<decltype(vkx::var(vkx::cast<int>(bytes)).item()), double>);
  CHECK_VALUES(vkx::sum(bytes), 76'500);
  CHECK_VALUES(vkx::mean(bytes), 255);
  CHECK_VALUES(vkx::sum(tensor<bool>{true, false, true}), 2);
  CHECK_VALUES(vkx::sum(vkx::full<int>({3}, INT32_MIN)), 3LL * INT32_MIN);
}

DEVICE_TEST("extremes and truth keep their type") {
  const tensor<std::int8_t> small = {{-128, 0}, {-3, 127}};
  const tensor<bool> flags = {{true, false}, {true, true}};
  CHECK_VALUES(vkx::min(small, 1), -128, -3);
  CHECK_VALUES(vkx::any(flags, 1), true, true);
  CHECK_VALUES(vkx::all(flags, 1), false, true);
  CHECK_VALUES(vkx::argmax(flags, 0), 0, 1);
}

DEVICE_TEST("16-bit floats add up in float") {
  const auto halves = vkx::full<vkx::float16>({100'000}, 2);
  static_assert(std::same_as<decltype(vkx::mean(halves).item()), vkx::float16>);
  CHECK_VALUES(vkx::mean(halves), 2);  // although the sum is past float16's range
}

DEVICE_TEST("complex sums, products and variances") {
  using complex = std::complex<float>;
  const tensor<complex> z = {complex(1, 2), complex(3, -2)};
  CHECK_VALUES(vkx::sum(z), complex(4, 0));
  CHECK_VALUES(vkx::prod(z), complex(7, 4));
  CHECK_VALUES(vkx::var(z), 5);
}
