// What an op's `slopes(operands..., result)` returns: for each operand, how the result moves with it.
//
// Plain lanes are an ordinary derivative, complex ones included. A mask is 1 where it holds and 0 elsewhere.
// An op of several operands returns `slope::each(...)`.
#pragma once

#include <tuple>

#include "vkx/math/complex_lanes.hpp"
#include "vkx/math/element.hpp"

namespace vkx::detail::slope {

struct zero {};
struct one {};
struct minus_one {};

/// For a complex operand of a function that has no complex derivative, such as `abs` or `conj`.
template <class Result>
struct by_part {
  Result along_real;
  Result along_imaginary;
};

/// Of a real result that rises fastest in this direction, at the direction's own rate.
template <class V>
VKX_INLINE auto toward(const V& direction) {
  if constexpr (real_lanes<V>) {
    return direction;
  } else {
    return by_part<typename V::part>{direction.re, direction.im};
  }
}

template <class... Slopes>
struct each : std::tuple<Slopes...> {
  VKX_INLINE each(const Slopes&... slopes) : std::tuple<Slopes...>(slopes...) {}
};

template <std::size_t I, class... Slopes>
VKX_INLINE const auto& of_operand(const each<Slopes...>& slopes) {
  return std::get<I>(slopes);
}

template <std::size_t I, class Slope>
VKX_INLINE const Slope& of_operand(const Slope& only) {
  return only;
}

/// A real number in the type of `model`, which may be complex.
template <class V>
VKX_INLINE V constant(const V& /*model*/, double value) {
  if constexpr (lanes<V>) {
    return value;
  } else {
    return {value, 0};
  }
}

}  // namespace vkx::detail::slope
