// What an op's `slopes(operands..., result)` returns: for each operand, how the result moves with it.
//
// Plain lanes are an ordinary derivative, complex ones included. A mask is 1 where it holds and 0 elsewhere.
// Between real and complex values, only the real part of the product counts.
#pragma once

#include <cstddef>
#include <tuple>

#include "vkx/math/complex_lanes.hpp"

namespace vkx::detail::slope {

struct zero {};
struct one {};
struct minus_one {};

/// Of a complex function that has no complex derivative, such as `conj`.
template <math::complex_lanes Z>
struct by_part {
  Z along_real;
  Z along_imaginary;
};

/// Of a real result that rises fastest in this direction, at the direction's own rate.
template <class V>
VKX_INLINE V toward(const V& direction) {
  if constexpr (real_lanes<V>) {
    return direction;
  } else {
    return math::conj(direction);
  }
}

/// One slope for each operand.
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

/// Real or complex zeros.
template <class V>
VKX_INLINE V zeros() {
  if constexpr (lanes<V>) {
    return 0;
  } else {
    return {0, 0};
  }
}

template <class V>
VKX_INLINE auto is_zero(const V& x) {
  return x == zeros<V>();
}

template <mask_lanes Mask, class V>
VKX_INLINE V zero_where(const Mask& condition, const V& x) {
  return select(condition, zeros<V>(), x);
}

/// A product in which zero beats infinity and NaN, so that a branch not taken cannot spoil a gradient.
template <class A, class B>
VKX_INLINE auto strict_product(const A& a, const B& b) {
  return zero_where(is_zero(a) || is_zero(b), a * b);
}

/// The change in the result for a change in the operand.
template <class Slope, class V>
VKX_INLINE auto push(const Slope& slope, const V& change) {
  if constexpr (std::same_as<Slope, one>) {
    return change;
  } else if constexpr (std::same_as<Slope, minus_one>) {
    return -change;
  } else if constexpr (mask_lanes<Slope>) {
    return zero_where(!slope, change);
  } else if constexpr (requires { slope.along_real; }) {
    return strict_product(slope.along_real, change.re) + strict_product(slope.along_imaginary, change.im);
  } else {
    return strict_product(slope, change);
  }
}

/// The real part of conj(a) * b.
template <class V>
VKX_INLINE auto dot(const V& a, const V& b) {
  if constexpr (real_lanes<V>) {
    return strict_product(a, b);
  } else {
    return strict_product(a.re, b.re) + strict_product(a.im, b.im);
  }
}

/// The transpose of `push`: the operand's gradient, given the result's.
template <class Slope, class V>
VKX_INLINE auto pull(const Slope& slope, const V& gradient) {
  if constexpr (math::complex_lanes<Slope>) {
    return push(math::conj(slope), gradient);
  } else if constexpr (requires { slope.along_real; }) {
    return V{dot(slope.along_real, gradient), dot(slope.along_imaginary, gradient)};
  } else {
    return push(slope, gradient);
  }
}

}  // namespace vkx::detail::slope
