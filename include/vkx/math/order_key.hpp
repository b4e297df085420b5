// Numbers as unsigned words that compare in the same way.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vkx/math/bits.hpp"

namespace vkx::detail::math {

template <class T>
using key_t = std::conditional_t<sizeof(T) == 8, std::uint64_t, std::uint32_t>;

template <class T>
inline constexpr key_t<T> key_of_zero = std::is_signed_v<T> ? key_t<T>{1} << (8 * sizeof(T) - 1) : 0;

/// Both zeros have one key, and every NaN has the highest.
template <lanes V>
VKX_INLINE auto order_key(const V& x) {
  using T = element_t<V>;
  using Key = rebind_t<key_t<T>, V>;
  const Key bits = reinterpret<key_t<T>>(x);
  if constexpr (real_lanes<V>) {
    return select(isnan(x), ~Key(0), select(signbit(x), Key(0) - bits, bits ^ key_of_zero<T>));
  } else {
    return bits ^ key_of_zero<T>;
  }
}

template <class T, integer_lanes Key>
VKX_INLINE rebind_t<T, Key> from_order_key(const Key& key) {
  if constexpr (std::floating_point<T>) {
    return reinterpret<T>(select(signbit(reinterpret<T>(key)), key ^ key_of_zero<T>, Key(0) - key));
  } else {
    return reinterpret<T>(key ^ key_of_zero<T>);
  }
}

}  // namespace vkx::detail::math
