// Tells a child of `fork` from its parent. The child has none of the parent's threads, neither OpenMP's nor a
// driver's, and would wait for them for ever.
#pragma once

#include <atomic>

#if defined(__unix__) || defined(__APPLE__)
#include <pthread.h>
#endif

namespace vkx::detail {

/// Something that belongs to the process in which it was made.
class process_bound {
 public:
  process_bound() {
#if defined(__unix__) || defined(__APPLE__)
    [[maybe_unused]] static const int is_counting = pthread_atfork(nullptr, nullptr, [] { ++forks; });
#endif
  }

  bool is_inherited() const { return forks_before_ != forks; }

 private:
  static inline std::atomic<unsigned> forks = 0;

  unsigned forks_before_ = forks;
};

}  // namespace vkx::detail
