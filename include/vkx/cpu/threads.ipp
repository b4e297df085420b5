// The one parallel region.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <exception>

#ifdef _OPENMP
#include <omp.h>
#endif

#include "vkx/core/forks.hpp"
#include "vkx/cpu/threads.hpp"

namespace vkx::detail {

VKX_DEFINITION void run_in_parallel(std::int64_t count, [[maybe_unused]] std::int64_t pieces,
                                    const void* work, void (*call)(const void*, std::int64_t, std::int64_t)) {
#ifdef _OPENMP
  static const process_bound team;
  if (omp_in_parallel() == 0 && !team.is_inherited()) {
    std::exception_ptr failure;
    std::array<std::atomic<std::uint16_t>, 256> taken{};
#pragma omp parallel
    try {
      const std::int64_t threads = omp_get_num_threads();
      const std::int64_t thread = omp_get_thread_num();
      const std::int64_t each = std::min<std::int64_t>(std::min(pieces, count) / threads, 64);
      if (each < 2 || threads > std::ssize(taken)) {
        call(work, count * thread / threads, count * (thread + 1) / threads);
      } else {
        for (std::int64_t turn = 0; turn < threads; ++turn) {
          const std::int64_t owner = (thread + turn) % threads;
          std::atomic<std::uint16_t>& cursor = taken.begin()[owner];
          if (cursor >= each)
            continue;  // a look is cheaper than a write to a line that all the threads share
          for (std::int64_t next = cursor++; next < each; next = cursor++) {
            const std::int64_t piece = owner * each + next;
            call(work, count * piece / (threads * each), count * (piece + 1) / (threads * each));
          }
        }
      }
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

}  // namespace vkx::detail
