// Logarithms, from x = 2^e (1 + f) and ln(1 + f) = 2 atanh(s), where s = f / (2 + f).
#pragma once

#include "vkx/math/coefficients.hpp"
#include "vkx/math/exact.hpp"
#include "vkx/math/exponent.hpp"

namespace vkx::detail::math {

/// ln(1 + f) - f. The quotient only scales a third-order term, so the device's own division will do.
template <real_lanes V>
VKX_INLINE V log_remainder(const V& f) {
  const V s = f / (f + 2);
  const V square = s * s;
  const V half_f_squared = f * f * 0.5;
  return multiply_add(s, multiply_add(square, polynomial<tables::log>(square), half_f_squared),
                      -half_f_squared);
}

/// exponent ln 2 + ln(1 + f) + correction.
template <real_lanes V>
VKX_INLINE V assemble_log(const V& exponent, const V& f, const V& correction) {
  constexpr auto& ln2 = entries<tables::ln2, V>;
  const extended<V> leading = ordered_two_sum(exponent * ln2[0], f);
  return leading.high + (log_remainder(f) + (multiply_add(exponent, ln2[1], correction) + leading.low));
}

/// `usual` for a positive, finite `x`, and otherwise what every logarithm gives.
template <real_lanes V>
VKX_INLINE V with_log_limits(const V& x, const V& usual) {
  const auto limits = [](const V& edge) {
    return select(edge == 0, -format<V>::infinity(), select(edge < 0, format<V>::quiet_NaN(), edge));
  };
  return patch(!(x > 0 && x <= format<V>::max()), usual, limits, x);
}

/// Any x; 1 ULP.
template <real_lanes V>
VKX_INLINE V log(const V& x) {
  const decomposed<V> parts = decompose(x);
  return with_log_limits(x, assemble_log(parts.exponent, parts.significand - 1, V(0)));
}

/// e log(2) + log(e) ln(1 + f) in some base, with the leading products exact.
template <const auto& LogOfE, real_lanes V>
VKX_INLINE V log_in_base(const V& x, const like<V>& log_of_2_high, const like<V>& log_of_2_low) {
  constexpr auto& log_of_e = entries<LogOfE, V>;
  const decomposed<V> parts = decompose(x);
  const V f = parts.significand - 1;
  const extended<V> linear = two_product(f, log_of_e[0]);
  const extended<V> leading = ordered_two_sum(parts.exponent * log_of_2_high, linear.high);
  const V minor_terms =
      multiply_add(parts.exponent, log_of_2_low, multiply_add(f, log_of_e[1], linear.low + leading.low));
  return with_log_limits(x, leading.high + multiply_add(log_remainder(f), log_of_e[0], minor_terms));
}

/// Any x, and exact for powers of two; 1.2 ULP.
template <real_lanes V>
VKX_INLINE V log2(const V& x) {
  return log_in_base<tables::log2_e>(x, 1, 0);
}

/// Any x, and exact for powers of ten; 1.1 ULP.
template <real_lanes V>
VKX_INLINE V log10(const V& x) {
  return log_in_base<tables::log10_e>(x, entries<tables::log10_2, V>[0], entries<tables::log10_2, V>[1]);
}

/// ln((1 + x) 2^doublings), for a finite x > -1. What rounding takes from 1 + x returns as a linear term.
template <real_lanes V>
VKX_INLINE V finite_log1p(const extended<V>& x, const like<V>& doublings = 0) {
  const extended<V> sum = two_sum(x.high, 1);
  const decomposed<V> parts = decompose_normal(sum.high);
  const auto near_one = parts.exponent == 0;
  const V lost = select(near_one, 0, sum.low) + x.low;
  return assemble_log(parts.exponent + doublings, select(near_one, x.high, parts.significand - 1),
                      lost / lesser(sum.high, format<V>::max() / 8));
}

/// Any x; 1 ULP.
template <real_lanes V>
VKX_INLINE V log1p(const V& x) {
  return with_log_limits(x + 1, copysign(finite_log1p<V>({x, 0}), x));
}

/// ln x with about ten more bits than `V` holds, for a positive, finite `x`.
template <real_lanes V>
VKX_INLINE extended<V> extended_log(const V& x) {
  constexpr auto& ln2 = entries<tables::ln2, V>;
  constexpr auto& two_thirds = entries<tables::two_thirds, V>;
  const decomposed<V> parts = decompose(x);
  const V f = parts.significand - 1;
  const extended<V> s = extended_quotient<V>({f, 0}, ordered_two_sum(V(2), f));
  const extended<V> square = extended_product(s, s);
  const extended<V> series = ordered_two_sum(
      V(two_thirds[0]),
      multiply_add(square.high, polynomial<tables::extended_log>(square.high), two_thirds[1]));
  const extended<V> cubic = extended_product(extended_product(square, s), series);
  const extended<V> linear = ordered_two_sum(parts.exponent * ln2[0], s.high + s.high);
  const extended<V> leading = ordered_two_sum(linear.high, cubic.high);
  const V minor_terms = multiply_add(s.low, 2, cubic.low) + (linear.low + leading.low);
  return ordered_two_sum(leading.high, multiply_add(parts.exponent, ln2[1], minor_terms));
}

}  // namespace vkx::detail::math
