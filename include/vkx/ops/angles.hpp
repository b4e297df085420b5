// Trigonometric and hyperbolic functions, and their inverses.
#pragma once

#include "vkx/math/complex.hpp"
#include "vkx/math/hyperbolic.hpp"
#include "vkx/math/inverse_trigonometric.hpp"
#include "vkx/math/trigonometric.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx {
namespace detail {

struct sin_op : floating_op<takes::all> {
  static constexpr auto name = "sin";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::sin(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return cos(x); }
};

struct cos_op : floating_op<takes::all> {
  static constexpr auto name = "cos";
  VKX_INLINE static auto formula(const auto& x) { return math::cos(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return -sin(x); }
};

struct tan_op : floating_op<takes::all> {
  static constexpr auto name = "tan";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::tan(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return 1 + y * y; }
};

struct asin_op : floating_op<takes::all> {
  static constexpr auto name = "asin";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::asin(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) {
    return reciprocal(sqrt(slope::plus_one(-x)) * sqrt(slope::plus_one(x)));
  }
};

struct acos_op : floating_op<takes::all> {
  static constexpr auto name = "acos";
  VKX_INLINE static auto formula(const auto& x) { return math::acos(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& y) { return -asin_op::slopes(x, y); }
};

struct atan_op : floating_op<takes::all> {
  static constexpr auto name = "atan";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::atan(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return reciprocal(1 + x * x); }
};

struct atan2_op : floating_op<takes::ordered> {
  static constexpr auto name = "atan2";
  VKX_INLINE static auto formula(const auto& y, const auto& x) { return math::atan2(y, x); }
  VKX_INLINE static auto slopes(const auto& y, const auto& x, const auto& /*angle*/) {
    const auto rate = where(x == 0 && y == 0, 0, reciprocal(hypot(x, y)));
    return slope::each(x * rate * rate, -y * rate * rate);
  }
};

struct sinh_op : floating_op<takes::all> {
  static constexpr auto name = "sinh";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::sinh(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return cosh(x); }
};

struct cosh_op : floating_op<takes::all> {
  static constexpr auto name = "cosh";
  VKX_INLINE static auto formula(const auto& x) { return math::cosh(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return sinh(x); }
};

struct tanh_op : floating_op<takes::all> {
  static constexpr auto name = "tanh";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::tanh(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return 1 - y * y; }
};

struct asinh_op : floating_op<takes::all> {
  static constexpr auto name = "asinh";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::asinh(x); }
  template <class V>
  VKX_INLINE static auto slopes(const V& x, const auto& y) {
    if constexpr (!slope::is_complex<V>) {
      return reciprocal(hypot(x, 1));
    } else {
      return asin_op::slopes(make_complex(-imag(x), real(x)), y);
    }
  }
};

struct acosh_op : floating_op<takes::all> {
  static constexpr auto name = "acosh";
  VKX_INLINE static auto formula(const auto& x) { return math::acosh(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) {
    return reciprocal(sqrt(x - 1) * sqrt(slope::plus_one(x)));
  }
};

struct atanh_op : floating_op<takes::all> {
  static constexpr auto name = "atanh";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::atanh(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return reciprocal((1 - x) * (1 + x)); }
};

}  // namespace detail

VKX_UNARY(sin, sin_op)
VKX_UNARY(cos, cos_op)
VKX_UNARY(tan, tan_op)
VKX_UNARY(asin, asin_op)
VKX_UNARY(acos, acos_op)
VKX_UNARY(atan, atan_op)
VKX_BINARY(atan2, atan2_op)
VKX_UNARY(sinh, sinh_op)
VKX_UNARY(cosh, cosh_op)
VKX_UNARY(tanh, tanh_op)
VKX_UNARY(asinh, asinh_op)
VKX_UNARY(acosh, acosh_op)
VKX_UNARY(atanh, atanh_op)

}  // namespace vkx
