// Turns one piece of a pass into bindings and a dispatch.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "vkx/codegen/dispatch_plan.hpp"
#include "vkx/core/bad_index.hpp"
#include "vkx/vulkan/device_memory.hpp"
#include "vkx/vulkan/shader.hpp"

namespace vkx::detail::vulkan {

/// The caller holds the device's lock. The vectors are members so that a warm dispatch allocates nothing.
class dispatch_recorder {
 public:
  dispatch_recorder(const context& gpu, command_queue& queue, device_memory& memory)
      : gpu_(gpu),
        queue_(queue),
        memory_(memory),
        nothing_spilled_(memory.take(memory_role::tensors, spill_bytes)) {}

  /// Set once a shader may have written a `bad_index_report` there. Whoever reads it takes it away.
  std::optional<lease> bad_index;

  /// Works out the next dispatch, and returns its specialization constants.
  const small_vector<std::uint32_t>& prepare(const shader_plan& plan, const pass& work,
                                             const pass_limits& limits) {
    next_.prepare(plan, work, limits);
    has_argument_table_ = plan.has_argument_table();
    // Arithmetic counts as if four ops took as long as moving a byte.
    nanoseconds_ =
        gpu_.can.nanoseconds_to_move(std::max(work.bytes(), work.elements() * (4 + limits.ops) / 4));
    if (profile* const notes = profile::active())
      profiled_ = notes->run_of(gpu_.can.name,
                                describe(plan.steps, plan.frame != nullptr ? plan.frame->name : nullptr),
                                work.bytes());
    return next_.constants;
  }

  const small_vector<std::uint32_t>& prepare(const shader_job& job, const job_pass& work,
                                             const pass_limits& /*limits*/) {
    next_.prepare(work);
    has_argument_table_ = false;
    nanoseconds_ = gpu_.can.nanoseconds_to_move(work.bytes());
    if (profile* const notes = profile::active())
      profiled_ = notes->run_of(gpu_.can.name, join({facts(job.operands[0].items->type).name, " ", job.name}),
                                work.bytes());
    return next_.constants;
  }

  /// Records the dispatch that was prepared last.
  VKX_OUTLINE void record(const shader& code, vk::Pipeline pipeline) {
    const auto spilled = array_ref(next_.arguments).from(pushed_words).bytes();
    std::optional<lease> spill;
    if (!spilled.empty() || has_argument_table_) {
      const allocation& place =
          spill
              .emplace(
                  memory_.take(memory_role::staging, std::max<std::uint64_t>(spill_bytes, spilled.size())))
              .place;
      place.block->write(place.offset, spilled);
    }
    bind_all(spill ? *spill : nothing_spilled_);
    std::optional<lease> bundle;
    if (!next_.bundled.empty())
      bind_bundle(
          bundle.emplace(memory_.take(memory_role::tensors, static_cast<std::uint64_t>(next_.bundle_bytes))));
    if (has_argument_table_) bind(*spill, {0, static_cast<std::int64_t>(spill->place.bytes) - 1}, false);
    dispatch_command work{code.name.c_str(), &code.layout, pipeline, next_.groups};
    std::copy_n(next_.arguments.begin(), work.pushed.size(), work.pushed.begin());
    queue_.record({work, profiled_}, touches_, nanoseconds_, ranges_);
  }

 private:
  static constexpr std::int64_t spill_bytes = std::int64_t{4} * spilled_words;

  VKX_OUTLINE void bind(lease& memory, offset_range window, bool writes) {
    ranges_.push_back(memory.range(window));
    touches_.push_back({&memory.used, writes});
  }

  void bind_all(lease& spill) {
    ranges_.clear();
    touches_.clear();
    bind(spill, {0, spill_bytes - 1}, false);
    for (const bound_buffer& each : next_.buffers) {
      if (each.memory == nullptr && !bad_index)
        memory_.fill(bad_index.emplace(memory_.take(memory_role::tensors, sizeof(bad_index_report))), 0);
      bind(each.memory == nullptr ? *bad_index : lease_of(*each.memory), each.window, each.is_written);
    }
  }

  VKX_COLD void bind_bundle(lease& together) {
    std::int64_t filled = 0;
    for (const bound_buffer& each : next_.bundled) {
      lease& from = lease_of(*each.memory);
      memory_.copy(together, static_cast<std::uint64_t>(filled), from,
                   static_cast<std::uint64_t>(each.window.first), from.range(each.window).range);
      filled += each.window.length();
    }
    bind(together, {0, next_.bundle_bytes - 1}, false);
  }

  const context& gpu_;
  command_queue& queue_;
  device_memory& memory_;
  lease nothing_spilled_;  // a descriptor must be valid even if the shader does not read it
  dispatch_plan next_;
  bool has_argument_table_ = false;
  std::int64_t nanoseconds_ = 0;
  std::optional<profile::run> profiled_;
  small_vector<vk::DescriptorBufferInfo> ranges_;
  small_vector<touch> touches_;
};

}  // namespace vkx::detail::vulkan
