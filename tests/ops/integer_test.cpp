#include <algorithm>
#include <array>
#include <numeric>
#include <random>

#include "tests/support/op_table.hpp"

using vkx::tensor;

namespace {

__extension__ using wide = __int128;

constexpr std::size_t op_count = 43;
/// Where each group of ops starts. A group computes all its ops for each row, so small groups run faster.
constexpr std::array<std::size_t, 7> group_starts{0, 8, 16, 24, 30, 36, op_count};

auto ops_in(std::size_t group) {
  return [group](auto row, auto a, auto b) {
    using test::choose;
    const auto as_integer = [](auto truth) { return vkx::cast<typename decltype(a)::value_type>(truth); };
    switch (group) {
      case 0:
        return choose(row, a + b, a - b, a * b, a / b, a % b, floor_divide(a, b), remainder(a, b),
                      fmod(a, b));
      case 1:
        return choose(row, a & b, a | b, a ^ b, a << b, a >> b, minimum(a, b), maximum(a, b),
                      clip(a, b, 100));
      case 2: return choose(row, as_integer(a == b), a != b, a<b, a <= b, a> b, a >= b, a && b, a || b);
      case 3: return choose(row, +a, -a, ~a, !a, abs(a), sign(a));
      case 4:
        return choose(row, as_integer(signbit(a)), square(a), reciprocal(a), floor(a), ceil(a), trunc(a));
      default: return choose(row, round(a), real(a), conj(a), imag(a), isnan(a), isinf(a), isfinite(a));
    }
  };
}

/// In integers so wide that only a product could overflow, and before wrapping.
std::array<wide, op_count> answers_for(wide a, wide b, int bits) {
  const auto times = [](wide x, wide y) {
    return static_cast<std::uint64_t>(x) * static_cast<std::uint64_t>(y);
  };
  const wide truncated = b == 0 ? 0 : a / b;
  const wide rest = b == 0 ? 0 : a % b;
  const wide modulo = b == 0 ? 0 : (rest + b) % b;
  const auto count = static_cast<int>(b < 0 || b > bits ? bits : b);
  // clang-format off
  return {a + b, a - b, times(a, b), truncated, rest, b == 0 ? 0 : (a - modulo) / b, modulo, rest,
          a & b, a | b, a ^ b, a << count, a >> count,
          std::min(a, b), std::max(a, b), std::min<wide>(std::max(a, b), 100),
          a == b, a != b, a < b, a <= b, a > b, a >= b, a != 0 && b != 0, a != 0 || b != 0,
          a, -a, ~a, a == 0, a < 0 ? -a : a, std::clamp<wide>(a, -1, 1), a < 0, times(a, a), a == 0 ? 0 : 1 / a,
          a, a, a, a, a, a, 0, 0, 0, 1};
  // clang-format on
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
  for (std::size_t group = 0; group + 1 < group_starts.size(); ++group) {
    const auto rows = test::tabulate(ops_in(group), group_starts[group + 1] - group_starts[group], a, b);
    results.insert(results.end(), rows.begin(), rows.end());
  }
  REQUIRE_EQ(results.size(), op_count * a.size());
  for (std::size_t i = 0; i < a.size(); ++i) {
    const auto answers = answers_for(a[i], b[i], bits);
    for (std::size_t row = 0; row < op_count; ++row) {
      const T result = results[row * a.size() + i];
      if (result != static_cast<T>(answers[row]))
        FAIL("op ", row, " of ", +a[i], " and ", +b[i], " gave ", +result);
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
