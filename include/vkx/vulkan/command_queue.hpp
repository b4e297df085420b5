// Collects commands into batches, with the barriers that they need, and submits them without waiting.
#pragma once

#include <algorithm>
#include <array>
#include <condition_variable>
#include <cstdint>
#include <limits>
#include <mutex>
#include <optional>
#include <string>
#include <utility>

#include "vkx/core/box.hpp"
#include "vkx/vulkan/command_list.hpp"
#include "vkx/vulkan/hazards.hpp"

namespace vkx::detail::vulkan {

/// A function that takes the device's lock may wait for the device, and lets go of the lock meanwhile.
using device_lock = std::unique_lock<std::mutex>;

/// Values of timeline semaphores.
struct timeline_points {
  small_vector<vk::Semaphore> semaphores;
  small_vector<std::uint64_t> values;
};

/// Batches are numbered from 1. The caller holds the device's lock.
class command_queue {
 public:
  VKX_COLD explicit command_queue(const context& gpu) : gpu_(gpu) {
    vk::CommandPoolCreateInfo pool;
    pool.flags = vk::CommandPoolCreateFlagBits::eResetCommandBuffer;
    pool.queueFamilyIndex = gpu.family.index;
    pool_ = {gpu, "vkx batches", "vkCreateCommandPool",
             [&](auto* made) { return gpu.device.createCommandPool(&pool, nullptr, made, gpu.calls); }};
    vk::CommandBufferAllocateInfo one_buffer;
    one_buffer.commandPool = *pool_;
    one_buffer.commandBufferCount = 1;
    const vk::FenceCreateInfo fence;
    for (slot& each : ring_) {
      check(gpu.device.allocateCommandBuffers(&one_buffer, &each.commands, gpu.calls),
            "vkAllocateCommandBuffers");
      gpu.label(each.commands, "vkx batch");
      each.done = {gpu, "vkx batch done", "vkCreateFence",
                   [&](auto* made) { return gpu.device.createFence(&fence, nullptr, made, gpu.calls); }};
      if (profile::active() != nullptr && gpu.family.timestamp_bits > 0) each.timer = box(new stopwatch(gpu));
    }
  }

  /// Afterwards, and until the lock is let go, the open batch has room for one dispatch and for any copies.
  void make_room(device_lock& lock) {
    require_device();
    while (open_.is_full()) submit(lock);
  }

  /// Adds a command that takes about so long. It calls no Vulkan function.
  VKX_OUTLINE void record(const command& next, array_ref<const touch> touches, std::int64_t nanoseconds,
                          array_ref<const vk::DescriptorBufferInfo> ranges = {}) {
    if (hazards_.admit(touches, next_)) open_.add({barrier::between_commands});
    open_.add(next, ranges);
    open_nanoseconds_ += nanoseconds;
  }

  /// Orders the queue's earlier commands before its later ones, whoever submits them.
  void record_full_barrier() {
    open_.add({barrier::whole_queue});
    hazards_.note_barrier();
  }

  /// All later commands wait for that value. Returns the number of the batch that does so.
  std::uint64_t record_wait(device_lock& lock, vk::Semaphore semaphore, std::uint64_t value) {
    if (open_.has_work()) submit(lock);  // earlier commands need not wait
    record_full_barrier();
    waits_.semaphores.push_back(semaphore);
    waits_.values.push_back(value);
    return next_;
  }

  /// Submits what is open, and has the semaphore take that value once all work so far is done.
  void signal(device_lock& lock, vk::Semaphore semaphore, std::uint64_t value) {
    while (!has_free_slot()) wait_until(lock, finished_ + 1);
    record_full_barrier();
    submit_now({{semaphore}, {value}});
  }

  VKX_OUTLINE void submit(device_lock& lock) {
    const std::uint64_t number = next_;
    if (open_.empty()) return;
    if (!has_free_slot()) wait_until(lock, finished_ + 1);
    if (number == next_) submit_now({});  // or another thread has done it meanwhile
  }

  /// An idle device gets work as soon as that outweighs a submission. For a busy one, the batch grows until
  /// it would take as long as all that is queued.
  bool should_submit() {
    if (open_.is_full() || open_nanoseconds_ >= longest_batch) return true;
    if (open_nanoseconds_ < shortest_batch) return false;
    std::int64_t queued = 0;
    for (std::uint64_t number = finished() + 1; number < next_; ++number) queued += at(number).nanoseconds;
    return has_free_slot() && open_nanoseconds_ >= queued;
  }

  std::uint64_t known_finished() const { return finished_; }

  /// The latest batch that has finished. Asks the driver, but does not wait.
  VKX_OUTLINE std::uint64_t finished() {
    while (!is_watched_ && finished_ + 1 < next_ && note_progress(await_fence(oldest_fence(), 0))) {
    }
    return finished_;
  }

  void wait_for(device_lock& lock, std::uint64_t number) {
    if (number == next_) submit(lock);
    wait_until(lock, std::min(number, next_ - 1));
  }

  void wait_for_submitted(device_lock& lock) { wait_until(lock, next_ - 1); }
  void wait_for_all(device_lock& lock) { wait_for(lock, next_); }

  /// Before objects are destroyed. Even a lost device's batches count as running until they are waited for.
  void drain() noexcept {
    for (; finished_ + 1 < next_; ++finished_) static_cast<void>(await_fence(oldest_fence(), forever));
  }

 private:
  static constexpr std::uint64_t forever = std::numeric_limits<std::uint64_t>::max();
  static constexpr std::int64_t shortest_batch = 80'000;  // in nanoseconds
  static constexpr std::int64_t longest_batch = 20'000'000;

  struct slot {
    vk::CommandBuffer commands;
    owned<vk::Fence> done;
    std::int64_t nanoseconds = 0;
    box<stopwatch> timer;
  };

  bool has_free_slot() const { return next_ - finished_ <= batches_in_flight; }
  slot& at(std::uint64_t number) { return ring_[number % batches_in_flight]; }
  vk::Fence oldest_fence() { return *at(finished_ + 1).done; }

  void require_device() const {
    if (!why_lost_.empty()) {
      fail<device_error>("Vulkan", "the device '", gpu_.can.name, "' is lost, with its tensors (", why_lost_,
                         ")");
    }
  }

  /// Running out of memory leaves a queue as it was. After any other failure, nothing on it can be trusted.
  VKX_OUTLINE void check_queue(vk::Result result, const char* call) {
    try {
      check(result, call);
    } catch (const out_of_memory&) {
      throw;
    } catch (const device_error& cause) {
      why_lost_ = cause.what();
      require_device();
    }
  }

  vk::Result await_fence(vk::Fence fence, std::uint64_t nanoseconds) const {
    return gpu_.device.waitForFences(1, &fence, VK_TRUE, nanoseconds, gpu_.calls);
  }

  bool note_progress(vk::Result of_oldest_fence) {
    check_queue(of_oldest_fence, "vkWaitForFences");
    if (of_oldest_fence != vk::Result::eSuccess) return false;
    if (const slot& done = at(++finished_); done.timer) done.timer->report(anchor_);
    return true;
  }

  /// One thread watches the oldest fence and the others follow it, so no fence is reset under a waiter.
  VKX_COLD void wait_until(device_lock& lock, std::uint64_t number) {
    for (require_device(); finished_ < number; require_device()) {
      if (is_watched_) {
        progress_.wait(lock);
        continue;
      }
      const vk::Fence oldest = oldest_fence();
      is_watched_ = true;
      lock.unlock();
      const vk::Result result = await_fence(oldest, forever);
      lock.lock();
      is_watched_ = false;
      progress_.notify_all();
      note_progress(result);
    }
  }

  void submit_now(const timeline_points& signals) {
    slot& own = at(next_);
    open_.encode(gpu_, own.commands, next_, own.timer.get());
    check_queue(gpu_.device.resetFences(1, &*own.done, gpu_.calls), "vkResetFences");

    const small_vector<vk::PipelineStageFlags> stages(waits_.values.size(),
                                                      vk::PipelineStageFlagBits::eAllCommands);
    vk::TimelineSemaphoreSubmitInfo values;
    vk::SubmitInfo info;
    if (!waits_.values.empty() || !signals.values.empty()) info.pNext = &values;
    info.waitSemaphoreCount = values.waitSemaphoreValueCount = count_of(waits_.values);
    info.pWaitSemaphores = waits_.semaphores.data();
    info.pWaitDstStageMask = stages.data();
    values.pWaitSemaphoreValues = waits_.values.data();
    info.signalSemaphoreCount = values.signalSemaphoreValueCount = count_of(signals.values);
    info.pSignalSemaphores = signals.semaphores.data();
    values.pSignalSemaphoreValues = signals.values.data();
    info.commandBufferCount = 1;
    info.pCommandBuffers = &own.commands;
    std::unique_lock<std::mutex> shared_queue;
    if (gpu_.queue_guard != nullptr) shared_queue = std::unique_lock(*gpu_.queue_guard);
    check_queue(gpu_.queue.submit(1, &info, *own.done, gpu_.calls), "vkQueueSubmit");

    open_.clear();
    own.nanoseconds = std::exchange(open_nanoseconds_, 0);
    waits_ = {};
    ++next_;
  }

  const context& gpu_;
  owned<vk::CommandPool> pool_;
  std::array<slot, batches_in_flight> ring_;
  hazard_tracker hazards_;
  command_list open_;
  std::int64_t open_nanoseconds_ = 0;
  std::optional<clock_anchor> anchor_;
  timeline_points waits_;
  std::uint64_t next_ = 1;  // the open batch
  std::uint64_t finished_ = 0;
  bool is_watched_ = false;
  std::condition_variable progress_;
  std::string why_lost_;
};

}  // namespace vkx::detail::vulkan
