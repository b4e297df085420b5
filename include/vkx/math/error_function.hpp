// The error function, its complement, and the tail of the normal distribution.
#pragma once

#include <numbers>

#include "vkx/math/exponential.hpp"

namespace vkx::detail::math {

/// Beyond this, the normal tail is less than a quarter of an ULP of the numbers just below 1.
template <real_lanes V>
inline constexpr element_t<V> normal_tail_limit = by_width<V>(5.6, 8.4);

/// P(Z > a) as 2^polynomial(a), for a >= 0, and constant beyond that limit. Only its absolute error is small.
template <real_lanes V>
VKX_INLINE V normal_tail(const V& a) {
  const V logarithm = polynomial<tables::normal_tail>(lesser(a, normal_tail_limit<V>));
  const whole<V> k = nearest_whole<format<V>::bias>(logarithm);
  return exp2_near_zero(logarithm - k.value) * from_exponent_field<V>(k.low_bits);
}

/// For |x| <= 1.
template <real_lanes V>
VKX_INLINE V erf_near_zero(const V& x) {
  // Scaled, because the product may be subnormal where the sum is not.
  const V raised = x * 0x1p32;
  return multiply_add(raised, polynomial<tables::erf>(x * x), raised) * 0x1p-32;
}

/// An odd polynomial up to 1, and 1 - 2 P(Z > sqrt(2) |x|) beyond. Any x; 2 ULP.
template <real_lanes V>
VKX_INLINE V erf(const V& x) {
  const V size = abs(x);
  const V tail = normal_tail(size * std::numbers::sqrt2);
  return flip_sign(select(size > 1, multiply_add(tail, -2, 1), erf_near_zero(size)), x);
}

/// 1 - erf(x) up to 1/2. Beyond, e^(-x^2) (1 + polynomial((x - 3) / (x + 3))) / (1 + 2x), with the factors
/// in extended precision. Any x; 1.2 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE V erfc(V x) {
  const V size = lesser(abs(x), by_width<V>(10.1, 27.3));
  const extended<V> ratio = extended_quotient(two_sum(size, -3), two_sum(size, 3));
  const extended<V> factor = extended_quotient(
      ordered_two_sum(V(1), polynomial<tables::erfc>(ratio.high + ratio.low)), two_sum(size + size, 1));
  const unscaled<V> bell = unscaled_exp(two_product(size, -size));
  const extended<V> product = extended_product(bell.significand, factor);
  const V tail = times_power_of_two(product.high + product.low, bell.k_plus_two_biases);
  return select(x > 0.5, tail, select(x < -0.5, 2 - tail, 1 - erf_near_zero(x)));
}

}  // namespace vkx::detail::math
