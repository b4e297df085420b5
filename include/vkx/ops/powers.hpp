// Roots, powers, exponentials and logarithms.
#pragma once

#include <numbers>

#include "vkx/math/activation.hpp"
#include "vkx/math/complex.hpp"
#include "vkx/math/exponential.hpp"
#include "vkx/math/logarithm.hpp"
#include "vkx/math/power.hpp"
#include "vkx/ops/activation_slopes.hpp"

namespace vkx {
namespace detail {

struct sqrt_op : floating_op<takes::all> {
  static constexpr auto name = "sqrt";
  static constexpr int latency = 4;
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::sqrt(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return reciprocal(y + y); }
};

struct rsqrt_op : floating_op<takes::ordered> {
  static constexpr auto name = "rsqrt";
  static constexpr int latency = 7;
  VKX_INLINE static auto formula(const auto& x) { return math::rsqrt(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return -0.5 * y * y * y; }
};

struct cbrt_op : floating_op<takes::ordered> {
  static constexpr auto name = "cbrt";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::cbrt(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return reciprocal(3 * y * y); }
};

struct hypot_op : floating_op<takes::ordered> {
  static constexpr auto name = "hypot";
  static constexpr bool keeps_joint_zero = true;
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::hypot(a, b); }
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& y) {
    return slope::each(where(y == 0, 0, a / y), where(y == 0, 0, b / y));
  }
};

/// y x^(y - 1). Its third operand, x^y, only saves work.
struct power_slope_op : basic_op<takes::floats | takes::complexes> {
  static constexpr auto name = "pow'";
  template <class V>
  VKX_INLINE static V formula(const V& x, const V& y, const V& power) {
    const auto direct = [](const V& base, const V& exponent) {
      return math::strict_product(exponent, math::pow(base, exponent - 1));
    };
    // x^(y - 1) is the power over x, unless the power has left the normal range.
    const auto size = math::abs(power);
    const auto is_normal =
        size >= math::format<decltype(math::abs(x))>::min() && math::isfinite(size) && !math::is_zero(y);
    return patch(!is_normal, y * math::divide(power, x), direct, x, y);
  }
  VKX_INLINE static auto slopes(const auto& x, const auto& y, const auto& /*power*/, const auto& /*slope*/) {
    const auto lower = pow(x, y - 1);
    return slope::each(slope::times(y, apply_op<power_slope_op>(x, y - 1, lower)),
                       slope::times(lower, 1 + slope::times(y, log(x))), slope::zero{});
  }
};

struct pow_op : basic_op<takes::numbers> {
  static constexpr auto name = "pow";
  static constexpr int latency = 32;
  static constexpr bool keeps_zero = true;
  static constexpr bool needs_positive_second = true;  // to keep zero
  VKX_INLINE static auto formula(const auto& x, const auto& y) { return math::pow(x, y); }
  VKX_INLINE static auto slopes(const auto& x, const auto& y, const auto& power) {
    return slope::each(apply_op<power_slope_op>(x, y, power),
                       where(x == 0 && isfinite(power), 0, power * log(x)));
  }
};

struct exp_op : floating_op<takes::all> {
  static constexpr auto name = "exp";
  VKX_INLINE static auto formula(const auto& x) { return math::exp(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return y; }
};

struct exp2_op : floating_op<takes::ordered> {
  static constexpr auto name = "exp2";
  VKX_INLINE static auto formula(const auto& x) { return math::exp2(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return y * std::numbers::ln2; }
};

struct expm1_op : floating_op<takes::all> {
  static constexpr auto name = "expm1";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::expm1(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return y + 1; }
};

struct log_op : floating_op<takes::all> {
  static constexpr auto name = "log";
  VKX_INLINE static auto formula(const auto& x) { return math::log(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return reciprocal(x); }
};

struct log2_op : floating_op<takes::all> {
  static constexpr auto name = "log2";
  VKX_INLINE static auto formula(const auto& x) { return math::log2(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) {
    return reciprocal(x) * std::numbers::log2e;
  }
};

struct log10_op : floating_op<takes::all> {
  static constexpr auto name = "log10";
  VKX_INLINE static auto formula(const auto& x) { return math::log10(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) {
    return reciprocal(x) * std::numbers::log10e;
  }
};

struct log1p_op : floating_op<takes::all> {
  static constexpr auto name = "log1p";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::log1p(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return reciprocal(x + 1); }
};

struct logaddexp_op : floating_op<takes::ordered> {
  static constexpr auto name = "logaddexp";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::logaddexp(a, b); }
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& /*y*/) {
    const auto lead = where(a == b && isinf(a), 0, a - b);
    const auto is_behind = lead < 0;
    const auto lesser_share = apply_op<logistic_op>(where(is_behind, lead, -lead));
    return slope::each(where(is_behind, lesser_share, 1 - lesser_share),
                       where(is_behind, 1 - lesser_share, lesser_share));
  }
};

}  // namespace detail

VKX_UNARY(sqrt, sqrt_op)
VKX_UNARY(rsqrt, rsqrt_op)
VKX_UNARY(cbrt, cbrt_op)
VKX_BINARY(hypot, hypot_op)
VKX_BINARY(pow, pow_op)
VKX_UNARY(exp, exp_op)
VKX_UNARY(exp2, exp2_op)
VKX_UNARY(expm1, expm1_op)
VKX_UNARY(log, log_op)
VKX_UNARY(log2, log2_op)
VKX_UNARY(log10, log10_op)
VKX_UNARY(log1p, log1p_op)
VKX_BINARY(logaddexp, logaddexp_op)

}  // namespace vkx
