// Everything that vkx makes on a device, and the one way to use it: in steps, under one lock.
#pragma once

#include <atomic>
#include <concepts>
#include <cstdint>
#include <mutex>

#include "vkx/vulkan/dispatch.hpp"
#include "vkx/vulkan/exit_guard.hpp"
#include "vkx/vulkan/shader_cache.hpp"

namespace vkx::detail::vulkan {

class engine {
 public:
  VKX_COLD engine(const context& gpu, retired_memory& retired, std::atomic<std::int64_t>& compilations)
      : queue(gpu), memory(gpu, queue, retired), shaders(gpu, compilations), recorder(gpu, queue, memory) {}
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;

  VKX_COLD ~engine() {
    try {
      step([&](device_lock& lock) { queue.wait_for_all(lock); });
    } catch (const device_error&) {  // what cannot be submitted is dropped
      queue.drain();
    }
  }

  /// Calls `work(lock)`, which may record one dispatch and any copies, and must change no tensor if it
  /// throws. If memory runs out, it is called once more, after the pools have been freed.
  template <std::invocable<device_lock&> Work>
  void step(const Work& work) {
    run_step(&work, [](const void* own, device_lock& lock) { (*static_cast<const Work*>(own))(lock); });
  }

  void wait_for_submitted() noexcept {
    device_lock lock(guard_);
    try {
      queue.wait_for_submitted(lock);
    } catch (const device_error&) {  // a lost device has nothing running
    }
  }

  // Only for use in a step.
  command_queue queue;
  device_memory memory;
  shader_cache shaders;
  dispatch_recorder recorder;

 private:
  VKX_OUTLINE void run_step(const void* work, void (*call)(const void*, device_lock&)) {
    const bool is_guarded = exit_guard::guard_this_thread();
    device_lock lock(guard_);
    const auto attempt = [&](bool is_last) {
      memory.limit_retired(lock);
      queue.make_room(lock);
      memory.is_last_try = is_last;
      call(work, lock);
    };
    try {
      attempt(false);
    } catch (const out_of_memory&) {
      memory.reclaim(lock);
      attempt(true);
    }
    try {
      if (queue.should_submit()) queue.submit(lock);
      if (!is_guarded) queue.wait_for_submitted(lock);
    } catch (const out_of_memory&) {  // the work is recorded, so it has succeeded; a later step submits it
    }
  }

  std::mutex guard_;
};

}  // namespace vkx::detail::vulkan
