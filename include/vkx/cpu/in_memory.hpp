// Lanes in plain arrays, for the CPU loops that are not elementwise kernels.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vkx/lanes/simd.hpp"
#include "vkx/math/element.hpp"

namespace vkx::detail {

/// Reads and writes whole lanes of `T`, a type that needs no widening.
template <class T, class Family>
struct in_memory {
  using V = lanes_of<T, Family>;

  VKX_INLINE static V load(const void* first, std::int64_t index = 0) {
    const std::byte* const at = static_cast<const std::byte*>(first) + index * std::int64_t{sizeof(T)};
    if constexpr (complex_element<T>) {
      const auto parts = Family::template load_pair<typename V::part>(at);
      return {parts[0], parts[1]};
    } else {
      return Family::template load<V, T>(at);
    }
  }

  /// The same value in every lane.
  VKX_INLINE static V repeat(const T& value) {
    if constexpr (complex_element<T>) {
      return {value.real(), value.imag()};
    } else {
      return value;
    }
  }

  VKX_INLINE static void store(void* first, std::int64_t index, const V& x) {
    std::byte* const at = static_cast<std::byte*>(first) + index * std::int64_t{sizeof(T)};
    if constexpr (complex_element<T>) {
      Family::store_pair(at, x.re, x.im, false);
    } else {
      Family::template store<T>(at, x, false);
    }
  }
};

}  // namespace vkx::detail
