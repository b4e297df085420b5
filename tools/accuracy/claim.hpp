// What is promised of an op, and how far a result is from the truth.
#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <limits>

namespace accuracy {

struct interval {
  double low;
  double high;
};

/// The value whose last place is the unit of error.
enum class ulp_of : std::uint8_t { result, operand, largest };

struct claim {
  const char* name;
  interval smooth;  // where the op is differentiable, in each of its operands
  double bound;     // in float and double
  ulp_of unit;
};

/// A true value, close enough to judge a double to a thousandth of an ULP.
using truth = long double;
static_assert(std::numeric_limits<truth>::digits >= 64);

struct number_format {
  const char* name;
  int digits;
  int max_exponent;  // the largest values are just below 2 to this power

  truth least_normal() const { return std::ldexp(1.0L, 2 - max_exponent); }
  truth overflow() const { return std::ldexp(1.0L, max_exponent); }

  truth ulp(truth x) const {
    return std::ldexp(1.0L, std::clamp(std::ilogb(x), 2 - max_exponent, max_exponent - 1) + 1 - digits);
  }

  /// The nearest value of the format.
  double round(truth x) const {
    const truth nearest = std::isfinite(x) ? std::nearbyint(x / ulp(x)) * ulp(x) : x;
    return static_cast<double>(std::abs(nearest) >= overflow() ? x * HUGE_VALL : nearest);
  }
};

inline constexpr number_format float16_format{"float16", 11, 16};
inline constexpr number_format bfloat16_format{"bfloat16", 8, 128};
inline constexpr number_format float_format{"float", 24, 128};
inline constexpr number_format double_format{"double", 53, 1024};

/// What a device or a build is excused from.
struct leniency {
  bool may_flush = false;    // subnormal operands and results may be zero
  bool finite_only = false;  // -ffast-math: no infinities, NaN or signs of zero
};

struct outcome {
  double x;
  double y;  // 0 for a unary op
  double result;
  truth expected;
};

/// The error in ULP. A wrong NaN, infinity or zero, or a zero of the wrong sign, is infinitely wrong.
double error_of(const outcome& seen, const claim& op, const number_format& format, leniency excused);

}  // namespace accuracy
