// Sine, cosine and tangent, from polynomials on an eighth of a turn.
#pragma once

#include <tuple>

#include "vkx/math/angle_reduction.hpp"

namespace vkx::detail::math {

/// The sine of a reduced angle, as its linear term and the rest.
template <real_lanes V>
VKX_INLINE extended<V> sin_terms(const extended<V>& r) {
  const V square = r.high * r.high;
  return {r.high, multiply_add(square * r.high, polynomial<tables::sin>(square), r.low)};
}

/// The cosine of a reduced angle, as 1 and the rest.
template <real_lanes V>
VKX_INLINE extended<V> cos_terms(const extended<V>& r) {
  const V square = r.high * r.high;
  return {1, multiply_add(square, polynomial<tables::cos>(square), -(r.high * r.low))};
}

/// A float whose sign bit is bit `Bit` of the quadrant.
template <int Bit, real_lanes V>
VKX_INLINE V quadrant_sign(const bits_t<V>& quadrant) {
  return from_bits<V>(quadrant << (8 * sizeof(element_t<V>) - 1 - Bit));
}

template <real_lanes V>
VKX_INLINE V sin_of_reduced(const bits_t<V>& quadrant, const extended<V>& remainder) {
  const extended<V> sine = sin_terms(remainder);
  const extended<V> cosine = cos_terms(remainder);
  const V size = select((quadrant & 1) == 0, sine.high + sine.low, cosine.high + cosine.low);
  return flip_sign(size, quadrant_sign<1, V>(quadrant));
}

template <real_lanes V>
struct sin_and_cos {
  V sin;
  V cos;

  VKX_INLINE auto fields() { return std::tie(sin, cos); }
};

/// Both for the price of one.
template <real_lanes V>
VKX_INLINE sin_and_cos<V> sincos(const V& x) {
  const reduced_angle<V> angle = reduce_angle(abs(x));
  return {flip_sign(sin_of_reduced(angle.quadrant, angle.remainder), x),
          sin_of_reduced(angle.quadrant + 1, angle.remainder)};
}

/// Any x; 1.4 ULP.
template <real_lanes V>
VKX_INLINE V sin(const V& x) {
  return sincos(x).sin;
}

/// Any x; 1.4 ULP.
template <real_lanes V>
VKX_INLINE V cos(const V& x) {
  return sincos(x).cos;
}

/// The quotient of the two, taken before either is rounded. Any x; 2 ULP.
template <real_lanes V>
VKX_INLINE V tan(const V& x) {
  const reduced_angle<V> angle = reduce_angle(abs(x));
  const auto normalised = [](const extended<V>& terms)
                              VKX_INLINE_LAMBDA { return ordered_two_sum(terms.high, terms.low); };
  const extended<V> sine = normalised(sin_terms(angle.remainder));
  const extended<V> cosine = normalised(cos_terms(angle.remainder));
  const auto even = (angle.quadrant & 1) == 0;
  const extended<V> ratio = extended_quotient(select(even, sine, cosine), select(even, cosine, sine));
  const V result = flip_sign(flip_sign(ratio.high + ratio.low, quadrant_sign<0, V>(angle.quadrant)), x);
  return select(abs(x) < format<V>::epsilon(), x, result);
}

}  // namespace vkx::detail::math
