#include "tools/accuracy/sweep.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <vector>

// glibc declares its vector functions only under -ffast-math, which would spoil the comparisons.
#ifdef ACCURACY_USES_LIBMVEC
#define ACCURACY_VECTORISED(name) extern "C" [[gnu::simd("notinbranch")]] double name(double) noexcept;
ACCURACY_VECTORISED(cbrt)
ACCURACY_VECTORISED(exp)
ACCURACY_VECTORISED(exp2)
ACCURACY_VECTORISED(expm1)
ACCURACY_VECTORISED(log)
ACCURACY_VECTORISED(log2)
ACCURACY_VECTORISED(log10)
ACCURACY_VECTORISED(log1p)
ACCURACY_VECTORISED(sin)
ACCURACY_VECTORISED(cos)
ACCURACY_VECTORISED(tan)
ACCURACY_VECTORISED(asin)
ACCURACY_VECTORISED(acos)
ACCURACY_VECTORISED(atan)
ACCURACY_VECTORISED(sinh)
ACCURACY_VECTORISED(cosh)
ACCURACY_VECTORISED(tanh)
ACCURACY_VECTORISED(asinh)
ACCURACY_VECTORISED(acosh)
ACCURACY_VECTORISED(atanh)
ACCURACY_VECTORISED(erf)
ACCURACY_VECTORISED(erfc)
#endif

#include "tools/accuracy/measure.hpp"
#include "tools/accuracy/op_table.hpp"

namespace accuracy {
namespace {

constexpr std::uint32_t block_size = 1U << 13;

/// Consecutive floats of one binade.
struct block {
  std::vector<float> x = std::vector<float>(block_size);
  std::vector<float> results = std::vector<float>(block_size);
  std::vector<double> expected = std::vector<double>(block_size);
};

struct swept_op : claim {
  void (*evaluate)(block&);
  void (*oracle)(const float* x, double* expected, std::size_t count);

  double oracle_at(float x) const {
    double expected = 0;
    oracle(&x, &expected, 1);
    return expected;
  }
};

template <class Row>
void evaluate(block& values) {
  constexpr decltype(Row::call) call;
  vkx::borrow(values.results.data(), {block_size}).assign(call(vkx::borrow(values.x.data(), {block_size})));
}

template <class Row>
void consult_oracle(const float* x, double* expected, std::size_t count) {
  std::transform(x, x + count, expected, [](double value) { return decltype(Row::oracle){}(value); });
}

/// Most floats are tiny or huge. There a parabola matches the oracle to 2^-14 ULP over a block, at a
/// fraction of the cost. It is checked where an interpolant strays the furthest.
bool expect_parabola(const swept_op& op, block& values) {
  constexpr int middle = block_size / 2 - 1;
  const double first = op.oracle_at(values.x[0]);
  const double last = op.oracle_at(values.x[2 * std::size_t{middle}]);
  const double centre = op.oracle_at(values.x[middle]);
  if ((first == last && first == centre) || (std::isnan(first) && std::isnan(last))) {
    std::fill(values.expected.begin(), values.expected.end(), first);
    return true;
  }
  const double slope = (last - first) / (2.0 * middle);
  const double bend = (last - 2 * centre + first) / (2.0 * middle * middle);
  const auto parabola = [&](int i) { return centre + (i - middle) * (slope + (i - middle) * bend); };
  const double tolerance = 0x1p-38 * std::min(std::abs(first), std::abs(last));
  for (const int probe : {middle * 3 / 7, middle * 11 / 7}) {
    const double exact = op.oracle_at(values.x[static_cast<std::size_t>(probe)]);
    if (!(std::abs(parabola(probe) - exact) < tolerance)) return false;
  }
  for (int i = 0; i < int{block_size}; ++i) values.expected[static_cast<std::size_t>(i)] = parabola(i);
  return true;
}

/// Where `values` follows its own negative, and the function is even or odd, the expected values carry over.
bool expect_symmetry(const swept_op& op, block& values) {
  for (const double sign : {1.0, -1.0}) {
    const auto carries_over = [&](std::size_t i) {
      return op.oracle_at(values.x[i]) == sign * values.expected[i];
    };
    if (carries_over(1) && carries_over(block_size / 2) && carries_over(block_size - 1)) {
      for (double& expected : values.expected) expected *= sign;
      return true;
    }
  }
  return false;
}

/// A test without branches that passes nearly every result, and none whose `error_of` exceeds `worst`.
bool is_unremarkable(float x, float result, double expected, bool in_ulp_of_operand, double worst) {
  constexpr std::uint64_t exponent_mask = std::uint64_t{0x7ff} << 52;
  const auto binade =
      std::bit_cast<double>(std::bit_cast<std::uint64_t>(in_ulp_of_operand ? x : expected) & exponent_mask);
  const double ulp = std::min(std::max(binade, 0x1p-126), 0x1p127) * 0x1p-23;
  const double value = result;
  const bool same_sign = std::copysign(1.0, value) == std::copysign(1.0, expected);
  const bool close = std::abs(value - expected) <= (expected == 0 ? 0 : worst * ulp);
  const bool is_infinite = std::abs(value) >= 0x1p128;
  const bool should_overflow = std::abs(expected) >= 0x1p128;
  const bool overflowed = is_infinite & should_overflow;
  const bool is_nan = std::isnan(value);
  const bool should_be_nan = std::isnan(expected);
  return (same_sign & (close | overflowed)) | (is_nan & should_be_nan);
}

void judge(const block& values, const claim& op, finding& worst) {
  const auto passes = [&, of_operand = op.unit == ulp_of::operand, limit = worst.error](std::size_t i) {
    return is_unremarkable(values.x[i], values.results[i], values.expected[i], of_operand, limit);
  };
  std::size_t passed = 0;
  for (std::size_t i = 0; i < block_size; ++i) passed += passes(i) ? 1U : 0U;
  for (std::size_t i = 0; i < block_size && passed < block_size; ++i) {
    if (passes(i)) continue;
    const outcome seen{values.x[i], 0, values.results[i], values.expected[i]};
    keep_worst(worst, seen, error_of(seen, op, float_format, {}));
  }
}

finding sweep_op(const swept_op& op, std::uint32_t stride) {
  // Starting from the error of rounding itself spares a billion new records where a result barely moves.
  finding worst{op.name, float_format.name, "CPU", op.bound, std::min(op.bound, 0.5), "correctly rounded"};
  block values;
  for (std::uint64_t size = 0; size >> 31 == 0; size += std::uint64_t{stride} * block_size) {
    for (const std::uint32_t sign : {0U, 1U << 31}) {
      const std::uint32_t first = static_cast<std::uint32_t>(size) | sign;
      for (std::uint32_t i = 0; i < block_size; ++i) values.x[i] = std::bit_cast<float>(first + i);
      op.evaluate(values);
      // The blocks that hold a zero or an infinity have special cases, and take no short cut.
      const bool is_plain = values.x[0] != 0 && !std::isinf(values.x[0]);
      if (!is_plain || !(expect_parabola(op, values) || (sign != 0 && expect_symmetry(op, values)))) {
        op.oracle(values.x.data(), values.expected.data(), block_size);
      }
      judge(values, op, worst);
    }
  }
  return worst;
}

}  // namespace

void sweep(std::uint32_t stride, const std::string& only, const std::function<void(const finding&)>& found) {
  for_each_op([&]<class Row>(const Row& row) {
    if constexpr (Row::arity == 1) {
      if (only.empty() || only == row.name)
        found(sweep_op({row, evaluate<Row>, consult_oracle<Row>}, stride));
    }
  });
}

}  // namespace accuracy
