// Lets submitted work finish before the process exits: a driver's threads crash if it is unloaded under them.
#pragma once

#include <functional>
#include <mutex>
#include <utility>
#include <vector>

namespace vkx::detail::vulkan {

/// The thread that calls `exit` runs its thread-local destructors before all static ones, which makes this
/// the one safe moment to wait.
class exit_guard {
 public:
  /// `wait` must not throw.
  static void add(std::function<void()> wait) {
    const std::lock_guard lock(shared().guard);
    shared().waits.push_back(std::move(wait));
  }

  /// Returns false if it is too late for that: the caller is a destructor, and must wait by itself.
  static bool guard_this_thread() {
    if (has_thread_ended) return false;
    static thread_local const exit_guard own;
    return true;
  }

  ~exit_guard() {
    has_thread_ended = true;
    std::unique_lock lock(shared().guard);
    const std::vector<std::function<void()>> waits = shared().waits;
    lock.unlock();
    for (const auto& wait : waits) wait();
  }

 private:
  struct registry {
    std::mutex guard;
    std::vector<std::function<void()>> waits;
  };

  static registry& shared() {
    static auto* const kept = new registry;
    return *kept;
  }

  static inline thread_local bool has_thread_ended = false;
};

/// The main thread may exit without ever having used the device that other threads keep busy.
inline const bool is_main_thread_guarded = exit_guard::guard_this_thread();

}  // namespace vkx::detail::vulkan
