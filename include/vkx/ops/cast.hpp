// The explicit change of element type.
#pragma once

#include <utility>

#include "vkx/math/short_float.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx {
namespace detail {

/// Promotion to `To` does the converting. What is left is to round a 16-bit float as a store would.
template <class To>
struct cast_op : basic_op<takes::all> {
  static constexpr auto name = "cast";
  static constexpr bool takes_masks = true;
  static constexpr bool keeps_zero = true;
  static constexpr dtype operand_dtype(dtype /*common*/) { return dtype_of<To>; }
  VKX_INLINE static auto formula(const auto& x) {
    if constexpr (short_float_element<To>) {
      return math::decode_short_float<To::exponent_bits>(math::encode_short_float<To::exponent_bits>(x));
    } else {
      return x;
    }
  }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& /*y*/) { return slope::one{}; }
};

}  // namespace detail

template <element To, detail::operand A>
VKX_INLINE auto cast(A&& x) {
  return detail::apply_op<detail::cast_op<To>>(std::forward<A>(x));
}

}  // namespace vkx
