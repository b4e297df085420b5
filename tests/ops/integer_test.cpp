#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "tests/support/op_table.hpp"

using vkx::tensor;

namespace {

__extension__ using wide = __int128;

/// Each op, and its answer before wrapping, in integers so wide that only a product could overflow.
// clang-format off
#define INTEGER_OPS(X) \
  X(a + b, a + b) \
  X(a - b, a - b) \
  X(a * b, times(a, b)) \
  X(a / b, b == 0 ? 0 : a / b) \
  X(a % b, rest) \
  X(floor_divide(a, b), b == 0 ? 0 : (a - modulo) / b) \
  X(remainder(a, b), modulo) \
  X(fmod(a, b), rest) \
  X(a & b, a & b) \
  X(a | b, a | b) \
  X(a ^ b, a ^ b) \
  X(a == b, a == b) \
  X(a != b, a != b) \
  X(a < b, a < b) \
  X(a <= b, a <= b) \
  X(a > b, a > b) \
  X(a >= b, a >= b) \
  X(a && b, a != 0 && b != 0) \
  X(a || b, a != 0 || b != 0) \
  X(a << b, a << count) \
  X(a >> b, a >> count) \
  X(minimum(a, b), std::min(a, b)) \
  X(maximum(a, b), std::max(a, b)) \
  X(clip(a, b, 100), std::min<wide>(std::max(a, b), 100)) \
  X(+a, a) \
  X(-a, -a) \
  X(~a, ~a) \
  X(!a, a == 0) \
  X(abs(a), a < 0 ? -a : a) \
  X(sign(a), std::clamp<wide>(a, -1, 1)) \
  X(signbit(a), a < 0) \
  X(square(a), times(a, a)) \
  X(reciprocal(a), a == 0 ? 0 : 1 / a) \
  X(floor(a), a) \
  X(ceil(a), a) \
  X(trunc(a), a) \
  X(round(a), a) \
  X(real(a), a) \
  X(conj(a), a) \
  X(imag(a), 0) \
  X(isnan(a), 0) \
  X(isinf(a), 0) \
  X(isfinite(a), 1)
// clang-format on

#define AS_NAME(op, answer) #op,
constexpr std::array op_names{INTEGER_OPS(AS_NAME)};
constexpr std::size_t op_count = op_names.size();

std::array<wide, op_count> answers_for(wide a, wide b, int bits) {
  const auto times = [](wide x, wide y) {
    return static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y);
  };
  const wide rest = b == 0 ? 0 : a % b;
  const wide modulo = b == 0 ? 0 : (rest + b) % b;
  const auto count = static_cast<int>(b < 0 || b > bits ? bits : b);
#define AS_ANSWER(op, answer) (answer),
  return {INTEGER_OPS(AS_ANSWER)};
}

/// A lambda for `map` whose rows are `count` ops from `first` on. Each row computes all of them.
auto some_ops(std::size_t first, std::size_t count) {
  return [=](auto row, auto a, auto b) {
    auto chosen = a;
    std::size_t place = 0 - first;
#define AS_ROW(op, answer)                                                         \
  if (place < count) chosen = where(row == static_cast<float>(place), op, chosen); \
  ++place;
    INTEGER_OPS(AS_ROW)
    return chosen;
  };
}

/// All pairs of bytes. For wider types, all pairs of some edges and samples; and every 16-bit value.
std::array<std::vector<std::uint64_t>, 2> operands_for(int bits) {
  std::vector<std::uint64_t> values(bits == 8 ? 256 : 0);
  std::iota(values.begin(), values.end(), 0);
  std::mt19937_64 generator(1);
  for (int bit = 0; bits > 8 && bit < bits; bit += bit < 7 ? 1 : 4) {
    const std::uint64_t power = std::uint64_t{1} << bit;
    values.insert(values.end(), {power, power - 1, 0 - power, generator() % power, ~(generator() % power)});
  }
  auto operands = test::all_pairs(values);
  for (std::uint64_t value = 0; bits == 16 && value < 65536; ++value) {
    operands[0].push_back(value);
    operands[1].push_back(values[value % values.size()]);
  }
  return operands;
}

template <class T>
void check_every_op() {
  constexpr int bits = 8 * sizeof(T);
  const auto operands = operands_for(bits);
  const std::vector<T> a(operands[0].begin(), operands[0].end());
  const std::vector<T> b(operands[1].begin(), operands[1].end());
  std::vector<T> results;
  // Launches are cheap on the CPU, and shaders are slow to compile.
  const std::size_t together = vkx::default_device().is_cpu() ? 1 : op_count;
  for (std::size_t first = 0; first < op_count; first += together) {
    const auto rows = test::tabulate(some_ops(first, together), together, a, b);
    results.insert(results.end(), rows.begin(), rows.end());
  }
  REQUIRE_EQ(results.size(), op_count * a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto answers = answers_for(a[i], b[i], bits);
    for (std::size_t row = 0; row < op_count; ++row) {
      const T result = results[row * a.size() + i];
      if (result != static_cast<T>(answers[row]))
        FAIL(std::string(op_names[row]), " of ", +a[i], " and ", +b[i], " gave ", +result);
    }
  }
}

}  // namespace

DEVICE_TEST("every integer op, on all 8-bit pairs, all 16-bit values and the edges of wider types") {
  check_every_op<std::int8_t>();
  check_every_op<std::uint8_t>();
  check_every_op<std::int16_t>();
  check_every_op<std::uint16_t>();
  check_every_op<std::int32_t>();
  check_every_op<std::uint32_t>();
  check_every_op<std::int64_t>();
  check_every_op<std::uint64_t>();
}

DEVICE_TEST("every op on bools") {
  const auto ops = [](auto row, auto a, auto b) {
    return test::choose(row, vkx::cast<std::int8_t>(a + b), a * b, a & b, a | b, a ^ b, ~a, a < b, a << b,
                        a >> b, floor_divide(a, b), a % b, abs(a), floor(a), signbit(a));
  };
  const std::vector<std::int8_t> answers{0, 1, 1, 1, 0, 0, 0, 1, 0, 0, 0, 1, 0, 1, 1, 1, 0, 1, 1,
                                         0, 1, 1, 0, 0, 0, 1, 0, 0, 0, 0, 1, 2, 0, 0, 1, 0, 0, 0,
                                         0, 1, 0, 0, 0, 0, 0, 0, 1, 1, 0, 0, 1, 1, 0, 0, 0, 0};
  const auto [first, second] = test::all_pairs(std::vector{false, true});
  CHECK(test::tabulate(ops, 14, first, second) == answers);
}

DEVICE_TEST("negative integers divide alike on every device") {
  constexpr int least = std::numeric_limits<int>::min();
  const tensor<int> a = {-7, least, 5};
  const tensor<int> b = {3, -1, 0};
  const auto [truncated, rest, floored, modulo] =
      test::together(a / b, a % b, floor_divide(a, b), remainder(a, b));
  CHECK_VALUES(truncated, -2, least, 0);
  CHECK_VALUES(rest, -1, 0, 0);
  CHECK_VALUES(floored, -3, least, 0);
  CHECK_VALUES(modulo, 2, 0, 0);
}
