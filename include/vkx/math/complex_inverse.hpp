// The inverse trigonometric and hyperbolic functions of z = x + iy. On a cut, a zero's sign picks the side.
#pragma once

#include <numbers>
#include <tuple>

#include "vkx/math/complex_logarithm.hpp"

namespace vkx::detail::math {

/// From here on, 1 is nothing beside z^2.
template <real_lanes V>
VKX_INLINE mask_t<V> is_remote(const complex<V>& z) {
  return !(abs(z.re) + abs(z.im) < format<V>::all_integers) || !isfinite(z);
}

/// What the arcsine and its kin share: asin z = (atan2(x, leg), +-height).
template <real_lanes V>
struct arc {
  V leg;
  V height;

  VKX_INLINE auto fields() { return std::tie(leg, height); }
};

/// Kahan's products of sqrt(1 - z) and sqrt(1 + z). In the first quadrant, all their terms are positive.
template <real_lanes V>
VKX_FLAT_OUTLINE arc<V> arc_of(const complex<V>& z) {
  const V x = abs(z.re);
  const V y = abs(z.im);
  const complex<V> a = sqrt(complex<V>{1 - x, y});
  const complex<V> b = sqrt(complex<V>{1 + x, y});
  const V height = asinh(multiply_add(a.re, b.im, a.im * b.re));
  // Next to the origin the terms are halves of y, which a GPU may flush.
  const arc<V> usual{multiply_add(a.re, b.re, a.im * b.im), select(x + y < format<V>::epsilon(), y, height)};
  const auto remote = [](const complex<V>& huge) -> arc<V> {
    return {select(huge.re == 0, 1, abs(huge.im)), log_abs(huge) + std::numbers::ln2};
  };
  return patch(is_remote(z), usual, remote, z);
}

/// By `arc_of`. 3.4 ULP.
template <real_lanes V>
VKX_INLINE complex<V> asin(const complex<V>& z) {
  const arc<V> sides = arc_of(z);
  return {atan2(z.re, sides.leg), copysign(sides.height, z.im)};
}

/// By `arc_of`. 2.5 ULP.
template <real_lanes V>
VKX_INLINE complex<V> acos(const complex<V>& z) {
  const arc<V> sides = arc_of(z);
  return {atan2(sides.leg, z.re), copysign(sides.height, -z.im)};
}

/// `asin`, mirrored.
template <real_lanes V>
VKX_INLINE complex<V> asinh(const complex<V>& z) {
  return mirrored(asin(mirrored(z)));
}

/// `acos`, turned into the right half-plane.
template <real_lanes V>
VKX_INLINE complex<V> acosh(const complex<V>& z) {
  const complex<V> turned = acos(z);
  return {abs(turned.im), select(isnan(z.im), turned.re, copysign(turned.re, z.im))};
}

/// `atanh` of a point in the first quadrant that is remote, or so close to 1 that its distance has no square.
template <real_lanes V>
complex<V> extreme_atanh(const complex<V>& z) {
  const V near_pole = (std::numbers::ln2 - log(z.im)) * 0.5;
  const V far_off = select(z.re == 0, 0, reciprocal(z).re);
  const V turn = select(is_remote(z), std::numbers::pi / 2,
                        select(z.im == 0, 0, multiply_add(z.im, 0.25, std::numbers::pi / 4)));
  return {select(is_remote(z), far_off, near_pole),
          select(isnan(z) && !isinf(z.im), format<V>::quiet_NaN(), turn)};
}

/// (log1p(4x / |1 - z|^2) / 4, angle(1 - |z|^2 + 2iy) / 2) in the first quadrant. 2.9 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> atanh(const complex<V>& z) {
  const V x = abs(z.re);
  const V y = abs(z.im);
  const V gap = 1 - x;
  const complex<V> usual{log1p(quotient(4 * x, norm(complex<V>{gap, y}))) * 0.25,
                         atan2(y + y, multiply_add(gap, 1 + x, -(y * y))) * 0.5};
  const auto slow = [](const complex<V>& edge) { return extreme_atanh(edge); };
  const complex<V> size =
      patch(is_remote(z) || (gap == 0 && y < format<V>::epsilon()), usual, slow, complex<V>{x, y});
  return {copysign(size.re, z.re), copysign(size.im, z.im)};
}

/// `atanh`, mirrored.
template <real_lanes V>
VKX_INLINE complex<V> atan(const complex<V>& z) {
  return mirrored(atanh(mirrored(z)));
}

}  // namespace vkx::detail::math
