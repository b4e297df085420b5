// Turns one piece of a pass into arguments, descriptors and a dispatch.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>
#include <optional>
#include <span>
#include <vector>

#include "vkx/codegen/pass.hpp"
#include "vkx/vulkan/device_memory.hpp"

#include "vkx/vulkan/shader_cache.hpp"

namespace vkx::detail::vulkan {

/// The multiplier with which a shader divides any 31-bit number by `divisor`.
constexpr std::int64_t divider(std::int64_t divisor) {
  const std::int64_t power = std::int64_t{1} << std::bit_width(static_cast<std::uint64_t>(divisor - 1));
  return ((power - divisor) << 32) / divisor + 1;
}

inline access access_to(const pass& work, std::size_t i) {
  const walk::operand& operand = work.plan.operands[i];
  const int last = work.plan.rank() - 1;
  if (operand.strides[last] == 0) return access::repeated;
  std::int64_t starts = operand.offset | work.step_stride(i);
  for (int axis = 0; axis < last; ++axis) starts |= operand.strides[axis];
  return operand.strides[last] == 1 && starts % 4 == 0 ? access::aligned : access::strided;
}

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
    layout_ = plan.layout();
    const int words = layout_.outer_axis(work.plan.rank() - 1);
    if (words > pushed_words + spilled_words) {
      fail<device_error>("eval",
                         "the expression has too many operands for one shader; evaluate a part of it first");
    }
    arguments_.assign(static_cast<std::size_t>(std::max(words, pushed_words)), 0);
    std::copy(plan.scalar_words.begin(), plan.scalar_words.end(),
              arguments_.begin() + argument_layout::first_scalar);
    set_geometry(work);
    const vk::Pipeline pipeline = code.pipeline(constants_);

    std::optional<scratch> spill;
    std::optional<scratch> bundle;
    ranges_.clear();
    touches_.clear();
    if (words > pushed_words) {
      spill.emplace(memory_, memory_role::staging, spill_bytes);
      bind(spill->memory, {0, spill_bytes - 1}, false);
    } else {
      bind(nothing_spilled_, {0, spill_bytes - 1}, false);
    }
    bind_operands(work, plan.outputs.size(), bundle);
    if (spill) {
      std::memcpy(spill->memory.place.mapped(), &arguments_[pushed_words],
                  4 * (arguments_.size() - pushed_words));
    }

    dispatch(code.layout, pipeline, (work.invocations() + workgroup_size - 1) / workgroup_size,
             static_cast<std::uint64_t>(16 * work.invocations() * work.steps) * ranges_.size());
  }

  void record(shader& code, const shader_job& job) {
    arguments_.assign(job.arguments.begin(), job.arguments.end());
    arguments_.resize(pushed_words);
    constants_ = {job.variant};
    ranges_.clear();
    touches_.clear();
    bind(nothing_spilled_, {0, spill_bytes - 1}, false);
    for (const shader_job::buffer& each : job.buffers)
      bind(lease_of(*each.memory), each.window, each.is_written);
    dispatch(code.layout, code.pipeline(constants_), job.groups,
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
                             arguments_.data(), gpu_.calls);
      commands.dispatch(static_cast<std::uint32_t>((groups + height - 1) / height),
                        static_cast<std::uint32_t>(height), 1, gpu_.calls);
    });
  }

  struct scratch {
    scratch(device_memory& source, memory_role role, std::int64_t bytes)
        : memory(source.take(role, static_cast<std::uint64_t>(bytes))) {}
    lease memory;
  };

  void set(int place, std::int64_t value) {
    arguments_[static_cast<std::size_t>(place)] = static_cast<std::uint32_t>(value);
  }

  void set_geometry(const pass& work) {
    const int outer_axes = work.plan.rank() - 1;
    set(argument_layout::invocations, work.invocations());
    set(argument_layout::row_length, work.row_length());
    set(argument_layout::row_divider, divider(work.row_quads()));
    set(argument_layout::fold_steps, work.accumulates ? -work.steps : work.steps);
    for (int nth = 0; nth < outer_axes; ++nth) {
      set(layout_.outer_axis(nth), work.plan.extents[outer_axes - 1 - nth]);
      set(layout_.outer_axis(nth) + 1, divider(work.plan.extents[outer_axes - 1 - nth]));
    }
    constants_ = {static_cast<std::uint32_t>(outer_axes), work.row_length() % 4 != 0 ? 1U : 0U};
    for (int k = 0; k < layout_.operands; ++k) {
      const auto i = static_cast<std::size_t>(k);
      const shape& strides = work.plan.operands[i].strides;
      constants_.push_back(static_cast<std::uint32_t>(access_to(work, i)));
      set(layout_.row_stride(k), strides[outer_axes]);
      if (layout_.folds) set(layout_.fold_stride(k), work.step_stride(i));
      for (int nth = 0; nth < outer_axes; ++nth)
        set(layout_.outer_axis(nth) + 2 + k, strides[outer_axes - 1 - nth]);
    }
  }

  void bind(lease& memory, offset_range window, bool writes) {
    ranges_.push_back(vk::DescriptorBufferInfo()
                          .setBuffer(memory.place.buffer())
                          .setOffset(memory.place.offset + static_cast<std::uint64_t>(window.first))
                          .setRange(static_cast<std::uint64_t>(window.length())));
    touches_.push_back({&memory.used, writes});
  }

  /// Offsets in the shader count from the start of each operand's window.
  void bind_operands(const pass& work, std::size_t outputs, std::optional<scratch>& bundle) {
    const int first_bundled = limits.first_bundled(work.plan);
    std::vector<std::size_t> bundled;
    std::int64_t bundle_bytes = 0;
    int buffers = 0;
    int positions = 0;
    for (std::size_t i = 0; i < work.plan.operands.size(); ++i) {
      const walk::operand& operand = work.plan.operands[i];
      const offset_range window = work.window(i);
      std::int64_t origin = window.first;
      if (!operand.elements->memory) {
        set(layout_.position_base(positions), origin);
        set(layout_.position_base(positions++) + 1, origin >> 32);
      } else if (buffers++ < first_bundled) {
        bind(lease_of(*operand.elements->memory), window, i < outputs);
        origin /= operand.elements->element_bytes();
      } else {
        bundled.push_back(i);
        origin = (origin - bundle_bytes) / operand.elements->element_bytes();
        bundle_bytes += window.length();
      }
      set(layout_.offset(static_cast<int>(i)), operand.offset - origin);
    }
    if (bundled.empty()) return;

    lease& together = bundle.emplace(memory_, memory_role::tensors, bundle_bytes).memory;
    std::uint64_t filled = 0;
    for (const std::size_t i : bundled) {
      const offset_range window = work.window(i);
      const auto bytes = static_cast<std::uint64_t>(window.length());
      memory_.copy(together, filled, lease_of(*work.plan.operands[i].elements->memory),
                   static_cast<std::uint64_t>(window.first), bytes);
      filled += bytes;
    }
    bind(together, {0, bundle_bytes - 1}, false);
  }

  const context& gpu_;
  command_queue& queue_;
  device_memory& memory_;
  lease nothing_spilled_;  // a descriptor must be valid even if the shader does not read it
  argument_layout layout_{};
  std::vector<std::uint32_t> arguments_;
  std::vector<std::uint32_t> constants_;
  std::vector<vk::DescriptorBufferInfo> ranges_;
  std::vector<touch> touches_;
};

}  // namespace vkx::detail::vulkan
