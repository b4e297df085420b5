// One run of a shader over a walk, and its division into pieces that fit a device's limits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <vector>

#include "vkx/codegen/shader_plan.hpp"
#include "vkx/core/walk.hpp"

namespace vkx::detail {

struct pass {
  walk plan;
  /// A reduction's invocations each fold `steps` elements, `step_strides[operand]` apart.
  std::int64_t steps = 1;
  std::vector<std::int64_t> step_strides = {};
  bool accumulates = false;  ///< Whether the output already holds a partial result.

  std::int64_t row_length() const { return plan.extents[plan.rank() - 1]; }
  std::int64_t row_quads() const { return (row_length() + 3) / 4; }
  std::int64_t invocations() const { return plan.size() / row_length() * row_quads(); }
  std::int64_t step_stride(std::size_t operand) const {
    return step_strides.empty() ? 0 : step_strides[operand];
  }

  /// The bytes of an operand's storage that a descriptor must cover. For positions: their own range.
  offset_range window(std::size_t i) const {
    const walk::operand& operand = plan.operands[i];
    offset_range reached = offsets_reached(operand.offset, plan.extents, operand.strides);
    (step_stride(i) < 0 ? reached.first : reached.last) += step_stride(i) * (steps - 1);
    return operand.elements->memory ? binding_window(reached, operand.elements->element_bytes()) : reached;
  }
};

struct pass_limits {
  int max_buffers;
  std::int64_t max_binding_bytes;
  std::int64_t max_invocations = std::int64_t{1} << 28;  ///< Keeps a dispatch short of any watchdog.
  bool has_subgroup_shuffle = false;                     ///< In compute shaders.

  /// How many storage bindings a shader has.
  int bindings(const shader_plan& shader) const { return std::min(shader.buffers(), max_buffers); }

  /// Where there are too many buffers, those from this one on are copied into one, the bundle.
  int first_bundled(const walk& plan) const {
    const auto buffers =
        std::count_if(plan.operands.begin(), plan.operands.end(),
                      [](const walk::operand& each) { return each.elements->memory != nullptr; });
    return buffers > max_buffers ? max_buffers - 1 : max_buffers;
  }

  bool binds(const pass& work) const {
    const int bundled_from = first_bundled(work.plan);
    std::int64_t bundle_bytes = 0;
    int buffer = 0;
    for (std::size_t i = 0; i < work.plan.operands.size(); ++i) {
      const std::int64_t bytes = work.window(i).length();
      if (work.plan.operands[i].elements->memory && buffer++ >= bundled_from) bundle_bytes += bytes;
      if (std::max(bytes, bundle_bytes) > max_binding_bytes) return false;
    }
    return true;
  }
};

/// The axis along which some operand spreads furthest; the rank stands for the folded steps.
inline int widest_axis(const pass& work) {
  int widest = 0;
  std::int64_t most = -1;
  for (std::size_t i = 0; i < work.plan.operands.size(); ++i) {
    const walk::operand& operand = work.plan.operands[i];
    for (int axis = 0; axis <= work.plan.rank(); ++axis) {
      const std::int64_t spread = axis < work.plan.rank()
                                      ? operand.strides[axis] * (work.plan.extents[axis] - 1)
                                      : work.step_stride(i) * (work.steps - 1);
      const std::int64_t bytes = std::abs(spread) * operand.elements->element_bytes();
      if (bytes > most) widest = axis;
      most = std::max(most, bytes);
    }
  }
  return widest;
}

/// Halves the pass until each piece fits, and calls `use` on the pieces.
template <class Use>
void for_each_piece(const pass& work, const pass_limits& limits, const Use& use) {
  const bool binds = limits.binds(work);
  if (binds && work.invocations() <= limits.max_invocations) return use(work);

  const shape& extents = work.plan.extents;
  const int axis = binds
                       ? static_cast<int>(std::max_element(extents.begin(), extents.end()) - extents.begin())
                       : widest_axis(work);
  pass first = work;
  pass second = work;
  if (axis == work.plan.rank()) {
    first.steps /= 2;
    second.steps -= first.steps;
    second.accumulates = true;
    for (std::size_t i = 0; i < work.plan.operands.size(); ++i) {
      second.plan.operands[i].offset += first.steps * work.step_stride(i);
    }
  } else {
    const std::int64_t half =
        extents[axis] < 8 ? extents[axis] / 2 : extents[axis] / 8 * 4;  // keep quads aligned
    first.plan.narrow(axis, 0, half);
    second.plan.narrow(axis, half, extents[axis] - half);
  }
  for_each_piece(first, limits, use);
  for_each_piece(second, limits, use);
}

}  // namespace vkx::detail
