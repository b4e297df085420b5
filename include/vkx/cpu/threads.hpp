// Sharing a range of work among OpenMP's threads.
#pragma once

#include <cstdint>

#include "vkx/core/definitions.hpp"

namespace vkx::detail {

/// Below this many elements, waking a second thread costs more than it saves (see docs/performance.md).
inline constexpr std::int64_t parallel_elements = std::int64_t{1} << 15;

/// Each thread has one contiguous part of [0, count), so that it meets the same memory at every call. If
/// there are `pieces` enough, a thread that has finished takes over some from those that have not.
/// Not a template: g++ compiles each parallel region that it has seen, whether or not the program uses it.
void run_in_parallel(std::int64_t count, std::int64_t pieces, const void* work,
                     void (*call)(const void*, std::int64_t, std::int64_t));

/// Calls `work(first, end)` on contiguous parts of [0, count): one for each thread, or about `pieces` in all.
template <class Work>
void share_among_threads(std::int64_t count, bool is_worthwhile, const Work& work, std::int64_t pieces = 1) {
  const auto call = [](const void* own, std::int64_t first, std::int64_t end) {
    (*static_cast<const Work*>(own))(first, end);
  };
  if (is_worthwhile && count > 1) return run_in_parallel(count, pieces, &work, call);
  call(&work, 0, count);
}

/// The same for work on that many elements in all.
template <class Work>
void share_elements(std::int64_t count, std::int64_t elements, const Work& work) {
  constexpr std::int64_t piece_elements = 65536;  // enough to hide the cost of starting one
  share_among_threads(count, elements >= parallel_elements, work, elements / piece_elements);
}

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/cpu/threads.ipp")
