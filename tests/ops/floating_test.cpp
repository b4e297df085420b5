// The float ops whose results are exact, against the C library's.
#include <array>
#include <random>

#include "tests/support/op_table.hpp"

namespace {

constexpr auto divisions = [](auto row, auto a, auto b) {
  return test::choose(row, a % b, remainder(a, b), floor_divide(a, b), copysign(a, b));
};

/// Python's divmod, which NumPy follows.
template <class T>
std::array<T, 4> division_answers(T a, T b) {
  const T rest = std::fmod(a, b);
  const bool adjusts = rest != 0 && (b < 0) != (rest < 0);
  const T estimate = b == 0 ? a / b : (a - rest) / b - (adjusts ? 1 : 0);
  const T floored = std::floor(estimate) + (estimate - std::floor(estimate) > T{0.5} ? 1 : 0);
  return {rest, rest == 0 ? std::copysign(T{0}, b) : rest + (adjusts ? b : 0),
          estimate == 0 ? std::copysign(T{0}, a / b) : floored, std::copysign(a, b)};
}

template <class T>
std::vector<T> values_of_all_sizes(bool with_subnormals) {
  using limits = std::numeric_limits<T>;
  std::vector<T> values{0,
                        -T{0},
                        1,
                        -1,
                        3,
                        -7,
                        T(0.1),
                        T(1e10),
                        limits::max(),
                        limits::min(),
                        limits::infinity(),
                        -limits::infinity(),
                        limits::quiet_NaN()};
  std::mt19937_64 generator(1);
  std::uniform_real_distribution<T> significand(-2, 2);
  const int least = with_subnormals ? limits::min_exponent - limits::digits : limits::min_exponent + 10;
  std::uniform_int_distribution<int> exponent(least, limits::max_exponent - 1);
  for (int i = 0; i < 100; ++i) {
    values.push_back(std::ldexp(significand(generator), exponent(generator)));
    values.push_back(std::ldexp(significand(generator), i / 3));
  }
  return values;
}

template <class T>
void check_divisions(const vkx::device& dev) {
  const auto operands = test::all_pairs(values_of_all_sizes<T>(dev.is_cpu()));
  const std::vector<T> results = test::tabulate(divisions, 4, operands[0], operands[1]);
  const std::size_t pairs = operands[0].size();
  REQUIRE_EQ(results.size(), 4 * pairs);
  for (std::size_t i = 0; i < pairs; ++i) {
    const T a = operands[0][i];
    const T b = operands[1][i];
    const auto answers = division_answers(a, b);
    if (!dev.is_cpu() && std::fpclassify(answers[0]) == FP_SUBNORMAL) continue;
    for (std::size_t row = 0; row < answers.size(); ++row) {
      if (test::is_same(results[row * pairs + i], answers[row])) continue;
      FAIL("op ", row, " of ", a, " and ", b, " gave ", results[row * pairs + i], ", not ", answers[row]);
    }
  }
}

constexpr auto unary_ops = [](auto row, auto x) {
  return test::choose(row, +x, -x, abs(x), sign(x), floor(x), ceil(x), trunc(x), round(x), square(x),
                      reciprocal(x), signbit(x), isnan(x), isinf(x), isfinite(x), !x);
};

template <class T>
std::array<T, 15> unary_answers(T x) {
  const T sign = x == 0 || std::isnan(x) ? std::abs(x) : std::copysign(T{1}, x);
  // clang-format off
  return {x, -x, std::abs(x), sign, std::floor(x), std::ceil(x), std::trunc(x), std::nearbyint(x), x * x, 1 / x,
          T(std::signbit(x)), T(std::isnan(x)), T(std::isinf(x)), T(std::isfinite(x)), T(x == 0)};
  // clang-format on
}

template <class T>
void check_unary_ops(const vkx::device& dev, const std::vector<T>& values) {
  using computed = vkx::detail::compute_t<T>;
  const std::vector<T> results = test::tabulate(unary_ops, 15, values);
  REQUIRE_EQ(results.size(), 15 * values.size());
  const auto may_flush = [&](computed x) { return !dev.is_cpu() && std::fpclassify(x) == FP_SUBNORMAL; };
  for (std::size_t i = 0; i < values.size(); ++i) {
    const computed x = values[i];
    const auto answers = unary_answers(x);
    for (std::size_t row = 0; row < answers.size(); ++row) {
      const computed result = results[row * values.size() + i];
      if (may_flush(x) || may_flush(answers[row]) || test::is_same(result, T(answers[row]))) continue;
      FAIL("op ", row, " of ", x, " gave ", result);
    }
  }
}

template <class T>
std::vector<T> every_value() {
  std::vector<T> values(65536);
  std::uint16_t bits = 0;
  for (T& value : values) value = std::bit_cast<T>(bits++);
  return values;
}

template <class T>
std::vector<T> with_ties(std::vector<T> values) {
  for (const T tie : {T{0.5}, T{1.5}, T{2.5}, 1 / std::numeric_limits<T>::epsilon() - T{0.5}}) {
    values.insert(values.end(), {tie, -tie, std::nextafter(tie, T{0})});
  }
  return values;
}

}  // namespace

DEVICE_TEST("remainders are exact over the whole range") {
  check_divisions<float>(dev);
  check_divisions<double>(dev);
}

DEVICE_TEST("signs, classes and rounding, on all 16-bit values and a sample of wider ones") {
  check_unary_ops(dev, every_value<vkx::float16>());
  check_unary_ops(dev, every_value<vkx::bfloat16>());
  check_unary_ops(dev, with_ties(values_of_all_sizes<float>(true)));
  check_unary_ops(dev, with_ties(values_of_all_sizes<double>(true)));
}
