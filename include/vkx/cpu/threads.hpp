// Sharing a range of work among OpenMP's threads.
#pragma once

#include <cstdint>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

namespace vkx::detail {

/// Below this many elements, waking a second thread costs more than it saves (see docs/performance.md).
inline constexpr std::int64_t parallel_elements = std::int64_t{1} << 15;

/// Calls `work(first, last)` on one contiguous part of [0, count) for each thread.
template <class Work>
void share_among_threads(std::int64_t count, [[maybe_unused]] bool is_worthwhile, const Work& work) {
#ifdef _OPENMP
  if (is_worthwhile && count > 1 && omp_in_parallel() == 0) {
    std::exception_ptr failure;
#pragma omp parallel
    try {
      const std::int64_t threads = omp_get_num_threads();
      const std::int64_t thread = omp_get_thread_num();
      work(count * thread / threads, count * (thread + 1) / threads);
    } catch (...) {
#pragma omp critical(vkx_failure)
      failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  work(std::int64_t{0}, count);
}

}  // namespace vkx::detail
