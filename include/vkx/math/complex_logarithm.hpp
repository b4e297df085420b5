// Complex logarithms, roots and powers.
// Their cut is the negative real axis, and a zero's sign picks the side.
#pragma once

#include <cstdint>
#include <numbers>

#include "vkx/math/complex_exponential.hpp"
#include "vkx/math/logarithm.hpp"

namespace vkx::detail::math {

/// |z|^2 = digits * 2^exponent, with twice the precision of `V`, which a logarithm needs near |z| = 1.
template <real_lanes V>
struct wide_norm {
  extended<V> digits;
  V exponent;

  VKX_INLINE explicit wide_norm(const complex<V>& z) {
    const normalised<V> scaled(z);
    const extended<V> re = two_product(scaled.digits.re, scaled.digits.re);
    const extended<V> im = two_product(scaled.digits.im, scaled.digits.im);
    const extended<V> sum = two_sum(re.high, im.high);
    digits = {sum.high, sum.low + (re.low + im.low)};
    exponent = convert<element_t<V>>(2 * convert<std::int32_t>(scaled.exponent_field) - two_biases<V>);
  }
};

/// ln |z|.
template <real_lanes V>
VKX_FLAT_OUTLINE V log_abs(const complex<V>& z) {
  const wide_norm<V> square(z);
  const decomposed<V> parts = decompose_normal(square.digits.high);
  const V twice = assemble_log(parts.exponent + square.exponent, parts.significand - 1,
                               quotient(square.digits.low, square.digits.high));
  return with_log_limits(select(isinf(z), format<V>::infinity(), square.digits.high), twice * 0.5);
}

/// (ln |z|, angle). 1.6 ULP.
template <real_lanes V>
VKX_INLINE complex<V> log(const complex<V>& z) {
  return {log_abs(z), angle(z)};
}

/// `log`, scaled. 2.4 ULP.
template <real_lanes V>
VKX_INLINE complex<V> log2(const complex<V>& z) {
  return log(z) * V(std::numbers::log2e);
}

/// `log`, scaled. 2.8 ULP.
template <real_lanes V>
VKX_INLINE complex<V> log10(const complex<V>& z) {
  return log(z) * V(std::numbers::log10e);
}

/// `log` of 1 + z. What rounding takes from that sum returns as a linear term. 2.9 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> log1p(const complex<V>& z) {
  const extended<V> sum = two_sum(z.re, 1);
  const complex<V> rounded{sum.high, z.im};
  const V lost = select(is_moderate(rounded), quotient(sum.low * sum.high, norm(rounded)), 0);
  return log(rounded) + lost;
}

/// The larger part is t = sqrt((|x| + |z|) / 2), and the other is y / 2t. 3.2 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> sqrt(const complex<V>& z) {
  constexpr auto boost = format<V>::all_integers;
  const V size = larger_part(z);
  const auto is_tiny = size < correctable<V>;
  const auto is_huge = size > format<V>::max() / 4;
  const complex<V> scaled = z * select(is_tiny, boost * boost, select(is_huge, 0.25, V(1)));
  const V root =
      sqrt((abs(scaled.re) + abs(scaled)) * 0.5) * select(is_tiny, 1 / boost, select(is_huge, 2, V(1)));
  const V larger = select(isinf(z.im), format<V>::infinity(), root);
  const V smaller = select(isinf(z.im) || root == 0, larger, divide(abs(z.im), root + root));
  const auto is_left = z.re < 0;
  return {select(is_left, smaller, larger), copysign(select(is_left, larger, smaller), z.im)};
}

/// exp(w ln z). The magnitude's logarithm and the products carry extra precision; the angle does not, so the
/// error grows with |w|.
template <real_lanes V>
complex<V> general_pow(const complex<V>& z, const complex<V>& w) {
  constexpr auto& ln2 = entries<tables::ln2, V>;
  const wide_norm<V> square(z);
  const extended<V> of_digits = extended_log(square.digits.high);
  const extended<V> leading = two_sum(square.exponent * ln2[0], of_digits.high);
  const V minor_terms =
      multiply_add(square.exponent, ln2[1], of_digits.low + square.digits.low / square.digits.high);
  const extended<V> twice_log = two_sum(leading.high, leading.low + minor_terms);
  const V turn = angle(z);
  const auto combination = [&](const V& log_factor, const V& turn_factor) {
    const extended<V> first = extended_product<V>({log_factor * 0.5, 0}, twice_log);
    const extended<V> second = two_product(turn_factor, turn);
    const extended<V> sum = two_sum(first.high, second.high);
    return two_sum(sum.high, sum.low + (first.low + second.low));
  };
  const extended<V> re = combination(w.re, -w.im);
  const extended<V> im = combination(w.im, w.re);

  const auto is_usual = isfinite(z) && isfinite(re.high + im.high);
  const V plain_log = select(isinf(z), format<V>::infinity(), select(isnan(z), turn, twice_log.high * 0.5));
  const complex<V> exponent = select(is_usual, complex<V>{re.high, im.high}, w * complex<V>{plain_log, turn});
  const sin_and_cos<V> wave = sincos(exponent.im);
  const complex<V> unit{wave.cos, wave.sin};
  const complex<V> rest{re.low, im.low};
  const complex<V> corrected =
      select(is_usual && norm(rest) < format<V>::epsilon(), unit + unit * rest, unit);
  const V of_zero = select(w.re > 0, 0, V(format<V>::quiet_NaN()));  // as in NumPy
  return select(is_zero(z), complex<V>{of_zero, of_zero},
                exp_rotated<V>(exponent.re, {corrected.im, corrected.re}));
}

/// Whole exponents below 128 multiply, which is exact where the result is. Others take `general_pow`.
/// Up to 5.5 ULP times the larger of 1 and |w|.
template <real_lanes V>
VKX_FLAT_OUTLINE complex<V> pow(const complex<V>& z, const complex<V>& w) {
  constexpr int bits = 7;
  const whole<V> count = nearest_whole(abs(w.re));
  complex<V> power{1, 0};
  complex<V> square = z;
  for (int bit = 0; bit < bits; ++bit, square = square * square) {
    power = select((count.low_bits >> bit & 1) == 0, power, power * square);
  }
  const auto inverts = w.re < 0;
  const auto is_in_range =
      isfinite(power) && (is_moderate(power) || (!inverts && larger_part(power) > correctable<V>));
  const auto multiplies = w.im == 0 && count.value == abs(w.re) && count.value < (1 << bits) && is_in_range;
  const auto general = [](const complex<V>& base, const complex<V>& exponent) {
    return general_pow(base, exponent);
  };
  return patch(!multiplies, select(inverts, quotient(conj(power), norm(power)), power), general, z, w);
}

}  // namespace vkx::detail::math
