// Checks destinations, and goes through temporaries where they overlap what is read.
#pragma once

#include <array>
#include <cstddef>

#include "vkx/core/overlap.hpp"
#include "vkx/cpu/one_call.hpp"
#include "vkx/cpu/operand_blocks.hpp"
#include "vkx/runtime/execute.hpp"
#include "vkx/runtime/fallback.hpp"
#include "vkx/runtime/kept_launch.hpp"

namespace vkx::detail {

VKX_DEFINITION void execute_disjoint(backend& executor, const launch& work) {
  if (work.space.size == 0 || executor.run(work)) return;
#ifndef VKX_NO_VULKAN
  fall_back_to_cpu(executor, work);
#endif
}

VKX_DEFINITION view evaluate_launch(backend& executor, launch work, dtype type) {
  view result = allocate_view(executor, work.space, type);
  const std::array<const view*, 1> outputs{&result};
  work.outputs = outputs;
  execute_disjoint(executor, work);
  return result;
}

VKX_DEFINITION view evaluate_view(backend& executor, const view& source) {
  return evaluate_launch(executor, {source, nullptr, {}, std::array{&source}}, source.type);
}

VKX_DEFINITION view without_gathers(backend& executor, const view& source) {
  return source.gathers ? broadcast_view(evaluate_view(executor, without_repeats(source)), source) : source;
}

VKX_COLD void execute_through_temporaries(backend& executor, const launch& work) {
  const view_list temporaries(
      work.outputs, [&](const view& output) { return allocate_view(executor, output, output.type); });
  launch redirected = work;
  redirected.outputs = temporaries;
  execute_disjoint(executor, redirected);
  for (std::size_t i = 0; i < work.outputs.size(); ++i)
    copy_disjoint(executor, *work.outputs[i], temporaries[i]);
}

VKX_DEFINITION void execute(backend& executor, const launch& work) {
  if (work.space.size == 0) return;
  for (const view* output : work.outputs) {
    const offset_range written = addresses_reached(*output);
    for (const view* input : work.inputs) {
      if (input == output && work.code != nullptr) continue;
      if (!input->gathers && !(input->memory && addresses_reached(*input).meets(written))) continue;
      if (reads_in_place(*input, *output)) {
        if (work.code == nullptr) return;  // a copy onto itself
      } else if (reads_from(*input, *output)) {
        return execute_through_temporaries(executor, work);
      }
    }
  }
  // The CPU refuses a bad index at once, so it must find it before any output has changed.
  for (const view* input : work.inputs) {
    if (input->gathers && executor.is_cpu()) input->gathers->on_cpu->check(*input);
  }
  execute_disjoint(executor, work);
}

VKX_DEFINITION void check_assignment(array_ref<const view* const> targets,
                                     array_ref<const domain* const> sources) {
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const view& target = *targets[i];
    if (target.extents != targets[0]->extents) {
      fail<shape_error>("tie", "the destinations' shapes ", targets[0]->extents, " and ", target.extents,
                        " differ");
    }
    require_same_device("tie", targets[0]->device, target.device);
    if (sources[i] != nullptr) {
      if (!broadcasts_to(sources[i]->extents, target.extents)) {
        fail<shape_error>("assign", "shape ", sources[i]->extents,
                          " does not broadcast to the destination's ", target.extents);
      }
      require_same_device("assign", target.device, sources[i]->device);
    }
    if (target.memory->read_only)
      fail<value_error>(
          "assign",
          "the destination is read-only: it borrows a const pointer, or is a sparse tensor's indices");
    if (target.size == 0) continue;
    if (overlaps_itself(target)) {
      fail<value_error>("assign", "the destination overlaps itself (shape ", target.extents, ", strides ",
                        target.strides, "); clone() it first");
    }
    for (std::size_t earlier = 0; earlier < i; ++earlier) {
      if (overlap(*targets[earlier], target))
        fail<value_error>("tie", "destinations ", earlier, " and ", i, " overlap");
    }
  }
}

VKX_DEFINITION void execute_assignment(const launch& work, array_ref<const domain* const> sources) {
  bool is_one_shape = true;
  for (const domain* source : sources)
    is_one_shape = is_one_shape && source != nullptr && source->extents == work.space.extents;
  if (is_one_shape && ran_in_one_call(work)) return;
  check_assignment(work.outputs, sources);
  execute(backend_of(work.space.device), work);
}

}  // namespace vkx::detail
