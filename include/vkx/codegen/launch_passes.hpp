// From a launch to the passes that carry it out on a device with given limits.
#pragma once

#include <algorithm>
#include <array>
#include <optional>

#include "vkx/codegen/dispatch_plan.hpp"
#include "vkx/codegen/limits.hpp"
#include "vkx/codegen/pass_runner.hpp"

namespace vkx::detail {

inline pass elementwise_pass(walk plan, const shader_features& device) {
  pass whole{std::move(plan)};
  const int across = whole.row_quads() > tile_quads ? transposed_axis(whole.plan) : -1;
  whole.is_tiled = across >= 0 && whole.rows() >= tile_rows;
  if (whole.is_tiled) whole.plan.swap_axes(across, whole.plan.rank() - 2);
  // Then only the words at the ends of a row need atomics.
  const walk::operand& output = whole.plan.operands[0];
  whole.is_skewed = !device.stores(output.elements->element_bytes()) && !whole.is_tiled &&
                    whole.row_length() >= 8 && output.strides[whole.plan.rank() - 1] == 1 &&
                    access_to(whole, 0) != access::aligned;
  return whole;
}

/// For more outputs than can be bound: a few at a time, into temporaries, as the inputs must not change yet.
VKX_COLD bool run_output_groups(backend& executor, const launch& work, std::size_t group) {
  const std::size_t count = work.outputs.size();
  small_vector<view> discarded;
  small_vector<view> results;
  for (const view* output : work.outputs) {
    discarded.push_back(discarded_output(*output, output->type));
    results.push_back(output->memory ? allocate_view(executor, *output, output->type) : discarded.back());
  }
  for (std::size_t first = 0; first < count; first += group) {
    small_vector<const view*> outputs(count);
    for (std::size_t i = 0; i < count; ++i)
      outputs[i] = i >= first && i < first + group ? &results[i] : &discarded[i];
    launch part = work;
    part.outputs = outputs;
    const bool is_wanted =
        std::any_of(outputs.begin(), outputs.end(), [](const view* v) { return v->memory; });
    if (is_wanted && !executor.run(part)) return false;
  }
  for (std::size_t i = 0; i < count; ++i) {
    if (!results[i].memory) continue;
    executor.run(
        {work.space, nullptr, work.outputs.from(i).first(1), std::array<const view*, 1>{&results[i]}});
  }
  return true;
}

/// Calls `run_pass(shader_plan&, const pass&, const pass_limits&)`, which returns false if the device cannot
/// run that shader, and leaves any further launches to `executor`. The user's lambdas run here, so hold no
/// lock.
template <class RunPass>
bool run_in_passes(backend& executor, launch_list steps, const shader_features& device,
                   const pass_limits& device_limits, const RunPass& run_pass) {
  shader_plan shader(steps, device);
  const pass_limits limits = device_limits.for_shader(shader);
  const pass_runner runner(executor, shader, limits, run_pass);
  const launch& work = *steps[0];
  if (steps.size() > 1) return work.fold->in_passes(runner);
  if (shader.frame != nullptr) {
    if (!shader.gathers.empty() || limits.bundles(shader)) return false;
    const std::optional<pass> whole = shader.frame->whole_pass(*shader.frame, shader);
    return whole && limits.binds_whole_axes(*whole) && runner.run(*whole);
  }
  if (!limits.binds_tables(shader)) return false;
  const int room = limits.operand_bindings(shader);
  if (limits.bundles(shader) && std::ssize(shader.outputs) >= room)
    return run_output_groups(executor, work, static_cast<std::size_t>(room - 1));
  if (work.fold != nullptr) return work.fold->in_passes(runner);
  return runner.run(elementwise_pass(plan_walk(work.space.extents, shader.outputs, shader.inputs), device));
}

}  // namespace vkx::detail
