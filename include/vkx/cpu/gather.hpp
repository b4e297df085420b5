// The inner loops of `take`: checking indices, and copying the elements that they name.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <limits>
#include <type_traits>

#include "vkx/core/bad_index.hpp"
#include "vkx/core/view.hpp"
#include "vkx/cpu/copy_block.hpp"

namespace vkx::detail {

/// Calls `use` with a pointer to a look-up's indices.
template <class Use>
void with_indices(const gather_term& path, const Use& use) {
  const void* const first = path.indices.memory->host;
  switch (path.indices.type) {
    case dtype::int8: return use(static_cast<const std::int8_t*>(first));
    case dtype::uint8: return use(static_cast<const std::uint8_t*>(first));
    case dtype::int16: return use(static_cast<const std::int16_t*>(first));
    case dtype::uint16: return use(static_cast<const std::uint16_t*>(first));
    case dtype::int32: return use(static_cast<const std::int32_t*>(first));
    case dtype::uint32: return use(static_cast<const std::uint32_t*>(first));
    case dtype::int64: return use(static_cast<const std::int64_t*>(first));
    default: return use(static_cast<const std::uint64_t*>(first));
  }
}

/// The place that an index names on an axis of that extent. Refuses a bad one.
template <class Index>
VKX_INLINE std::int64_t checked_place(Index index, std::int64_t extent) {
  const auto place = static_cast<std::int64_t>(+index);
  if (static_cast<std::uint64_t>(place) < static_cast<std::uint64_t>(extent)) [[likely]]
    return place;
  if (std::is_unsigned_v<Index> || place >= 0 || place < -extent) refuse_index(index, extent);
  return place + extent;
}

/// Refuses the first bad one of `count` indices that lie `step` apart.
template <class Index>
void check_run(const Index* indices, std::int64_t step, std::int64_t count, std::int64_t extent) {
  constexpr std::int64_t group = 128;  // with a fixed count and no branch, compilers use vectors even at -O2
  const auto last = static_cast<Index>(
      std::min<std::uint64_t>(static_cast<std::uint64_t>(extent) - 1, std::numeric_limits<Index>::max()));
  std::int64_t done = 0;
  for (; step == 1 && extent > 0 && done + group <= count; done += group) {
    Index bad = 0;
    for (std::int64_t i = 0; i < group; ++i) {
      Index index = indices[done + i];
      if constexpr (std::is_signed_v<Index>) index = index < 0 ? static_cast<Index>(~index) : index;
      bad = static_cast<Index>(bad | (index > last ? 1 : 0));
    }
    if (bad != 0) break;
  }
  for (; done < count; ++done) checked_place(indices[done * step], extent);
}

/// Runs of memory, each some steps from `first`, as dense indices say.
template <class Index>
struct indexed_runs {
  const std::byte* first;
  const Index* indices;
  std::int64_t extent;
  std::int64_t step;
  std::int64_t lead;  ///< The indices go on for at least so many after those that are copied.

  VKX_INLINE const std::byte* operator[](std::int64_t i) const {
    return first + checked_place(indices[i], extent) * step;
  }
  /// Unchecked, as a wrong address only wastes the hint.
  VKX_INLINE void read_ahead(std::int64_t i, std::int64_t within) const {
    prefetch(beyond(first, within), static_cast<std::int64_t>(static_cast<std::uint64_t>(indices[i + lead]) *
                                                              static_cast<std::uint64_t>(step)));
  }
};

/// The same with offsets that need no check.
struct offset_runs {
  const std::byte* first;
  const std::int64_t* offsets;
  std::int64_t step;

  VKX_INLINE const std::byte* operator[](std::int64_t i) const { return first + offsets[i] * step; }
  VKX_INLINE void read_ahead(std::int64_t /*i*/, std::int64_t /*within*/) const {}
};

/// A run of up to twice `Move` bytes takes two moves of that size, which may overlap.
/// With so few instructions to a run, the processor waits for many at once.
template <std::size_t Move, class Runs>
VKX_FLAT_OUTLINE void copy_short_runs(std::byte* to, std::int64_t pitch, Runs given, std::int64_t count,
                                      std::int64_t bytes) {
  const Runs from = given;  // or each store might change it
  const std::int64_t second = bytes - std::int64_t{Move};
  for (std::int64_t i = 0; i < count; ++i, to += pitch) {
    const std::byte* const run = from[i];
    from.read_ahead(i, 0);
    std::memcpy(to, run, Move);
    if (Move >= 32) from.read_ahead(i, bytes - 1);
    if (second != 0) std::memcpy(to + second, run + second, Move);
  }
}

/// Single elements, from a dense table to a dense row. The processor itself runs far enough ahead of so short
/// a loop.
template <std::size_t Bytes, class Index>
VKX_FLAT_OUTLINE void gather_elements(std::byte* to, const indexed_runs<Index>& given, std::int64_t count) {
  const indexed_runs<Index> from{given.first, given.indices, given.extent, Bytes, 0};
  VKX_UNROLL_BY(4)
  for (std::int64_t i = 0; i < count; ++i) std::memcpy(to + i * std::int64_t{Bytes}, from[i], Bytes);
}

/// Row `i` of `to` gets the `bytes` bytes at `from[i]`.
template <class Runs>
void copy_runs(block_layout to, const Runs& from, std::int64_t count, std::int64_t bytes) {
  const auto length = static_cast<std::size_t>(bytes);
  if (length <= 32) {
    return with_constant_size(static_cast<std::int64_t>(std::bit_floor(length)), [&](auto size) {
      copy_short_runs<size>(to.first, to.row_step, from, count, bytes);
    });
  }
  if (length <= 64) return copy_short_runs<32>(to.first, to.row_step, from, count, bytes);
  for (std::int64_t i = 0; i < count; ++i) {
    for (std::int64_t at = 0; at < std::min<std::int64_t>(bytes, 4 * cache_line); at += cache_line)
      from.read_ahead(i, at);
    std::memcpy(to.at(i, 0), from[i], length);
  }
}

}  // namespace vkx::detail
