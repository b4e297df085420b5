// Runs the passes of a reduction's first shader, and leaves the later ones to the back end.
#pragma once

#include <array>
#include <optional>

#include "vkx/codegen/fold_launch.hpp"
#include "vkx/codegen/fold_passes.hpp"
#include "vkx/codegen/pass_runner.hpp"
#include "vkx/codegen/row_pass.hpp"

namespace vkx::detail {

VKX_DEFINITION bool fold_in_passes(const pass_runner& runner) {
  const shader_plan& shader = runner.shader;
  if (shader.steps.size() > 1) {
    const std::optional<pass> rows = row_pass(shader, runner.limits);
    return rows && runner.run(*rows);
  }
  const launch& work = shader.last_step();
  const axis_fold fold(plan_walk(work.space.extents, shader.outputs, shader.inputs), shader.device);
  const view target = fold.target();
  const view results = fold.is_last() ? target : allocate_view(runner.executor, target, target.type);
  for (const pass& each : fold.passes(results)) {
    if (!runner.run(each)) return false;
  }
  return fold.is_last() || runner.executor.run({.space = results,
                                                .outputs = std::array{&target},
                                                .inputs = std::array{&results},
                                                .method = work.method,
                                                .fold = work.fold});
}

}  // namespace vkx::detail
