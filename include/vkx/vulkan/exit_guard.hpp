// Lets submitted work finish before the process exits: a driver's threads crash if it is unloaded under them.
#pragma once

#include <memory>
#include <mutex>
#include <utility>

#include "vkx/core/small_vector.hpp"

namespace vkx::detail::vulkan {

/// The thread that calls `exit` runs its thread-local destructors before all static ones, which makes this
/// the one safe moment to wait.
class exit_guard {
 public:
  /// What has work to wait for.
  class worker {
   public:
    virtual void wait_for_submitted() noexcept = 0;

   protected:
    ~worker() = default;
  };

  VKX_COLD static void add(std::weak_ptr<worker> watched) {
    const std::lock_guard lock(shared().guard);
    shared().workers.push_back(std::move(watched));
  }

  /// Returns false if it is too late for that: the caller is a destructor, and must wait by itself.
  static bool guard_this_thread() {
    if (has_thread_ended) return false;
    static thread_local const exit_guard own;
    return true;
  }

  VKX_COLD ~exit_guard() {
    has_thread_ended = true;
    std::unique_lock lock(shared().guard);
    const small_vector<std::weak_ptr<worker>> workers = shared().workers;
    lock.unlock();
    for (const std::weak_ptr<worker>& each : workers) {
      if (const auto alive = each.lock()) alive->wait_for_submitted();
    }
  }

 private:
  struct registry {
    std::mutex guard;
    small_vector<std::weak_ptr<worker>> workers;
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
