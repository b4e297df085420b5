// Arcsine, arccosine and arctangent, from odd polynomials on [-1/2, 1/2].
#pragma once

#include "vkx/math/coefficients.hpp"
#include "vkx/math/exact.hpp"

namespace vkx::detail::math {

/// right_angles * pi / 2 + s + s^3 polynomial(s^2), with the small terms added up first.
template <const auto& Table, real_lanes V>
VKX_INLINE V offset_odd_series(const V& right_angles, const V& s, const V& square) {
  constexpr auto& half_pi = entries<tables::half_pi, V>;
  const V rest = multiply_add(s * square, polynomial<Table>(square), right_angles * half_pi[1]);
  return multiply_add(right_angles, half_pi[0], s) + rest;
}

/// The polynomial up to 1/2, and pi / 2 - 2 asin(sqrt((1 - |x|) / 2)) beyond. NaN beyond 1; 2.1 ULP.
template <real_lanes V>
VKX_INLINE V asin(const V& x) {
  const V size = abs(x);
  const auto steep = size > 0.5;
  const V square = select(steep, multiply_add(size, -0.5, 0.5), x * x);
  const V s = select(steep, sqrt(square) * -2, size);
  return flip_sign(offset_odd_series<tables::asin>(select(steep, 1, V(0)), s, square), x);
}

/// pi / 2 - asin(x) up to 1/2, and 2 asin(sqrt((1 - |x|) / 2)) from 0 or pi beyond. NaN beyond 1; 1.2 ULP.
template <real_lanes V>
VKX_INLINE V acos(const V& x) {
  const V size = abs(x);
  const auto steep = size > 0.5;
  const V square = select(steep, multiply_add(size, -0.5, 0.5), x * x);
  const V s = select(steep, flip_sign(sqrt(square) * 2, x), -x);
  return offset_odd_series<tables::asin>(select(steep, 1 - copysign(1, x), 1), s, square);
}

/// The angle of the point (run, rise), or of (-run, rise) where `mirrored`. Neither is negative, and the
/// larger is far from both ends of the range. The angle is measured from the nearest axis or diagonal.
template <real_lanes V>
VKX_INLINE V upper_angle(const V& rise, const V& run, const mask_t<V>& mirrored) {
  const auto steep = rise > run;
  const V shorter = select(steep, run, rise);
  const V longer = select(steep, rise, run);
  const auto diagonal = shorter + shorter > longer;  // so that their difference is exact
  const V t =
      quotient(select(diagonal, shorter - longer, shorter), select(diagonal, shorter + longer, longer));
  const V right_angles = select(diagonal, 0.5, select(steep, 1, V(0)));
  return offset_odd_series<tables::atan>(select(mirrored, 2 - right_angles, right_angles),
                                         select(steep ^ mirrored, -t, t), t * t);
}

/// Any x; 2 ULP.
template <real_lanes V>
VKX_INLINE V atan(const V& x) {
  return flip_sign(upper_angle(lesser(V(0x1p60), abs(x)), V(1), false), x);
}

/// Any operands; 2.5 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE V atan2(V y, like<V> x) {
  const V larger = greater(abs(x), abs(y));
  const V scale = select(larger < 1, by_width<V>(0x1p80, 0x1p200), select(larger > 0x1p100, 0.125, V(1)));
  const auto unbounded = isinf(larger);
  const auto in_range = [&](const V& side) {
    return select(unbounded, select(isinf(side), 1, V(0)), abs(side) * scale);
  };
  const V angle = upper_angle(in_range(y), select(larger == 0, 1, in_range(x)), signbit(x));
  return select(isnan(x) || isnan(y), format<V>::quiet_NaN(), flip_sign(angle, y));
}

}  // namespace vkx::detail::math
