// Magnitudes, signs and bounds.
#pragma once

#include "vkx/math/order.hpp"
#include "vkx/ops/op.hpp"

namespace vkx {
namespace detail {

struct abs_op : basic_op<takes::ordered> {
  static constexpr auto name = "abs";
  static constexpr bool keeps_zero = true;
  static constexpr dtype result_dtype(dtype operand) { return real_dtype(operand); }
  VKX_INLINE static auto formula(const auto& x) { return math::abs(x); }
};

struct sign_op : basic_op<takes::integers | takes::floats> {
  static constexpr auto name = "sign";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::sign(x); }
};

struct minimum_op : basic_op<takes::ordered> {
  static constexpr auto name = "minimum";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::minimum(a, b); }
};

struct maximum_op : basic_op<takes::ordered> {
  static constexpr auto name = "maximum";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::maximum(a, b); }
};

struct clip_op : basic_op<takes::ordered> {
  static constexpr auto name = "clip";
  VKX_INLINE static auto formula(const auto& x, const auto& low, const auto& high) {
    return math::minimum(math::maximum(x, low), high);
  }
};

}  // namespace detail

VKX_UNARY(abs, abs_op)
VKX_UNARY(sign, sign_op)
VKX_BINARY(minimum, minimum_op)
VKX_BINARY(maximum, maximum_op)
VKX_TERNARY(clip, clip_op)

}  // namespace vkx
