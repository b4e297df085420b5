// Magnitudes, signs, classes and bounds.
#pragma once

#include "vkx/math/complex_arithmetic.hpp"
#include "vkx/math/integer.hpp"
#include "vkx/math/order.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx {
namespace detail {

struct abs_op : basic_op<takes::all> {
  static constexpr auto name = "abs";
  static constexpr bool keeps_zero = true;
  static constexpr dtype result_dtype(dtype operand) { return real_dtype(operand); }
  VKX_INLINE static auto formula(const auto& x) { return math::abs(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return slope::toward(sign(x)); }
};

/// The slope of a complex sign, which moves along `tangent` by the imaginary part of `rate` times the change.
template <class Z>
struct turning {
  Z tangent;
  Z rate;

  VKX_INLINE auto push(const Z& change) const {
    return slope::times(tangent, imag(slope::times(rate, change)));
  }
  VKX_INLINE auto pull(const Z& gradient) const {
    return slope::pull(rate, make_complex(0, real(slope::pull(tangent, gradient))));
  }
};

struct sign_op : basic_op<takes::numbers> {
  static constexpr auto name = "sign";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::sign(x); }
  template <class V>
  VKX_INLINE static auto slopes(const V& x, const auto& y) {
    if constexpr (!slope::is_complex<V>) {
      return slope::zero{};
    } else {
      return turning<V>{make_complex(-imag(y), real(y)), where(x == 0, 0, reciprocal(x))};
    }
  }
};

struct signbit_op : predicate_op<takes::ordered> {
  static constexpr auto name = "signbit";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::signbit(x); }
};

struct copysign_op : floating_op<takes::ordered> {
  static constexpr auto name = "copysign";
  static constexpr int latency = 1;
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& magnitude, const auto& sign) {
    return math::copysign(magnitude, sign);
  }
  VKX_INLINE static auto slopes(const auto& magnitude, const auto& side, const auto& /*y*/) {
    return slope::each(where(signbit(side), -sign(magnitude), sign(magnitude)), slope::zero{});
  }
};

struct isnan_op : predicate_op<takes::all> {
  static constexpr auto name = "isnan";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::isnan(x); }
};

struct isinf_op : predicate_op<takes::all> {
  static constexpr auto name = "isinf";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::isinf(x); }
};

struct isfinite_op : predicate_op<takes::all> {
  static constexpr auto name = "isfinite";
  VKX_INLINE static auto formula(const auto& x) { return math::isfinite(x); }
};

/// The slope toward the operand that was picked, unless it `lost`. A tie is shared.
template <class V>
VKX_INLINE V share_of_choice(const V& own, const V& other, const auto& lost) {
  return where(own == other, 0.5, slope::as<typename V::value_type>(!lost));
}

struct minimum_op : basic_op<takes::ordered> {
  static constexpr auto name = "minimum";
  static constexpr bool keeps_joint_zero = true;
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::minimum(a, b); }
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& /*y*/) {
    return slope::each(share_of_choice(a, b, a > b), share_of_choice(b, a, b > a));
  }
};

struct maximum_op : basic_op<takes::ordered> {
  static constexpr auto name = "maximum";
  static constexpr bool keeps_joint_zero = true;
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::maximum(a, b); }
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& /*y*/) {
    return slope::each(share_of_choice(a, b, a < b), share_of_choice(b, a, b < a));
  }
};

struct clip_op : basic_op<takes::ordered> {
  static constexpr auto name = "clip";
  VKX_INLINE static auto formula(const auto& x, const auto& low, const auto& high) {
    return math::minimum(math::maximum(x, low), high);
  }
  VKX_INLINE static auto slopes(const auto& x, const auto& low, const auto& high, const auto& /*y*/) {
    const auto is_below = x < low;
    return slope::each(x >= low && x <= high, (is_below && low < high),
                       (x > high || (is_below && high <= low)));
  }
};

}  // namespace detail

VKX_UNARY(abs, abs_op)
VKX_UNARY(sign, sign_op)
VKX_UNARY(signbit, signbit_op)
VKX_BINARY(copysign, copysign_op)
VKX_UNARY(isnan, isnan_op)
VKX_UNARY(isinf, isinf_op)
VKX_UNARY(isfinite, isfinite_op)
VKX_BINARY(minimum, minimum_op)
VKX_BINARY(maximum, maximum_op)
VKX_TERNARY(clip, clip_op)

}  // namespace vkx
