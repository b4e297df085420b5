// What an error bound does not say: results that must be exact, and the types that the functions take.
#include <cstdint>
#include <limits>

#include "tests/support/test.hpp"

using test::inf;
using vkx::tensor;

namespace {
constexpr float not_a_number = test::nan;
}

DEVICE_TEST("saturating functions reach their limits without overflowing") {
  const tensor<float> x = {100, -100, not_a_number, 89, -1000, -14, 20, inf, -inf};
  CHECK_VALUES(vkx::tanh(x), 1, -1, not_a_number, 1, -1, -1, 1, 1, -1);
  CHECK_VALUES(vkx::sigmoid(tensor<float>{89, -1000, 0, inf, -inf}), 1, 0, 0.5f, 1, 0);
  CHECK_VALUES(vkx::gelu_tanh(x), 100, -0.0f, not_a_number, 89, -0.0f, -0.0f, 20, inf, -0.0f);
  CHECK_VALUES(vkx::gelu(x), 100, -0.0f, not_a_number, 89, -0.0f, -0.0f, 20, inf, -0.0f);
  CHECK_VALUES(vkx::erf(x), 1, -1, not_a_number, 1, -1, -1, 1, 1, -1);
  CHECK_VALUES(vkx::tanh(tensor<double>{100, -100}), 1, -1);
}

DEVICE_TEST("the functions that give 1 at 0 give it exactly") {
  const tensor<float> zeros = {0.0f, -0.0f};
  CHECK_VALUES(vkx::exp(zeros), 1, 1);
  CHECK_VALUES(vkx::cos(zeros), 1, 1);
  CHECK_VALUES(vkx::cosh(zeros), 1, 1);
  CHECK_VALUES(vkx::erfc(zeros), 1, 1);
}

DEVICE_TEST("pow takes a negative base to whole exponents only") {
  CHECK_VALUES(vkx::pow(tensor<float>{-2, -2, 0, -1, 1}, tensor<float>{3, 0.5f, 0, inf, not_a_number}), -8,
               not_a_number, 1, 1, 1);
}

namespace {

template <class T>
void check_exact_powers() {
  std::vector<T> bases;
  std::vector<T> exponents;
  std::vector<T> powers;
  for (int base = 2; base < 300; ++base) {
    T power = 1;
    for (int exponent = 0; power < 1 / std::numeric_limits<T>::epsilon(); ++exponent, power *= T(base)) {
      bases.insert(bases.end(), {T(base), T(-base) / 64, T(base * base)});
      exponents.insert(exponents.end(), {T(exponent), T(exponent), T(exponent) / 2});
      powers.insert(powers.end(),
                    {power, std::ldexp(exponent % 2 == 0 ? power : -power, -6 * exponent), power});
      if (exponent == 20) break;  // the second power stays normal
    }
  }
  CHECK(vkx::pow(vkx::from_host(bases), vkx::from_host(exponents)).to_vector() == powers);
}

}  // namespace

DEVICE_TEST("a power that the type can hold is exact") {
  check_exact_powers<float>();
  check_exact_powers<double>();
}

DEVICE_TEST("roots and logarithms of exact powers are exact") {
  std::vector<float> whole;
  std::vector<float> cubes;
  for (int i = -255; i <= 255; ++i) {
    whole.push_back(static_cast<float>(i));
    cubes.push_back(static_cast<float>(i * i * i));
  }
  CHECK(vkx::cbrt(vkx::from_host(cubes)).to_vector() == whole);
  const auto exponents = vkx::arange<float>(-126, 128, 1);
  CHECK(vkx::log2(vkx::exp2(exponents)).to_vector() == exponents.to_vector());
  CHECK_VALUES(vkx::log10(tensor<float>{1, 10, 100, 1e3f, 1e4f, 1e5f, 1e6f, 1e7f, 1e8f, 1e9f, 1e10f}), 0, 1,
               2, 3, 4, 5, 6, 7, 8, 9, 10);
  CHECK_VALUES(vkx::hypot(tensor<float>{3, 0x3p120f, 0x3p-120f}, tensor<float>{4, 0x4p120f, 0x4p-120f}), 5,
               0x5p120f, 0x5p-120f);
}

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
  CHECK_VALUES(vkx::relu(small), 0, 0, 4, 100);
  CHECK_VALUES(vkx::relu6(small), 0, 0, 4, 6);
  CHECK_VALUES(vkx::sqrt(small), not_a_number, 0, 2, 10);
}

DEVICE_TEST("leaky_relu and elu have their customary defaults") {
  CHECK_VALUES(vkx::leaky_relu(tensor<double>{-1, 2}), -0.01, 2);
  CHECK_VALUES(vkx::elu(tensor<float>{-inf, 2}), -1, 2);
}
