// The complex exponential, and the trigonometric and hyperbolic functions, of z = x + iy.
#pragma once

#include "vkx/math/complex_arithmetic.hpp"
#include "vkx/math/hyperbolic.hpp"
#include "vkx/math/trigonometric.hpp"

namespace vkx::detail::math {

/// `rotated` where a factor overflowed or an operand is not finite.
template <int Halvings, real_lanes V>
complex<V> extreme_rotated(const complex<V>& factors, const sin_and_cos<V>& turn, const V& size) {
  const unscaled<V> growth = unscaled_exp<V>({lesser(size, exp_limit<V>), 0});
  const V further_growth = exp(greater(size - exp_limit<V>, 0));
  const auto product = [&](const V& factor, const V& wave) {
    const V grown = times_power_of_two(growth.significand.high * wave, growth.k_plus_two_biases - Halvings);
    const auto vanishes = wave == 0 || (factor == 0 && (size == 0 || isinf(size)));  // and not by underflow
    return select(vanishes, copysign(0, flip_sign(wave, factor)),
                  select(isinf(factor), flip_sign(grown * further_growth, factor), factor * wave));
  };
  const auto is_unbounded = isinf(factors.re) && isinf(size) && isnan(turn.cos);
  return {select(is_unbounded, factors.re, product(factors.re, turn.cos)), product(factors.im, turn.sin)};
}

/// (a cos y, b sin y), for factors a and b that approach +-e^|x| / 2^Halvings where they overflow.
template <int Halvings, real_lanes V>
VKX_INLINE complex<V> rotated(const complex<V>& factors, const sin_and_cos<V>& turn, const V& x) {
  const complex<V> usual{factors.re * turn.cos, factors.im * turn.sin};
  const auto slow = [](const auto&... operands) { return extreme_rotated<Halvings>(operands...); };
  return patch(!isfinite(usual.re + usual.im), usual, slow, factors, turn, abs(x));
}

template <real_lanes V>
VKX_INLINE complex<V> exp_rotated(const V& x, const sin_and_cos<V>& turn) {
  const V size = exp(x);
  return rotated<0, V>({size, size}, turn, x);
}

/// e^x (cos y, sin y). 2.1 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> exp(const complex<V>& z) {
  return exp_rotated(z.re, sincos(z.im));
}

/// For |x| < 1, the real part is expm1(x) cos y - sin^2 y / (1 + cos y), in which nothing large cancels.
/// 2.8 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> expm1(const complex<V>& z) {
  const sin_and_cos<V> turn = sincos(z.im);
  const complex<V> power = exp_rotated(z.re, turn);
  const V versine = select(turn.cos > 0.5, quotient(turn.sin * turn.sin, 1 + turn.cos), 1 - turn.cos);
  const V rise = select(z.re == 0, 0, expm1(z.re));  // -0 gives +0, as in e^z - 1
  return {select(abs(z.re) < 1, multiply_add(rise, turn.cos, -versine), power.re - 1), power.im};
}

/// (sinh x cos y, cosh x sin y). 2.9 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> sinh(const complex<V>& z) {
  return rotated<1, V>({sinh(z.re), cosh(z.re)}, sincos(z.im), z.re);
}

/// (cosh x cos y, sinh x sin y). 2.6 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> cosh(const complex<V>& z) {
  return rotated<1, V>({cosh(z.re), sinh(z.re)}, sincos(z.im), z.re);
}

/// With E = e^(-2|x|), this is (1 - E^2, 4E sin y cos y) / ((1 - E)^2 + 4E cos^2 y). Nothing overflows, and
/// the denominator does not cancel at the poles. 4.2 ULP.
template <real_lanes V>
VKX_INLINE complex<V> tanh(const complex<V>& z) {
  const auto reduced = reduce_by_ln2<two_biases<V>>(greater(V(-exp_limit<V>), abs(z.re) * -2));
  const V scale = times_power_of_two(V(1), reduced.k.low_bits);
  const V fraction = reduced.exact + exp_remainder(reduced);
  const V decay = multiply_add(scale, fraction, scale);
  const V rise = multiply_add(-scale, fraction, 1 - scale);
  const sin_and_cos<V> turn = sincos(z.im);
  const V weight = 4 * decay * turn.cos;
  const V denominator = multiply_add(rise, rise, weight * turn.cos);
  const complex<V> usual{copysign(quotient(multiply_add(rise, decay, rise), denominator), z.re),
                         quotient(weight * turn.sin, denominator)};
  const auto limits = [](const complex<V>& edge) -> complex<V> {
    const V nan = format<V>::quiet_NaN();
    const auto is_flat = isinf(edge.re);
    return {select(is_flat, copysign(1, edge.re), select(edge.re == 0, edge.re, nan)),
            select(is_flat || edge.im == 0, copysign(0, edge.im), nan)};
  };
  return patch(isnan(denominator), usual, limits, z);
}

/// `sinh`, mirrored.
template <real_lanes V>
VKX_INLINE complex<V> sin(const complex<V>& z) {
  return mirrored(sinh(mirrored(z)));
}

/// cosh(iz).
template <real_lanes V>
VKX_INLINE complex<V> cos(const complex<V>& z) {
  return cosh(complex<V>{-z.im, z.re});
}

/// `tanh`, mirrored.
template <real_lanes V>
VKX_INLINE complex<V> tan(const complex<V>& z) {
  return mirrored(tanh(mirrored(z)));
}

}  // namespace vkx::detail::math
