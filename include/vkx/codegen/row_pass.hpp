// Several reductions along the same rows, and a kernel that uses them, as one pass. A team of invocations
// takes a row through all the steps, so only the first one has to fetch it from memory.
#pragma once

#include <algorithm>
#include <optional>

#include "vkx/codegen/fold_passes.hpp"
#include "vkx/codegen/limits.hpp"
#include "vkx/core/fusion.hpp"

namespace vkx::detail {

/// Whether each reduction folds the innermost axis, and no other.
inline bool folds_rows(const shader_plan& shader, const walk& plan) {
  const int folds = shader.row_values() + (shader.last_step().fold != nullptr ? 1 : 0);
  for (int k = 0; k < folds; ++k) {
    for (int axis = 0; axis < plan.rank(); ++axis) {
      if ((plan.operands[k].strides[axis] == 0) != (axis == plan.rank() - 1)) return false;
    }
  }
  return true;
}

/// Nothing if the steps have to run one by one.
VKX_OUTLINE std::optional<pass> row_pass(const shader_plan& shader, const pass_limits& limits) {
  if (!shader.gathers.empty() || limits.bundles(shader) || limits.ops > most_fused_ops) return {};
  pass whole{plan_walk(shader.last_step().space.extents, shader.outputs, shader.inputs)};
  if (!folds_rows(shader, whole.plan) || whole.row_quads() > fold_steps * usual_workgroup) return {};
  whole.whole_axes = 1U << (whole.plan.rank() - 1);
  if (!limits.binds_whole_axes(whole)) return {};
  // On a GPU, few quads each keep the rows that are under way within its caches.
  const std::int64_t most_each = shader.device.wanted_invocations > 1 ? 4 : 16;
  whole.team = team_for(whole.row_quads(), quads_each(whole.plan, shader.device, 1, most_each),
                        std::min<std::int64_t>(shader.device.max_workgroup, 512));
  return whole;
}

}  // namespace vkx::detail
