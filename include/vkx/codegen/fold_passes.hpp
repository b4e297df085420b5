// A reduction on a GPU: passes that each shorten one axis, until nothing is left to fold.
#pragma once

#include <array>
#include <cstdint>
#include <vector>

#include "vkx/codegen/pass.hpp"

namespace vkx::detail {

/// What one invocation folds. It bounds the loop, and makes each pass's scratch that many times smaller.
inline constexpr std::int64_t fold_steps = 64;

/// Operand `i` of a walk as a view, with other extents.
inline view operand_view(const walk& plan, std::size_t i, const shape& extents) {
  const walk::operand& operand = plan.operands[i];
  const view& whole = *operand.elements;
  return {checked_domain("reduce", extents, whole.device), whole.type, whole.memory, operand.strides,
          operand.offset};
}

/// Calls `run_pass` with each pass of the first shader, and leaves the later ones to `executor`.
/// Partial result `p` folds the elements p, p + partials, ..., so neighbouring invocations read neighbours.
template <class RunPass>
bool run_fold(backend& executor, const shader_plan& shader, const RunPass& run_pass) {
  const walk whole = plan_walk(shader.work.space.extents, shader.outputs, shader.inputs);
  const auto is_folded = [&](int axis) { return whole.operands[0].strides[axis] == 0; };
  int axis = -1;
  std::int64_t folded = 1;
  for (int other = 0; other < whole.rank(); ++other) {
    if (!is_folded(other)) continue;
    folded *= whole.extents[other];
    if (axis < 0 || whole.extents[other] > whole.extents[axis]) axis = other;
  }
  if (axis < 0) return run_pass(pass{whole});

  const std::int64_t length = whole.extents[axis];
  const std::int64_t partials =
      length <= fold_steps ? 1 : (length + 4 * fold_steps - 1) / (4 * fold_steps) * 4;
  const bool is_last = partials == 1 && folded == length;
  shape extents = whole.extents;
  extents[axis] = partials;
  std::vector<view> views;
  for (std::size_t i = 0; i < whole.operands.size(); ++i) views.push_back(operand_view(whole, i, extents));
  view target = views[0];
  if (!is_last) views[0] = allocate_view(executor, target, target.type);

  std::vector<const view*> pointers(views.size());
  for (std::size_t i = 0; i < views.size(); ++i) pointers[i] = &views[i];
  const auto fold_from = [&](std::int64_t first, std::int64_t count, std::int64_t steps) {
    shape part = extents;
    part[axis] = count;
    pass piece{plan_walk(part, pointers, {}), steps, {0}, first > 0};
    for (std::size_t i = 1; i < views.size(); ++i) {
      piece.plan.operands[i].offset += first * views[i].strides[axis];
      piece.step_strides.push_back(partials * views[i].strides[axis]);
    }
    return run_pass(piece);
  };
  if (!fold_from(0, partials, length / partials)) return false;
  if (length % partials != 0) fold_from(length - length % partials, length % partials, 1);
  if (is_last) return true;
  const std::array<const view*, 2> ends{&target, views.data()};
  return executor.run(
      {views[0], nullptr, std::span(ends).first(1), std::span(ends).last(1), {}, {}, shader.work.fold});
}

}  // namespace vkx::detail
