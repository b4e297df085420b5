// Exponentials. An error here or in a neighbouring header is the worst found in either width, on any device.
#pragma once

#include <numbers>

#include "vkx/math/coefficients.hpp"
#include "vkx/math/exact.hpp"
#include "vkx/math/exponent.hpp"

namespace vkx::detail::math {

/// Passes NaN on.
template <real_lanes V>
VKX_INLINE V clamp(const V& x, const like<V>& low, const like<V>& high) {
  return lesser(V(high), greater(V(low), x));
}

/// Beyond this, e^x overflows or vanishes even after a modest factor, and 2^k still fits two steps.
template <real_lanes V>
inline constexpr element_t<V> exp_limit = by_width<V>(120, 800);

/// k ln 2 + exact + correction, where the last two add up to at most ln(2) / 2 in magnitude.
template <real_lanes V>
struct reduced_by_ln2 {
  whole<V> k;
  V exact;
  V correction;
  V r;  // exact + correction, rounded
};

/// Cody and Waite's reduction, for |x| up to twice `exp_limit`.
template <int Offset, real_lanes V>
VKX_INLINE reduced_by_ln2<V> reduce_by_ln2(const V& x) {
  constexpr auto& ln2 = entries<tables::ln2, V>;
  const whole<V> k = nearest_whole<Offset>(x, std::numbers::log2e);
  const V exact = multiply_add(k.value, -ln2[0], x);
  return {k, exact, k.value * -ln2[1], multiply_add(k.value, -ln2[1], exact)};
}

/// What e^r has beyond `1 + exact`.
template <real_lanes V>
VKX_INLINE V exp_remainder(const reduced_by_ln2<V>& x) {
  return multiply_add(x.r * x.r, polynomial<tables::exp>(x.r), x.correction);
}

template <real_lanes V>
VKX_INLINE V expm1_near_zero(const V& r) {
  return multiply_add(r * r, polynomial<tables::exp>(r), r);
}

/// 2^k e^r with a polynomial for e^r. Any x; 1.1 ULP.
template <real_lanes V>
VKX_INLINE V exp(const V& x) {
  const auto reduced = reduce_by_ln2<two_biases<V>>(clamp(x, -exp_limit<V>, exp_limit<V>));
  return times_power_of_two(expm1_near_zero(reduced.r) + 1, reduced.k.low_bits);
}

/// 2^32 e^x (double: 2^64 e^x) for x <= 0, in fewer steps than `exp`, as the result is never subnormal.
/// It levels off where dividing it by that power of two gives 0.
template <real_lanes V>
VKX_INLINE V raised_exp(const V& x) {
  constexpr int raise = format<V>::is_double ? 64 : 32;
  const auto reduced = reduce_by_ln2<format<V>::bias + raise>(greater(V(by_width<V>(-108, -750)), x));
  const V scale = from_exponent_field<V>(reduced.k.low_bits);
  return multiply_add(expm1_near_zero(reduced.r), scale, scale);
}

/// `significand * 2^k`, kept apart so that a factor can join before the one rounding.
template <real_lanes V>
struct unscaled {
  extended<V> significand;
  bits_t<V> k_plus_two_biases;
};

/// e^(high + low) to a quarter of an ULP, for |high| <= `exp_limit` and a `low` of a few of its ULP.
template <real_lanes V>
VKX_INLINE unscaled<V> unscaled_exp(const extended<V>& x) {
  auto reduced = reduce_by_ln2<two_biases<V>>(x.high);
  reduced.correction = reduced.correction + x.low;
  reduced.r = reduced.exact + reduced.correction;
  const extended<V> leading = ordered_two_sum(V(1), reduced.exact);
  return {ordered_two_sum(leading.high, leading.low + exp_remainder(reduced)), reduced.k.low_bits};
}

/// 2^r, for |r| <= 1/2.
template <real_lanes V>
VKX_INLINE V exp2_near_zero(const V& r) {
  return multiply_add(polynomial<tables::exp2>(r), r, 1);
}

/// 2^k 2^r with a polynomial for 2^r. Any x, and exact for integers; 1.1 ULP.
template <real_lanes V>
VKX_INLINE V exp2(const V& x) {
  constexpr auto limit = 3 * exp_limit<V> / 2;
  const V clamped = clamp(x, -limit, limit);
  const whole<V> k = nearest_whole<two_biases<V>>(clamped);
  return times_power_of_two(exp2_near_zero(clamped - k.value), k.low_bits);
}

/// (2^k - 1) + 2^k (e^r - 1), halved on the way because 2^k alone may overflow. Any x; 1.2 ULP.
template <real_lanes V>
VKX_INLINE V expm1(const V& x) {
  const auto reduced = reduce_by_ln2<format<V>::bias - 1>(clamp(x, -40, by_width<V>(89, 710)));
  const V half_scale = from_exponent_field<V>(reduced.k.low_bits);
  const extended<V> leading = ordered_two_sum(half_scale - 0.5, half_scale * reduced.exact);
  const V half = leading.high + multiply_add(half_scale, exp_remainder(reduced), leading.low);
  return select(abs(x) < format<V>::epsilon() / 4, x, half + half);
}

}  // namespace vkx::detail::math
