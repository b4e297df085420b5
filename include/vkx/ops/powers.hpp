// Roots, powers, exponentials and logarithms.
#pragma once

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
};

struct rsqrt_op : floating_op<takes::ordered> {
  static constexpr auto name = "rsqrt";
  VKX_INLINE static auto formula(const auto& x) { return math::rsqrt(x); }
};

struct cbrt_op : floating_op<takes::ordered> {
  static constexpr auto name = "cbrt";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::cbrt(x); }
};

struct hypot_op : floating_op<takes::ordered> {
  static constexpr auto name = "hypot";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::hypot(a, b); }
};

struct pow_op : basic_op<takes::numbers> {
  static constexpr auto name = "pow";
  VKX_INLINE static auto formula(const auto& x, const auto& y) { return math::pow(x, y); }
};

struct exp_op : floating_op<takes::all> {
  static constexpr auto name = "exp";
  VKX_INLINE static auto formula(const auto& x) { return math::exp(x); }
};

struct exp2_op : floating_op<takes::ordered> {
  static constexpr auto name = "exp2";
  VKX_INLINE static auto formula(const auto& x) { return math::exp2(x); }
};

struct expm1_op : floating_op<takes::all> {
  static constexpr auto name = "expm1";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::expm1(x); }
};

struct log_op : floating_op<takes::all> {
  static constexpr auto name = "log";
  VKX_INLINE static auto formula(const auto& x) { return math::log(x); }
};

struct log2_op : floating_op<takes::all> {
  static constexpr auto name = "log2";
  VKX_INLINE static auto formula(const auto& x) { return math::log2(x); }
};

struct log10_op : floating_op<takes::all> {
  static constexpr auto name = "log10";
  VKX_INLINE static auto formula(const auto& x) { return math::log10(x); }
};

struct log1p_op : floating_op<takes::all> {
  static constexpr auto name = "log1p";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::log1p(x); }
};

struct logaddexp_op : floating_op<takes::ordered> {
  static constexpr auto name = "logaddexp";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::logaddexp(a, b); }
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
