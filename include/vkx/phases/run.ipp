// Launches a program of phases.
#pragma once

#include <optional>

#include "vkx/phases/gpu.hpp"
#include "vkx/phases/run.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

struct phase_launch {
  const phase_program& code;
  phase_sizes sizes;
  std::size_t outputs;  ///< The launch may have one more, which is room for the arrays.

  static const phase_launch& of(const launch& work) {
    return *static_cast<const phase_launch*>(work.parameters);
  }
  phase_task task(const launch& work) const { return {sizes, work.inputs, work.outputs.first(outputs)}; }

  static void on_cpu(const launch& work) { of(work).code.on_cpu(of(work).task(work)); }

  static bool on_gpu(shader_runner& gpu, const launch& work) {
    const phase_launch& own = of(work);
    const phase_task task = own.task(work);
    const gpu_phases phases(gpu, own.code, task);
    return work.outputs.size() == own.outputs ? phases.run_in_shared_memory()
                                              : phases.run_one_by_one(*work.outputs[own.outputs]);
  }
};

VKX_DEFINITION void run_phases(backend& executor, const phase_program& code, const phase_task& task) {
  const view& first = *task.inputs[0];
  small_vector<const view*> outputs;
  outputs.append(task.outputs.data(), task.outputs.size());
  std::optional<view> arrays;
  if (!executor.is_cpu() && !suits_shared_memory(code, task.sizes, first.element_bytes())) {
    arrays = allocate_view(
        executor, checked_domain(code.name, {task.count(), code.elements(task.sizes, 1)}, first.device),
        first.type);
    outputs.push_back(&*arrays);
  }
  const routine method{code.name, phase_launch::on_cpu, phase_launch::on_gpu};
  const phase_launch parameters{code, task.sizes, task.outputs.size()};
  execute_disjoint(executor, {.space = *task.outputs[0],
                              .outputs = outputs,
                              .inputs = task.inputs,
                              .method = &method,
                              .parameters = &parameters});
}

}  // namespace vkx::detail
