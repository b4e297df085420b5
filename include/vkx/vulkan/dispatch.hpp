// Turns one piece of a pass into descriptors and a dispatch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "vkx/codegen/dispatch_plan.hpp"
#include "vkx/vulkan/device_memory.hpp"
#include "vkx/vulkan/shader_cache.hpp"

namespace vkx::detail::vulkan {

/// The caller holds the device's lock. The vectors are members so that a warm dispatch allocates nothing.
class dispatch_recorder {
 public:
  dispatch_recorder(const context& gpu, command_queue& queue, device_memory& memory)
      : limits{gpu.can.max_buffers, static_cast<std::int64_t>(gpu.can.max_binding_bytes)},
        gpu_(gpu),
        queue_(queue),
        memory_(memory),
        nothing_spilled_(memory.take(memory_role::tensors, spill_bytes)) {}

  const pass_limits limits;

  void record(shader& code, const shader_plan& plan, const pass& work) {
    next_.prepare(plan, work, limits);
    const vk::Pipeline pipeline = code.pipeline(next_.constants);

    std::optional<scratch> spill;
    std::optional<scratch> bundle;
    ranges_.clear();
    touches_.clear();
    if (next_.arguments.size() > pushed_words) {
      spill.emplace(memory_, memory_role::staging, spill_bytes);
      std::memcpy(spill->memory.place.mapped(), &next_.arguments[pushed_words],
                  4 * (next_.arguments.size() - pushed_words));
    }
    bind(spill ? spill->memory : nothing_spilled_, {0, spill_bytes - 1}, false);
    bind_each(next_.buffers);
    if (!next_.bundled.empty())
      bind_bundle(bundle.emplace(memory_, memory_role::tensors, next_.bundle_bytes).memory);
    dispatch(code.layout, pipeline, next_.groups, static_cast<std::uint64_t>(next_.bytes_moved));
  }

  void record(shader& code, const shader_job& job) {
    next_.arguments.assign(job.arguments.begin(), job.arguments.end());
    next_.arguments.resize(pushed_words);
    next_.constants = {job.variant};
    ranges_.clear();
    touches_.clear();
    bind(nothing_spilled_, {0, spill_bytes - 1}, false);
    bind_each(job.buffers);
    dispatch(code.layout, code.pipeline(next_.constants), job.groups,
             static_cast<std::uint64_t>(job.buffers[0].window.length()));
  }

 private:
  static constexpr std::int64_t spill_bytes = std::int64_t{4} * spilled_words;

  void dispatch(descriptor_layout& layout, vk::Pipeline pipeline, std::int64_t groups,
                std::uint64_t bytes_moved) {
    const vk::DescriptorSet set = layout.describe(queue_.open_batch(), ranges_);
    queue_.record(touches_, bytes_moved, [&](vk::CommandBuffer commands) {
      constexpr std::int64_t most_groups = 65535;  // along one axis, on every device
      constexpr auto compute = vk::PipelineBindPoint::eCompute;
      const std::int64_t height = (groups + most_groups - 1) / most_groups;
      commands.bindPipeline(compute, pipeline, gpu_.calls);
      commands.bindDescriptorSets(compute, layout.pipeline_layout, 0, 1, &set, 0, nullptr, gpu_.calls);
      commands.pushConstants(layout.pipeline_layout, descriptor_layout::compute, 0, 4 * pushed_words,
                             next_.arguments.data(), gpu_.calls);
      commands.dispatch(static_cast<std::uint32_t>((groups + height - 1) / height),
                        static_cast<std::uint32_t>(height), 1, gpu_.calls);
    });
  }

  struct scratch {
    scratch(device_memory& source, memory_role role, std::int64_t bytes)
        : memory(source.take(role, static_cast<std::uint64_t>(bytes))) {}
    lease memory;
  };

  void bind(lease& memory, offset_range window, bool writes) {
    ranges_.push_back(vk::DescriptorBufferInfo()
                          .setBuffer(memory.place.buffer())
                          .setOffset(memory.place.offset + static_cast<std::uint64_t>(window.first))
                          .setRange(static_cast<std::uint64_t>(window.length())));
    touches_.push_back({&memory.used, writes});
  }

  void bind_each(std::span<const shader_job::buffer> buffers) {
    for (const shader_job::buffer& each : buffers) bind(lease_of(*each.memory), each.window, each.is_written);
  }

  void bind_bundle(lease& together) {
    std::uint64_t filled = 0;
    for (const shader_job::buffer& each : next_.bundled) {
      const auto bytes = static_cast<std::uint64_t>(each.window.length());
      memory_.copy(together, filled, lease_of(*each.memory), static_cast<std::uint64_t>(each.window.first),
                   bytes);
      filled += bytes;
    }
    bind(together, {0, next_.bundle_bytes - 1}, false);
  }

  const context& gpu_;
  command_queue& queue_;
  device_memory& memory_;
  lease nothing_spilled_;  // a descriptor must be valid even if the shader does not read it
  dispatch_plan next_;
  std::vector<vk::DescriptorBufferInfo> ranges_;
  std::vector<touch> touches_;
};

}  // namespace vkx::detail::vulkan
