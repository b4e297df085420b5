#include "tools/accuracy/claim.hpp"

#include <bit>

namespace accuracy {
namespace {

bool is_excused(const outcome& seen, const claim& op, const number_format& format, leniency excused) {
  if (excused.finite_only &&
      !(std::isfinite(seen.x) && std::isfinite(seen.y) && std::isfinite(format.round(seen.expected)))) {
    return true;
  }
  // float16 computes in float, where its subnormals are normal.
  if (!excused.may_flush || format.max_exponent < float_format.max_exponent) return false;
  const truth least = format.least_normal();
  // By its bits, because a program linked with -ffast-math sees a subnormal as equal to 0.
  const auto is_subnormal = [&](double x) {
    return std::bit_cast<std::uint64_t>(x) << 1 != 0 && std::abs(x) < least;
  };
  return is_subnormal(seen.x) || is_subnormal(seen.y) ||
         (seen.result == 0 && seen.expected != 0 &&
          std::abs(seen.expected) < least + op.bound * format.ulp(least));
}

truth yardstick(const outcome& seen, ulp_of unit) {
  const auto finite_size = [](double x) { return std::isfinite(x) ? std::abs(truth{x}) : 0; };
  switch (unit) {
    case ulp_of::result: return seen.expected;
    case ulp_of::operand: return finite_size(seen.x);
    case ulp_of::largest: break;
  }
  return std::max({std::abs(seen.expected), finite_size(seen.x), finite_size(seen.y)});
}

}  // namespace

double error_of(const outcome& seen, const claim& op, const number_format& format, leniency excused) {
  if (is_excused(seen, op, format, excused)) return 0;
  const truth result = seen.result;
  if (std::isnan(seen.expected) || std::isnan(result)) {
    return std::isnan(seen.expected) && std::isnan(result) ? 0 : HUGE_VAL;
  }
  if (std::isinf(seen.expected)) return result == seen.expected ? 0 : HUGE_VAL;
  if (op.unit != ulp_of::largest) {
    if (seen.expected == 0 && result != 0) return HUGE_VAL;
    if (result == 0 && std::signbit(result) != std::signbit(seen.expected) && !excused.finite_only)
      return HUGE_VAL;
  }
  // Infinity stands for the value after the largest.
  const auto saturated = [&](truth x) { return std::clamp(x, -format.overflow(), format.overflow()); };
  const truth distance = std::abs(saturated(result) - saturated(seen.expected));
  return static_cast<double>(distance / format.ulp(yardstick(seen, op.unit)));
}

}  // namespace accuracy
