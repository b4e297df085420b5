// Asking memory early for what a loop will need. One core's own prefetcher can leave a sixth of its
// bandwidth unused, and more while the core is busy with arithmetic.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vkx/cpu/scratch.hpp"
#include "vkx/lanes/isa.hpp"

namespace vkx::detail {

inline constexpr std::int64_t read_ahead_bytes = 2048;
/// A smaller operand is at hand, and what lies beyond it may be unmapped, which is slow to prefetch.
inline constexpr std::int64_t least_prefetched_elements = 1 << 18;

inline namespace VKX_ISA {

/// Prefetches `Bytes` bytes, from `distance` beyond `base`.
template <std::size_t Bytes>
VKX_INLINE void prefetch_lines(const void* base, std::int64_t distance) {
  VKX_UNROLL
  for (std::size_t at = 0; at < Bytes; at += cache_line)
    prefetch(base, distance + static_cast<std::int64_t>(at));
}

/// Calls `use` with each number below `count`, for a loop that reads elements `step` bytes apart.
/// One prefetch serves a group, so it reaches ahead only where a group fits a cache line.
template <class Use>
VKX_INLINE void in_groups_reading_ahead(const void* first, std::int64_t step, std::int64_t bytes_ahead,
                                        std::int64_t count, const Use& use) {
  constexpr std::int64_t group = 4;
  const std::int64_t distance = step > 0 && step * group <= std::int64_t{cache_line} ? 2 * bytes_ahead : 0;
  std::int64_t done = 0;
  for (; done + group <= count; done += group) {
    prefetch(first, done * step + distance);
    VKX_UNROLL
    for (std::int64_t i = 0; i < group; ++i) use(done + i);
  }
  for (; done < count; ++done) use(done);
}

}  // namespace VKX_ISA
}  // namespace vkx::detail
