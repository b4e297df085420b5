// Complex products, quotients and magnitudes over the whole range, with the infinities of C's Annex G.
// Errors here and in the other complex headers are in ULP of the result's magnitude.
#pragma once

#include "vkx/math/complex_lanes.hpp"
#include "vkx/math/exact.hpp"
#include "vkx/math/exponent.hpp"
#include "vkx/math/integer.hpp"
#include "vkx/math/inverse_trigonometric.hpp"
#include "vkx/math/power.hpp"

namespace vkx::detail::math {

template <real_lanes V>
VKX_INLINE mask_t<V> isnan(const complex<V>& z) {
  return isnan(z.re) || isnan(z.im);
}

template <real_lanes V>
VKX_INLINE mask_t<V> isinf(const complex<V>& z) {
  return isinf(z.re) || isinf(z.im);
}

template <real_lanes V>
VKX_INLINE mask_t<V> isfinite(const complex<V>& z) {
  return isfinite(z.re) && isfinite(z.im);
}

template <real_lanes V>
VKX_INLINE V abs(const complex<V>& z) {
  return hypot(z.re, z.im);
}

template <real_lanes V>
VKX_INLINE V angle(const complex<V>& z) {
  return atan2(z.im, z.re);
}

/// |z|^2, with no care for range.
template <real_lanes V>
VKX_INLINE V norm(const complex<V>& z) {
  return multiply_add(z.re, z.re, z.im * z.im);
}

template <real_lanes V>
VKX_INLINE V larger_part(const complex<V>& z) {
  return greater(abs(z.re), abs(z.im));
}

/// Whether products of up to three numbers of this magnitude stay far from both ends of the range.
template <real_lanes V>
VKX_INLINE mask_t<V> is_moderate(const complex<V>& z) {
  constexpr auto edge = by_width<V>(0x1p30, 0x1p250);
  const V size = abs(z.re) + abs(z.im);
  return size > 1 / edge && size < edge;
}

/// `digits * 2^(exponent_field - bias)`, where the larger part of `digits` is below 4, and at least 1 unless
/// it was subnormal.
template <real_lanes V>
struct normalised {
  complex<V> digits;
  bits_t<V> exponent_field;

  VKX_INLINE explicit normalised(const complex<V>& z)
      : exponent_field(to_bits(clamp(larger_part(z), format<V>::min(), format<V>::max() / 2)) >>
                       format<V>::fraction_bits) {
    digits = z * from_exponent_field<V>(two_biases<V> - exponent_field);
  }
};

template <real_lanes V>
VKX_INLINE complex<V> times_power_of_two(const complex<V>& z, const bits_t<V>& k_plus_two_biases) {
  return {times_power_of_two(z.re, k_plus_two_biases), times_power_of_two(z.im, k_plus_two_biases)};
}

/// Where an infinite `z` points, with parts of 0 and 1. Of any other, only a NaN part becomes 0.
template <real_lanes V>
VKX_INLINE complex<V> direction(const complex<V>& z) {
  const auto reduced = [&](const V& part) VKX_INLINE_LAMBDA {
    return select(isinf(z) || isnan(part), copysign(select(isinf(part), 1, V(0)), part), part);
  };
  return {reduced(z.re), reduced(z.im)};
}

/// A product that came out infinite, NaN or tiny.
template <real_lanes V>
complex<V> extreme_product(const complex<V>& a, const complex<V>& b) {
  const complex<V> plain = a * b;
  const normalised<V> x(a);
  const normalised<V> y(b);
  const complex<V> scaled = times_power_of_two(x.digits * y.digits, x.exponent_field + y.exponent_field);
  const auto is_intact = [&](const V& part) {
    return isfinite(part) && larger_part(scaled) > correctable<V>;
  };
  const complex<V> finite{select(is_intact(plain.re), plain.re, scaled.re),
                          select(is_intact(plain.im), plain.im, scaled.im)};
  const auto lost_infinity = isnan(plain.re) && isnan(plain.im) && (isinf(a) || isinf(b));
  return select(isfinite(a) && isfinite(b), finite,
                select(lost_infinity, direction(a) * direction(b) * V(format<V>::infinity()), plain));
}

/// The schoolbook product, redone on scaled operands where a term left the range. 1.4 ULP.
template <real_lanes V>
VKX_INLINE complex<V> multiply(const complex<V>& a, const complex<V>& b) {
  const complex<V> plain = a * b;
  const auto slow = [](const complex<V>& x, const complex<V>& y) { return extreme_product(x, y); };
  auto is_rare = !isfinite(plain.re + plain.im);
  if constexpr (!V::family::trusts_subnormals) {  // a term that matters may be flushed
    is_rare = is_rare || (larger_part(plain) < correctable<V> && !is_zero(a) && !is_zero(b));
  }
  return patch(is_rare, plain, slow, a, b);
}

template <lanes V>
VKX_INLINE V multiply(const V& a, const like<V>& b) {
  return a * b;
}

/// c + a b, as a step of a long sum: nothing is done about overflow, and integers wrap.
template <class V>
VKX_INLINE V plus_product(const V& c, const V& a, const V& b) {
  if constexpr (real_lanes<V>) {
    return multiply_add(a, b, c);
  } else if constexpr (lanes<V>) {
    return c + a * b;
  } else {
    return {multiply_add(a.im, -b.im, multiply_add(a.re, b.re, c.re)),
            multiply_add(a.im, b.re, multiply_add(a.re, b.im, c.im))};
  }
}

/// Each part by `quotient`, whose limits apply.
template <real_lanes V>
VKX_INLINE complex<V> quotient(const complex<V>& z, const V& x) {
  return {quotient(z.re, x), quotient(z.im, x)};
}

/// a conj(b) / |b|^2 for moderate operands. The two products round alike, so that z / z is exactly 1.
template <real_lanes V>
VKX_INLINE complex<V> quotient(const complex<V>& a, const complex<V>& b) {
  return quotient(a * conj(b), (b * conj(b)).re);
}

template <real_lanes V>
complex<V> extreme_quotient(const complex<V>& a, const complex<V>& b) {
  const normalised<V> x(a);
  const normalised<V> y(b);
  const complex<V> finite =
      times_power_of_two(quotient(x.digits, y.digits), x.exponent_field + two_biases<V> - y.exponent_field);
  const V infinity = format<V>::infinity();
  const V factor = select(isinf(a) && isfinite(b), infinity,
                          select(isinf(b) && isfinite(a), 0, V(format<V>::quiet_NaN())));
  const complex<V> limit = direction(select(isinf(a), a, x.digits)) * conj(direction(b)) * factor;
  return select(is_zero(b), a * copysign(infinity, b.re), select(isfinite(a) && isfinite(b), finite, limit));
}

/// `quotient`, on operands scaled by powers of two where they are not moderate. 3.4 ULP.
template <real_lanes V>
VKX_INLINE complex<V> divide(const complex<V>& a, const complex<V>& b) {
  const auto is_usual = is_moderate(b) && (is_moderate(a) || is_zero(a));
  const auto slow = [](const complex<V>& x, const complex<V>& y) { return extreme_quotient(x, y); };
  return patch(!is_usual, quotient(a, b), slow, a, b);
}

template <real_lanes V>
VKX_INLINE complex<V> reciprocal(const complex<V>& z) {
  return divide(complex<V>{1, 0}, z);
}

template <lanes V>
VKX_INLINE V reciprocal(const V& x) {
  return divide(1, x);
}

/// z / |z|, and 0 for 0. As in NumPy, one infinite part gives its axis and two give NaN. 2.3 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> sign(complex<V> z) {
  const complex<V> digits = normalised<V>(z).digits;
  const auto is_on_axis = isinf(z.re) ^ isinf(z.im);
  const complex<V> unit = select(is_on_axis, direction(z), quotient(digits, sqrt(norm(digits))));
  return select(is_zero(z), complex<V>{0, 0}, unit);
}

}  // namespace vkx::detail::math
