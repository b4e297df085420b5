// A device's limits, and the one way in which work is made to fit them: a pass is halved until it does.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "vkx/codegen/pass.hpp"

namespace vkx::detail {

struct pass_limits {
  int max_buffers;
  std::int64_t max_binding_bytes;
  std::int64_t max_groups = 65535;  ///< Along one axis.
  /// Of a cheap formula, whether they are stored or not. It keeps a dispatch short of any watchdog.
  std::int64_t dispatch_elements = std::int64_t{1} << 30;
  std::int64_t ops = 0;  ///< Of the shader that these limits are for.
  bool reports = false;  ///< Likewise.

  /// The limits for one shader. A table of arguments takes the binding after those of its operands.
  pass_limits for_shader(const shader_plan& shader) const {
    pass_limits left = *this;
    left.max_buffers -= shader.has_argument_table() ? 1 : 0;
    left.ops = shader.ops();
    left.reports = shader.reports();
    left.dispatch_elements /= 1 + left.ops / 8;
    return left;
  }

  /// A shader with look-ups or loops gives its first binding to the `bad_index_report`.
  static int report_bindings(const shader_plan& shader) { return shader.reports() ? 1 : 0; }
  int operand_bindings(const shader_plan& shader) const { return max_buffers - report_bindings(shader); }

  bool bundles(const shader_plan& shader) const { return shader.buffers() > operand_bindings(shader); }

  /// How many storage bindings a shader has.
  int bindings(const shader_plan& shader) const {
    return std::min(report_bindings(shader) + shader.buffers(), max_buffers);
  }

  /// Where there are too many operands with storage, those from this one on are copied into one, the bundle.
  int first_bundled(const walk& plan) const {
    int buffers = 0;
    const int room = max_buffers - (reports ? 1 : 0);
    for (const walk::operand& operand : plan.operands) buffers += operand.elements->memory ? 1 : 0;
    return buffers > room ? room - 1 : room;
  }

  /// A look-up may read anywhere along its axis, however small the piece of a pass.
  bool binds_tables(const shader_plan& shader) const {
    if (shader.look_ups() == 0) return true;
    constexpr std::int64_t least_window = std::int64_t{2} * binding_alignment;
    std::int64_t bytes = bundles(shader) ? least_window * shader.buffers() : 0;
    for (const view* input : shader.inputs) {
      if (!input->gathers) continue;
      std::int64_t table = 0;
      for (const gather_term& each : gathers_of(*input)) {
        if (each.wraps()) continue;
        if (each.extent > std::numeric_limits<std::int32_t>::max()) return false;
        table += std::abs(each.turn());
      }
      // Either all of the source fits, or pieces of a useful size do.
      const std::int64_t needed =
          std::min(binding_window(input->gathers->source.reach(), input->element_bytes()).length(),
                   2 * table * input->element_bytes() + least_window);
      bytes = bundles(shader) ? bytes + needed : std::max(bytes, needed);
    }
    return bytes <= max_binding_bytes;
  }

  /// Whether cutting the other axes can make a pass fit.
  bool binds_whole_axes(const pass& work) const {
    for (std::size_t i = 0; i < work.plan.operands.size(); ++i) {
      std::int64_t spread = 1;
      for (int axis = 0; axis < work.plan.rank(); ++axis)
        spread += work.may_cut(axis) ? 0 : std::abs(work.spread(i, axis));
      if (spread * work.plan.operands[i].elements->element_bytes() + std::int64_t{2} * binding_alignment >
          max_binding_bytes)
        return false;
    }
    return true;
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

  bool binds(const job_pass& work) const {
    for (const shader_job::operand& operand : work.job->operands) {
      const std::int64_t bytes = work.window(operand).length();
      if (bytes <= max_binding_bytes) continue;
      if (work.count > 1) return false;
      fail<device_error>(work.job->name, "one item of ", bytes, " bytes is more than the device can bind (",
                         max_binding_bytes, "); use vkx::cpu()");
    }
    return true;
  }
};

/// The axis along which some operand spreads furthest; the rank stands for the folded steps.
VKX_COLD int widest_axis(const pass& work) {
  int widest = 0;
  std::int64_t most = -1;
  for (std::size_t i = 0; i < work.plan.operands.size(); ++i) {
    const walk::operand& operand = work.plan.operands[i];
    for (int axis = 0; axis <= work.plan.rank(); ++axis) {
      if (!work.may_cut(axis)) continue;
      std::int64_t spread = std::abs(work.spread(i, axis));
      std::size_t next = operand.first_gather;
      for (const gather_term& each : gathers_of(*operand.elements)) {
        const offset_range indices = work.reach(next);
        const bool turns = each.wraps() && indices.first < 0 && indices.last >= 0;
        if (work.spread(next++, axis) != 0 && turns) spread += std::abs(each.turn());
      }
      const std::int64_t bytes = spread * operand.elements->element_bytes();
      if (bytes > most) widest = axis;
      most = std::max(most, bytes);
    }
  }
  return widest;
}

VKX_COLD int longest_axis(const pass& work) {
  int longest = -1;
  for (int axis = 0; axis < work.plan.rank(); ++axis) {
    if (work.may_cut(axis) && (longest < 0 || work.plan.extents[axis] > work.plan.extents[longest]))
      longest = axis;
  }
  return longest;
}

/// `first` and `second` are copies of a pass that is too large, and become its halves.
VKX_COLD void halve(const pass& work, bool binds, pass& first, pass& second) {
  const shape& extents = work.plan.extents;
  const int axis = binds ? longest_axis(work) : widest_axis(work);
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
    second.accumulates = work.accumulates || (work.team > 0 && axis == work.plan.rank() - 1);
    first.plan.narrow(axis, 0, half);
    second.plan.narrow(axis, half, extents[axis] - half);
  }
}

inline void halve(const job_pass& work, bool /*binds*/, job_pass& first, job_pass& second) {
  first.count = work.count / 2;
  second = {work.job, work.first + first.count, work.count - first.count};
}

/// Halves the pass until each piece fits, and calls `use` on the pieces.
template <class Pass, class Use>
VKX_OUTLINE void for_each_piece(const Pass& work, const pass_limits& limits, const Use& use) {
  const bool binds = limits.binds(work);
  if (binds && work.elements() <= limits.dispatch_elements) return use(work);
  Pass first = work;
  Pass second = work;
  halve(work, binds, first, second);
  for_each_piece(first, limits, use);
  for_each_piece(second, limits, use);
}

}  // namespace vkx::detail
