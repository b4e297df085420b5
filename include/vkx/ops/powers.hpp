// Roots, powers, exponentials and logarithms.
#pragma once

#include <numbers>

#include "vkx/math/activation.hpp"
#include "vkx/math/complex.hpp"
#include "vkx/math/exponential.hpp"
#include "vkx/math/logarithm.hpp"
#include "vkx/math/power.hpp"
#include "vkx/ops/op.hpp"

namespace vkx {
namespace detail {

struct sqrt_op : floating_op<takes::all> {
  static constexpr auto name = "sqrt";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::sqrt(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return math::reciprocal(y + y); }
};

struct rsqrt_op : floating_op<takes::ordered> {
  static constexpr auto name = "rsqrt";
  VKX_INLINE static auto formula(const auto& x) { return math::rsqrt(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return -0.5 * y * y * y; }
};

struct cbrt_op : floating_op<takes::ordered> {
  static constexpr auto name = "cbrt";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::cbrt(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return math::reciprocal(3 * y * y); }
};

struct hypot_op : floating_op<takes::ordered> {
  static constexpr auto name = "hypot";
  static constexpr bool keeps_joint_zero = true;
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::hypot(a, b); }
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& y) {
    return slope::each(slope::zero_where(y == 0, math::divide(a, y)),
                       slope::zero_where(y == 0, math::divide(b, y)));
  }
};

struct pow_op : basic_op<takes::numbers> {
  static constexpr auto name = "pow";
  static constexpr bool keeps_zero = true;
  static constexpr bool needs_positive_second = true;  // to keep zero
  VKX_INLINE static auto formula(const auto& x, const auto& y) { return math::pow(x, y); }
  template <class V>
  VKX_INLINE static auto slopes(const V& x, const auto& y, const auto& result) {
    const auto direct = [](const V& base, const V& power) {
      return slope::strict_product(power, math::pow(base, power - 1));
    };
    // x^(y - 1) is the result over x, unless the result has left the normal range.
    const auto size = math::abs(result);
    const auto is_normal =
        size >= math::format<decltype(math::abs(x))>::min() && math::isfinite(size) && !slope::is_zero(y);
    const V by_base = patch(!is_normal, y * math::divide(result, x), direct, x, y);
    return slope::each(by_base,
                       slope::zero_where(slope::is_zero(x) && math::isfinite(size), result * math::log(x)));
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
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return math::reciprocal(x); }
};

struct log2_op : floating_op<takes::all> {
  static constexpr auto name = "log2";
  VKX_INLINE static auto formula(const auto& x) { return math::log2(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) {
    return math::reciprocal(x) * std::numbers::log2e;
  }
};

struct log10_op : floating_op<takes::all> {
  static constexpr auto name = "log10";
  VKX_INLINE static auto formula(const auto& x) { return math::log10(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) {
    return math::reciprocal(x) * std::numbers::log10e;
  }
};

struct log1p_op : floating_op<takes::all> {
  static constexpr auto name = "log1p";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::log1p(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return math::reciprocal(x + 1); }
};

struct logaddexp_op : floating_op<takes::ordered> {
  static constexpr auto name = "logaddexp";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::logaddexp(a, b); }
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& /*y*/) {
    const auto lead = select(a == b, 0, a - b);  // infinities may be equal
    const auto lesser_share = math::sigmoid(-math::abs(lead));
    return slope::each(select(lead < 0, lesser_share, 1 - lesser_share),
                       select(lead < 0, 1 - lesser_share, lesser_share));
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
