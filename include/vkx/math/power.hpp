// Roots and powers.
#pragma once

#include <concepts>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "vkx/math/exponential.hpp"
#include "vkx/math/logarithm.hpp"

namespace vkx::detail::math {

/// A square root and a division. Any x; 1.5 ULP.
template <real_lanes V>
VKX_INLINE V rsqrt(const V& x) {
  return divide(1, sqrt(x));
}

/// A polynomial for half the digits, then a Newton step on the exact residual.
/// Any x, and exact for cubes; 0.6 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE V cbrt(V x) {
  constexpr double cbrt2 = 1.2599210498948732;
  const decomposed<V> parts = decompose(abs(x));
  const whole<V> third = nearest_whole<format<V>::bias>(parts.exponent, 1.0 / 3);
  const V left_over = multiply_add(third.value, -3, parts.exponent);
  const auto by_left_over = [&](double base) {
    return select(left_over > 0, base, select(left_over < 0, 1 / base, V(1)));
  };
  const V cube = parts.significand * by_left_over(2);
  const V guess = polynomial<tables::cbrt>(parts.significand - 1) * by_left_over(cbrt2);
  const extended<V> square = two_product(guess, guess);
  const V residual = multiply_add(square.low, guess, product_error(square.high, guess, cube));
  const V root = (guess - residual / (square.high * 3)) * from_exponent_field<V>(third.low_bits);
  return select(x != 0 && isfinite(x), flip_sign(root, x), x);
}

/// sqrt(a^2 + b^2), scaled by a power of two where a square would leave the range. Any operands; 1.2 ULP.
template <real_lanes V>
VKX_INLINE V hypot(const V& a, const like<V>& b) {
  constexpr auto edge = by_width<V>(0x1p40, 0x1p400);
  constexpr auto step = by_width<V>(0x1p88, 0x1p700);
  const V larger = greater(abs(a), abs(b));
  const auto scale_for = [&](element_t<V> huge) VKX_INLINE_LAMBDA {
    return select(larger > edge, huge, select(larger < 1 / edge, 1 / huge, V(1)));
  };
  const V scale = scale_for(1 / step);
  const V x = a * scale;
  const V y = b * scale;
  return select(isinf(a) || isinf(b), format<V>::infinity(),
                sqrt(multiply_add(x, x, y * y)) * scale_for(step));
}

/// |x|^y as e^(y ln |x|) in extended precision, for a finite `x` other than 0, and a `y` that is not NaN.
template <real_lanes V>
VKX_INLINE V finite_pow(const V& x, const V& y) {
  // Even next to 1, an exponent this large leaves the range.
  constexpr auto saturating = format<V>::all_integers * 0x1p14f;
  const extended<V> logarithm = extended_log(abs(x));
  const extended<V> product = extended_product<V>({clamp(y, -saturating, saturating), 0}, logarithm);
  const V high = clamp(product.high, -exp_limit<V>, exp_limit<V>);
  const unscaled<V> power = unscaled_exp<V>({high, select(high == product.high, product.low, 0)});
  return times_power_of_two(power.significand.high, power.k_plus_two_biases);
}

/// `finite_pow` with the signs and limits of Annex F.
template <real_lanes V>
VKX_INLINE V general_pow(const V& x, const V& y) {
  const V limit = select((x == 0) ^ (y < 0), 0, V(format<V>::infinity()));
  const V size = select(x == 0 || isinf(x), limit, finite_pow(x, y));
  const auto is_whole = round(y) == y;
  const auto is_odd = is_whole && abs(y) >= 1 && round(y * 0.5) != y * 0.5;
  const auto undefined = isnan(x) || isnan(y) || (x < 0 && isfinite(x) && !is_whole);
  const V result = select(undefined, format<V>::quiet_NaN(), select(is_odd, flip_sign(size, x), size));
  return select(y == 0 || x == 1, 1, result);
}

/// x^y for y = 1, 2, 3 or 4. More roundings would cost too much accuracy.
template <real_lanes V>
VKX_INLINE V pow_by_products(const V& x, const V& y) {
  const V square = x * x;
  return select(y > 2, square, x) * select(y == 4, square, select(y == 1, 1, x));
}

/// Any operands; 1.2 ULP, or 2.5 for the whole exponents from -3 to 4, which take plain products. With a
/// small exponent, a result that `V` can hold is exact.
template <real_lanes V>
VKX_INLINE V pow(const V& x, const like<V>& y) {
  const auto slow = [](const V& base, const V& exponent) {
    const V inverse = pow_by_products(base, -exponent);
    const auto is_plain = (exponent == -1 || exponent == -2 || exponent == -3) &&
                          abs(inverse) >= format<V>::min() && isfinite(inverse);
    return patch(
        !is_plain, divide(1, inverse), [](const V& a, const V& b) { return general_pow(a, b); }, base,
        exponent);
  };
  return patch(!(y == 1 || y == 2 || y == 3 || y == 4), pow_by_products(x, y), slow, x, y);
}

/// x^y by repeated squaring, over the lowest `bits` bits of y.
template <integer_lanes V>
VKX_INLINE V pow_by_squaring(V x, V y, int bits) {
  V result = 1;
  for (int bit = 0; bit < bits; ++bit, x = x * x, y = y >> 1)
    result = select((y & 1) != 0, result * x, result);
  return result;
}

/// Wraps. A negative exponent gives the true value truncated, and 0 for a base of 0, as division does.
template <integer_lanes V>
VKX_INLINE V pow(const V& x, const like<V>& y) {
  constexpr int usual_bits = 4;
  const auto any_exponent = [](const V& base, const V& exponent) {
    const V result = pow_by_squaring(base, exponent, 8 * sizeof(element_t<V>));
    if constexpr (std::signed_integral<element_t<V>>) {
      return select(exponent < 0 && base != 1 && base != -1, 0, result);
    } else {
      return result;
    }
  };
  return patch((y >> usual_bits) != 0, pow_by_squaring(x, y, usual_bits), any_exponent, x, y);
}

}  // namespace vkx::detail::math
