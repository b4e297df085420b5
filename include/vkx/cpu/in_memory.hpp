// Lanes in plain arrays, for the CPU loops that are not elementwise kernels.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "vkx/lanes/simd.hpp"
#include "vkx/math/element.hpp"

namespace vkx::detail {

/// In each field, lanes that lie `Distance` apart change places.
template <std::size_t Distance, class Group>
VKX_INLINE Group exchanged(const Group& group) {
  return for_fields(group, []<class Lanes>(const Lanes& x)
                               VKX_INLINE_LAMBDA { return Lanes::family::template exchanged<Distance>(x); });
}

/// Reads and writes whole lanes of `T`, a type that needs no widening.
template <class T, class Family>
struct in_memory {
  using V = lanes_of<T, Family>;

  VKX_INLINE static V load(const void* first, std::int64_t index = 0) {
    const std::byte* const at = static_cast<const std::byte*>(first) + index * std::int64_t{sizeof(T)};
    if constexpr (paired_element<T>) {
      const auto parts = Family::template load_pair<typename V::part>(at);
      return {parts[0], parts[1]};
    } else {
      return Family::template load<V, T>(at);
    }
  }

  /// For a value with many uses. Tuned for some processors, g++ would load it again for each.
  VKX_INLINE static V load_once(const void* first, std::int64_t index) {
    const V x = load(first, index);
    if constexpr (paired_element<T>) {
      const auto& [first_part, second_part] = x;
      return {Family::held(first_part), Family::held(second_part)};
    } else {
      return Family::held(x);
    }
  }

  /// Each lane reads `Count` elements in a row.
  template <std::size_t Count>
  VKX_INLINE static std::array<V, Count> load_records(const std::byte* first) {
    return from_parts(Family::template load_records<part, part_count * Count>(first));
  }

  /// Each lane reads 16 bytes of elements. The lanes' rows lie `pitch` bytes apart.
  VKX_INLINE static auto load_columns(const std::byte* first, std::int64_t pitch) {
    return from_parts(Family::template load_columns<part>(first, pitch));
  }

  /// The same value in every lane.
  VKX_INLINE static V repeat(const T& value) {
    if constexpr (complex_element<T>) {
      return {value.real(), value.imag()};
    } else if constexpr (paired_element<T>) {
      return {value.low, value.high};
    } else {
      return value;
    }
  }

  VKX_INLINE static void store(void* first, std::int64_t index, const V& x) {
    std::byte* const at = static_cast<std::byte*>(first) + index * std::int64_t{sizeof(T)};
    if constexpr (paired_element<T>) {
      const auto& [first_part, second_part] = x;
      Family::store_pair(at, first_part, second_part, false);
    } else {
      Family::template store<T>(at, x, false);
    }
  }

  // The same two where the array may end after `available` elements.
  VKX_INLINE static V load_some(const T* from, std::int64_t available) {
    if (available >= Family::width) return load(from);
    std::array<T, Family::width> padded{};
    std::copy_n(from, available, padded.data());
    return load(padded.data());
  }

  VKX_INLINE static void store_some(T* to, std::int64_t available, const V& x) {
    if (available >= Family::width) return store(to, 0, x);
    std::array<T, Family::width> padded;
    store(padded.data(), 0, x);
    std::copy_n(padded.data(), available, to);
  }

 private:
  using part = lanes_of<std::conditional_t<std::same_as<T, position>, std::uint32_t, real_t<T>>, Family>;
  static constexpr std::size_t part_count = paired_element<T> ? 2 : 1;

  template <std::size_t Count>
  VKX_INLINE static std::array<V, Count / part_count> from_parts(const std::array<part, Count>& given) {
    if constexpr (paired_element<T>) {
      std::array<V, Count / 2> fields;
      VKX_UNROLL
      for (std::size_t i = 0; i < fields.size(); ++i) fields[i] = {given[2 * i], given[2 * i + 1]};
      return fields;
    } else {
      return given;
    }
  }
};

}  // namespace vkx::detail
