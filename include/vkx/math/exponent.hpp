// Taking a float's exponent off and putting one on, with no conversion between floats and integers:
// those are undefined for NaN, and AVX2 lacks them for 64 bits.
#pragma once

#include <bit>
#include <numbers>

#include "vkx/math/bits.hpp"

namespace vkx::detail::math {

/// An integer below 2^22 (double: 2^51) in magnitude, both as a float and as bits.
template <real_lanes V>
struct whole {
  V value;
  bits_t<V> low_bits;  // end in the two's complement of `value`, plus the offset that was asked for
};

/// Adding this rounds to an integer, and leaves that integer plus `Offset` at the end of the significand.
template <real_lanes V, int Offset>
inline constexpr element_t<V> rounding_shift = 3 * format<V>::all_integers / 2 + Offset;

template <int Offset = 0, real_lanes V>
VKX_INLINE whole<V> nearest_whole(const V& x) {
  const V shifted = x + rounding_shift<V, Offset>;
  return {shifted - rounding_shift<V, Offset>, to_bits(shifted)};
}

/// The integer nearest to `x * factor`.
template <int Offset = 0, real_lanes V>
VKX_INLINE whole<V> nearest_whole(const V& x, const like<V>& factor) {
  const V shifted = multiply_add(x, factor, rounding_shift<V, Offset>);
  return {shifted - rounding_shift<V, Offset>, to_bits(shifted)};
}

/// The power of two whose exponent field is the end of `field`.
template <real_lanes V>
VKX_INLINE V from_exponent_field(const bits_t<V>& field) {
  return from_bits<V>(field << format<V>::fraction_bits);
}

/// The exponent that a field stands for.
template <real_lanes V>
VKX_INLINE V unbiased(const bits_t<V>& field) {
  const V shifted = from_bits<V>(field | std::bit_cast<typename format<V>::word>(rounding_shift<V, 0>));
  return shifted - rounding_shift<V, format<V>::bias>;
}

/// The offset with which `times_power_of_two` takes its exponent.
template <real_lanes V>
inline constexpr int two_biases = 2 * format<V>::bias;

/// x * 2^k, in two steps, so that k may be up to twice the largest exponent in magnitude.
template <real_lanes V>
VKX_INLINE V times_power_of_two(const V& x, const bits_t<V>& k_plus_two_biases) {
  const bits_t<V> half = k_plus_two_biases >> 1;
  return x * from_exponent_field<V>(half) * from_exponent_field<V>(k_plus_two_biases - half);
}

/// `significand * 2^exponent`, with the significand in [sqrt(1/2), sqrt(2)).
template <real_lanes V>
struct decomposed {
  V significand;
  V exponent;
};

/// For a positive, normal `x`.
template <real_lanes V>
VKX_INLINE decomposed<V> decompose_normal(const V& x) {
  using T = element_t<V>;
  using word = typename format<V>::word;
  constexpr auto lowest = std::bit_cast<word>(std::numbers::sqrt2_v<T> / 2);
  constexpr word fraction_mask = (word{1} << format<V>::fraction_bits) - 1;
  // This carries into the exponent exactly where the significand reaches sqrt(2).
  const bits_t<V> carried = to_bits(x) + (std::bit_cast<word>(T{1}) - lowest);
  return {from_bits<V>((carried & fraction_mask) + lowest), unbiased<V>(carried >> format<V>::fraction_bits)};
}

/// For a positive, finite `x`.
template <real_lanes V>
VKX_INLINE decomposed<V> decompose(const V& x) {
  const auto subnormal = x < format<V>::min();
  const decomposed<V> parts = decompose_normal(select(subnormal, x * format<V>::all_integers, x));
  return {parts.significand, parts.exponent - select(subnormal, format<V>::fraction_bits, V(0))};
}

}  // namespace vkx::detail::math
