// Derivatives of the activations of the form x F(x), taken from their result so that F is not computed again.
#pragma once

#include <numbers>

#include "vkx/math/activation.hpp"
#include "vkx/math/exact.hpp"

namespace vkx::detail::math {

/// F(x) from y = x F(x), for an F that rises from 0 through 1/2 to 1.
template <real_lanes V>
VKX_INLINE V gate_from_result(const V& x, const V& y) {
  return select(abs(x) < 1e-20, 0.5, select(abs(x) > 1e20, select(x > 0, 1, V(0)), y / x));
}

/// Of x sigmoid(u(x)), given u'(x). Far out the second term is 0, even if u' overflows.
template <real_lanes V>
VKX_INLINE V sigmoid_gate_slope(const V& x, const V& y, const like<V>& rate) {
  const V gate = gate_from_result(x, y);
  return gate + select(abs(x) > 1e4, 0, y * (1 - gate) * rate);
}

template <real_lanes V>
VKX_INLINE V gelu_tanh_slope(const V& x, const V& y) {
  return sigmoid_gate_slope(x, y, multiply_add(x * x, 3 * gelu_tanh_rate * gelu_tanh_cubic, gelu_tanh_rate));
}

template <real_lanes V>
VKX_INLINE V gelu_slope(const V& x, const V& y) {
  const V near = clamp(x, -40, 40);
  const V density = exp(-0.5 * near * near) * (std::numbers::inv_sqrtpi / std::numbers::sqrt2);
  return multiply_add(near, density, gate_from_result(x, y));
}

}  // namespace vkx::detail::math
