// The commands of one batch, as plain data. The driver sees them only when the batch is submitted, so a
// submission that fails loses nothing, and can be tried again.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <variant>

#include "vkx/vulkan/descriptors.hpp"
#include "vkx/vulkan/stopwatch.hpp"

namespace vkx::detail::vulkan {

/// What a barrier orders.
enum class barrier : std::uint8_t {
  between_commands,  ///< vkx's commands before its later ones.
  before_host,       ///< vkx's writes before the host's reads; a fence alone is not enough.
  whole_queue,       ///< Everything before everything, the application's commands included.
};

struct copy_command {
  vk::Buffer from;
  vk::Buffer to;
  vk::BufferCopy region;
};

struct fill_command {
  vk::DescriptorBufferInfo range;
  std::uint32_t word;
};

struct dispatch_command {
  const char* name;
  const descriptor_layout* layout;
  vk::Pipeline pipeline;
  std::int64_t groups;
  std::array<std::uint32_t, pushed_words> pushed = {};
};

struct command {
  std::variant<barrier, copy_command, fill_command, dispatch_command> what;
  std::optional<profile::run> profiled = {};
};

/// Writes commands into a command buffer.
class command_encoder {
 public:
  command_encoder(const context& gpu, vk::CommandBuffer target, std::uint64_t batch)
      : calls_(gpu.calls), target_(target), batch_(batch), most_groups_(gpu.can.passes.max_groups) {}

  const vk::DescriptorBufferInfo* ranges = nullptr;  ///< What the next dispatch binds.

  void operator()(barrier kind) const {
    using stage = vk::PipelineStageFlagBits;
    using flag = vk::AccessFlagBits;
    vk::PipelineStageFlags before = stage::eComputeShader | stage::eTransfer;
    vk::PipelineStageFlags after = before;
    vk::MemoryBarrier order;
    order.srcAccessMask = flag::eShaderWrite | flag::eTransferWrite;
    order.dstAccessMask = order.srcAccessMask | flag::eShaderRead | flag::eTransferRead;
    if (kind == barrier::before_host) {
      after = stage::eHost;
      order.dstAccessMask = flag::eHostRead;
    } else if (kind == barrier::whole_queue) {
      before = stage::eAllCommands;
      after = stage::eAllCommands | stage::eHost;
      order.srcAccessMask = flag::eMemoryWrite;
      order.dstAccessMask = flag::eMemoryRead | flag::eMemoryWrite;
    }
    target_.pipelineBarrier(before, after, {}, 1, &order, 0, nullptr, 0, nullptr, calls_);
  }

  void operator()(const copy_command& copy) const {
    target_.copyBuffer(copy.from, copy.to, 1, &copy.region, calls_);
  }

  void operator()(const fill_command& fill) const {
    target_.fillBuffer(fill.range.buffer, fill.range.offset, fill.range.range, fill.word, calls_);
  }

  void operator()(const dispatch_command& work) {
    constexpr auto compute = vk::PipelineBindPoint::eCompute;
    const vk::PipelineLayout layout = work.layout->pipeline_layout();
    const vk::DescriptorSet set = work.layout->describe(batch_, dispatches_++, ranges);
    const std::int64_t height = divide_up(work.groups, most_groups_);
    const bool has_labels = calls_.vkCmdBeginDebugUtilsLabelEXT != nullptr;
    vk::DebugUtilsLabelEXT label;
    label.pLabelName = work.name;

    if (has_labels) target_.beginDebugUtilsLabelEXT(&label, calls_);
    target_.bindPipeline(compute, work.pipeline, calls_);
    target_.bindDescriptorSets(compute, layout, 0, 1, &set, 0, nullptr, calls_);
    target_.pushConstants(layout, descriptor_layout::compute, 0, sizeof work.pushed, work.pushed.data(),
                          calls_);
    target_.dispatch(static_cast<std::uint32_t>(divide_up(work.groups, height)),
                     static_cast<std::uint32_t>(height), 1, calls_);
    if (has_labels) target_.endDebugUtilsLabelEXT(calls_);
  }

 private:
  const dispatcher& calls_;
  vk::CommandBuffer target_;
  std::uint64_t batch_;
  std::int64_t most_groups_;
  std::size_t dispatches_ = 0;
};

class command_list {
 public:
  bool empty() const { return entries_.empty(); }
  bool has_work() const {
    for (const entry& each : entries_) {
      if (!std::holds_alternative<barrier>(each.what)) return true;
    }
    return false;
  }
  bool is_full() const { return size_ >= batch_commands; }

  /// A dispatch binds `ranges`.
  VKX_OUTLINE void add(const command& next, array_ref<const vk::DescriptorBufferInfo> ranges = {}) {
    const std::size_t first_range = ranges_.size();
    ranges_.append(ranges.data(), ranges.size());
    entries_.push_back({next, first_range});
    const auto* const kind = std::get_if<barrier>(&next.what);
    if (kind == nullptr || *kind != barrier::between_commands) ++size_;
  }

  void clear() {
    entries_.clear();
    ranges_.clear();
    size_ = 0;
  }

  /// Commands that are timed run one at a time.
  void encode(const context& gpu, vk::CommandBuffer target, std::uint64_t batch, stopwatch* timer) const {
    vk::CommandBufferBeginInfo once;
    once.flags = vk::CommandBufferUsageFlagBits::eOneTimeSubmit;
    check(target.begin(&once, gpu.calls), "vkBeginCommandBuffer");
    command_encoder encoder(gpu, target, batch);
    if (timer != nullptr) timer->begin(target);
    for (const entry& each : entries_) {
      const bool is_timed = timer != nullptr && each.profiled && timer->has_room();
      if (is_timed) {
        encoder(barrier::between_commands);
        timer->mark(target, &*each.profiled);
      }
      encoder.ranges = ranges_.data() + each.first_range;
      std::visit(encoder, each.what);
      if (is_timed) timer->mark(target);
    }
    encoder(barrier::before_host);
    check(static_cast<vk::Result>(gpu.calls.vkEndCommandBuffer(static_cast<VkCommandBuffer>(target))),
          "vkEndCommandBuffer");
  }

 private:
  struct entry : command {
    std::size_t first_range;
  };

  small_vector<entry> entries_;
  small_vector<vk::DescriptorBufferInfo> ranges_;
  std::size_t size_ = 0;  // without the barriers that the other commands bring along
};

}  // namespace vkx::detail::vulkan
