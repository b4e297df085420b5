// Sharing a range of work among OpenMP's threads.
#pragma once

#include <cstdint>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "vkx/core/config.hpp"

namespace vkx::detail {

/// Below this many elements, waking a second thread costs more than it saves (see docs/performance.md).
inline constexpr std::int64_t parallel_elements = std::int64_t{1} << 15;

/// Not a template: g++ compiles each parallel region that it has seen, whether or not the program uses it.
VKX_OUTLINE void run_in_parallel(std::int64_t count, const void* work,
                                 void (*call)(const void*, std::int64_t, std::int64_t)) {
#ifdef _OPENMP
  if (omp_in_parallel() == 0) {
    std::exception_ptr failure;
#pragma omp parallel
    try {
      const std::int64_t threads = omp_get_num_threads();
      const std::int64_t thread = omp_get_thread_num();
      call(work, count * thread / threads, count * (thread + 1) / threads);
    } catch (...) {
#pragma omp critical(vkx_failure)
      failure = std::current_exception();
    }
    if (failure) std::rethrow_exception(failure);
    return;
  }
#endif
  call(work, 0, count);
}

/// Calls `work(first, last)` on one contiguous part of [0, count) for each thread.
template <class Work>
void share_among_threads(std::int64_t count, bool is_worthwhile, const Work& work) {
  const auto call = [](const void* own, std::int64_t first, std::int64_t end) {
    (*static_cast<const Work*>(own))(first, end);
  };
  if (is_worthwhile && count > 1) return run_in_parallel(count, &work, call);
  call(&work, 0, count);
}

}  // namespace vkx::detail
