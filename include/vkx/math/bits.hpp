// Signs, classes and rounding of floating-point lanes.
#pragma once

#include <cstdint>
#include <limits>
#include <type_traits>

#include "vkx/lanes/lane.hpp"

namespace vkx::detail::math {

/// The IEEE 754 format of a real lane.
template <real_lanes V>
struct format : std::numeric_limits<element_t<V>> {
  static constexpr bool is_double = sizeof(element_t<V>) == 8;
  using word = std::conditional_t<is_double, std::uint64_t, std::uint32_t>;
  using signed_word = std::make_signed_t<word>;

  static constexpr int fraction_bits = format::digits - 1;
  static constexpr int bias = format::max_exponent - 1;
  static constexpr word sign_bit = word{1} << (8 * sizeof(word) - 1);
  static constexpr word infinity_bits = word{2 * bias + 1} << fraction_bits;
  /// From here on, every value is an integer.
  static constexpr auto all_integers = static_cast<element_t<V>>(word{1} << fraction_bits);
};

template <real_lanes V>
using bits_t = rebind_t<typename format<V>::word, V>;

template <real_lanes V>
VKX_INLINE bits_t<V> to_bits(const V& x) {
  return reinterpret<typename format<V>::word>(x);
}

template <real_lanes V>
VKX_INLINE V from_bits(const bits_t<V>& bits) {
  return reinterpret<element_t<V>>(bits);
}

template <real_lanes V>
VKX_INLINE V abs(const V& x) {
  return from_bits<V>(to_bits(x) & ~format<V>::sign_bit);
}

/// `x`, negated where `sign` has its sign bit set.
template <real_lanes V>
VKX_INLINE V flip_sign(const V& x, const like<V>& sign) {
  return from_bits<V>(to_bits(x) ^ (to_bits(sign) & format<V>::sign_bit));
}

template <real_lanes V>
VKX_INLINE V copysign(const like<V>& magnitude, const V& sign) {
  return flip_sign(abs(magnitude), sign);
}

template <real_lanes V>
VKX_INLINE mask_t<V> signbit(const V& x) {
  return reinterpret<typename format<V>::signed_word>(x) < 0;
}

template <real_lanes V>
VKX_INLINE mask_t<V> isnan(const V& x) {
  if constexpr (V::family::compares_nan) {
    return x != x;  // NOLINT(misc-redundant-expression)
  } else {
    return to_bits(abs(x)) > format<V>::infinity_bits;
  }
}

template <real_lanes V>
VKX_INLINE mask_t<V> isinf(const V& x) {
  if constexpr (V::family::compares_nan) {
    return abs(x) > format<V>::max();
  } else {
    return to_bits(abs(x)) == format<V>::infinity_bits;
  }
}

template <real_lanes V>
VKX_INLINE mask_t<V> isfinite(const V& x) {
  if constexpr (V::family::compares_nan) {
    return abs(x) <= format<V>::max();
  } else {
    return to_bits(abs(x)) < format<V>::infinity_bits;
  }
}

/// To the nearest integer, ties to even: adding a large number pushes the fraction out.
template <real_lanes V>
VKX_INLINE V round(const V& x) {
  if constexpr (has_rounding<typename V::family>) {
    return perform<opcode::round, V>(x);
  } else {
    constexpr auto large = format<V>::all_integers;
    const V size = abs(x);
    return select(size < large, copysign((size + large) - large, x), x);
  }
}

template <real_lanes V>
VKX_INLINE V floor(const V& x) {
  if constexpr (has_rounding<typename V::family>) {
    return perform<opcode::floor, V>(x);
  } else {
    const V nearest = round(x);
    return select(nearest > x, nearest - 1, nearest);
  }
}

template <real_lanes V>
VKX_INLINE V ceil(const V& x) {
  return -floor(-x);
}

template <real_lanes V>
VKX_INLINE V trunc(const V& x) {
  return flip_sign(floor(abs(x)), x);
}

}  // namespace vkx::detail::math
