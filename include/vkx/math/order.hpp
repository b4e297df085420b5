// Minimum, maximum and sign, which pass NaN on.
#pragma once

#include <concepts>

#include "vkx/math/bits.hpp"

namespace vkx::detail::math {

template <lanes V>
VKX_INLINE V minimum(const V& a, const like<V>& b) {
  if constexpr (real_lanes<V>) {
    return select(isnan(a), a, lesser(a, b));
  } else {
    return lesser(a, b);
  }
}

template <lanes V>
VKX_INLINE V maximum(const V& a, const like<V>& b) {
  if constexpr (real_lanes<V>) {
    return select(isnan(a), a, greater(a, b));
  } else {
    return greater(a, b);
  }
}

/// Both zeros give +0, as in NumPy.
template <real_lanes V>
VKX_INLINE V sign(const V& x) {
  return select(x > 0, 1, select(x < 0, -1, abs(x)));
}

template <integer_lanes V>
VKX_INLINE V sign(const V& x) {
  if constexpr (std::signed_integral<element_t<V>>) {
    return greater(lesser(x, 1), -1);
  } else {
    return lesser(x, 1);
  }
}

/// The most negative value wraps to itself.
template <integer_lanes V>
VKX_INLINE V abs(const V& x) {
  if constexpr (std::signed_integral<element_t<V>>) {
    return greater(x, -x);
  } else {
    return x;
  }
}

}  // namespace vkx::detail::math
