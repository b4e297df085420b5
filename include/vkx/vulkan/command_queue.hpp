// Records commands into batches, with the barriers that they need, and submits them without waiting.
#pragma once

#include <array>
#include <cstdint>
#include <limits>
#include <span>

#include "vkx/vulkan/context.hpp"
#include "vkx/vulkan/hazards.hpp"

namespace vkx::detail::vulkan {

/// Batches are numbered from 1. The caller holds the device's lock.
class command_queue {
 public:
  /// A host that is this many batches ahead waits, which bounds queued work and retired memory.
  static constexpr std::size_t ring_size = 4;
  static constexpr int batch_commands = 64;

  explicit command_queue(const context& gpu) : gpu_(gpu) {
    const auto pool_info = vk::CommandPoolCreateInfo()
                               .setFlags(vk::CommandPoolCreateFlagBits::eResetCommandBuffer)
                               .setQueueFamilyIndex(gpu.family);
    check(gpu.device.createCommandPool(&pool_info, nullptr, &pool_, gpu.calls), "vkCreateCommandPool");
    const auto one_buffer = vk::CommandBufferAllocateInfo().setCommandPool(pool_).setCommandBufferCount(1);
    const vk::FenceCreateInfo fence_info;
    for (batch& each : ring_) {
      check(gpu.device.allocateCommandBuffers(&one_buffer, &each.commands, gpu.calls),
            "vkAllocateCommandBuffers");
      check(gpu.device.createFence(&fence_info, nullptr, &each.done, gpu.calls), "vkCreateFence");
    }
  }

  /// The batch that the next command joins, made ready for it.
  std::uint64_t open_batch() {
    if (state_ == state::ended) submit();  // an earlier attempt failed
    if (state_ == state::recording) return next_;
    if (next_ > ring_size) wait_for(next_ - ring_size);
    const auto once = vk::CommandBufferBeginInfo().setFlags(vk::CommandBufferUsageFlagBits::eOneTimeSubmit);
    check(gpu_.device.resetFences(1, &at(next_).done, gpu_.calls), "vkResetFences");
    check(at(next_).commands.begin(&once, gpu_.calls), "vkBeginCommandBuffer");
    state_ = state::recording;
    commands_ = 0;
    bytes_ = 0;
    return next_;
  }

  /// Calls `write(command buffer)` to record one command that moves about `bytes` bytes.
  template <class Write>
  void record(std::span<const touch> touches, std::uint64_t bytes, const Write& write) {
    if (hazards_.admit(touches, open_batch())) barrier({}, {});
    write(at(next_).commands);
    // Small commands share a submission; large ones should start while the host goes on.
    bytes_ += bytes;
    if (++commands_ == batch_commands || bytes_ >= std::uint64_t{4} << 20) submit();
  }

  std::uint64_t known_finished() const { return finished_; }

  /// The latest batch that has finished. Asks the driver, but does not wait.
  std::uint64_t finished() {
    while (finished_ + 1 < next_ && has_finished(finished_ + 1, 0)) ++finished_;
    return finished_;
  }

  void wait_for(std::uint64_t number) {
    if (number == next_) submit();
    while (finished_ < number) {
      if (has_finished(finished_ + 1, std::numeric_limits<std::uint64_t>::max())) ++finished_;
    }
  }

  void wait_for_submitted() { wait_for(next_ - 1); }
  void wait_for_all() { wait_for(state_ == state::idle ? next_ - 1 : next_); }

 private:
  enum class state : std::uint8_t { idle, recording, ended };

  struct batch {
    vk::CommandBuffer commands;
    vk::Fence done;
  };

  batch& at(std::uint64_t number) { return ring_[number % ring_size]; }

  bool has_finished(std::uint64_t number, std::uint64_t timeout) {
    const vk::Result result = gpu_.device.waitForFences(1, &at(number).done, VK_TRUE, timeout, gpu_.calls);
    check(result, "vkWaitForFences");
    return result == vk::Result::eSuccess;
  }

  /// Orders everything so far before all later commands, and before a further stage if one is given.
  void barrier(vk::PipelineStageFlags further_stage, vk::AccessFlags further_access) {
    using flag = vk::AccessFlagBits;
    const auto stages = vk::PipelineStageFlagBits::eComputeShader | vk::PipelineStageFlagBits::eTransfer;
    const auto writes = flag::eShaderWrite | flag::eTransferWrite;
    const auto order = vk::MemoryBarrier().setSrcAccessMask(writes).setDstAccessMask(
        writes | flag::eShaderRead | flag::eTransferRead | further_access);
    at(next_).commands.pipelineBarrier(stages, stages | further_stage, {}, 1, &order, 0, nullptr, 0, nullptr,
                                       gpu_.calls);
  }

  void submit() {
    if (state_ == state::recording) {
      barrier(vk::PipelineStageFlagBits::eHost,
              vk::AccessFlagBits::eHostRead);  // a fence alone is not enough
      hazards_.note_barrier();
      state_ = state::ended;
      check(static_cast<vk::Result>(
                gpu_.calls.vkEndCommandBuffer(static_cast<VkCommandBuffer>(at(next_).commands))),
            "vkEndCommandBuffer");
    }
    const auto info = vk::SubmitInfo().setCommandBufferCount(1).setPCommandBuffers(&at(next_).commands);
    check(gpu_.queue.submit(1, &info, at(next_).done, gpu_.calls), "vkQueueSubmit");
    state_ = state::idle;
    ++next_;
  }

  const context& gpu_;
  vk::CommandPool pool_;
  std::array<batch, ring_size> ring_;
  hazard_tracker hazards_;
  state state_ = state::idle;
  std::uint64_t next_ = 1;
  std::uint64_t finished_ = 0;
  int commands_ = 0;
  std::uint64_t bytes_ = 0;
};

}  // namespace vkx::detail::vulkan
