// Integer classes, division and shifts, defined for all operands and alike on every device.
#pragma once

#include <concepts>
#include <type_traits>

#include "vkx/math/order.hpp"

namespace vkx::detail::math {

template <integer_lanes V>
VKX_INLINE auto as_unsigned(const V& x) {
  return reinterpret<std::make_unsigned_t<element_t<V>>>(x);
}

template <integer_lanes V>
VKX_INLINE mask_t<V> signbit(const V& x) {
  if constexpr (std::signed_integral<element_t<V>>) {
    return x < 0;
  } else {
    return false;
  }
}

template <integer_lanes V>
VKX_INLINE mask_t<V> isnan(const V& /*x*/) {
  return false;
}

template <integer_lanes V>
VKX_INLINE mask_t<V> isinf(const V& /*x*/) {
  return false;
}

template <integer_lanes V>
VKX_INLINE mask_t<V> isfinite(const V& /*x*/) {
  return true;
}

/// Truncates. By zero it gives 0, and MIN / -1 wraps to MIN.
template <integer_lanes V>
VKX_INLINE V divide(const like<V>& a, const V& b) {
  const V size = reinterpret<element_t<V>>(as_unsigned(abs(a)) / greater(as_unsigned(abs(b)), 1));
  return select(b == 0, 0, select(signbit(a ^ b), -size, size));
}

/// What `divide` leaves, with the sign of `a`. By zero it gives 0.
template <integer_lanes V>
VKX_INLINE V fmod(const V& a, const like<V>& b) {
  return select(b == 0, 0, a - divide(a, b) * b);
}

/// Whether a division by `b` that left `rest` was truncated upwards. Floats use this too.
template <lanes V>
VKX_INLINE mask_t<V> was_rounded_up(const V& rest, const V& b) {
  return rest != 0 && (signbit(rest) ^ signbit(b));
}

template <integer_lanes V>
VKX_INLINE V floor_divide(const V& a, const like<V>& b) {
  const V truncated = divide(a, b);
  return select(b != 0 && was_rounded_up(a - truncated * b, b), truncated - 1, truncated);
}

/// What `floor_divide` leaves, with the sign of `b`.
template <integer_lanes V>
VKX_INLINE V remainder(const V& a, const like<V>& b) {
  const V rest = fmod(a, b);
  return select(was_rounded_up(rest, b), rest + b, rest);
}

template <integer_lanes V>
inline constexpr int longest_shift = 8 * sizeof(element_t<V>) - 1;

/// A count that is negative or too long shifts everything out, as in NumPy.
template <integer_lanes V>
VKX_INLINE V shift_left(const V& x, const like<V>& count) {
  return select((count & ~longest_shift<V>) == 0, x << (count & longest_shift<V>), 0);
}

/// Likewise, which leaves -1 of a negative number.
template <integer_lanes V>
VKX_INLINE V shift_right(const V& x, const like<V>& count) {
  return select((count & ~longest_shift<V>) == 0, x >> (count & longest_shift<V>),
                x >> longest_shift<V> >> 1);
}

}  // namespace vkx::detail::math
