// One run of a shader over a walk, and its division into pieces that fit a device's limits.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <limits>

#include "vkx/codegen/shader_plan.hpp"
#include "vkx/core/walk.hpp"

namespace vkx::detail {

/// A tiled pass gives each workgroup this many quads of this many rows. A transposed operand is then read in
/// runs as well, down the rows, and no shared memory is needed.
inline constexpr std::int64_t tile_quads = 4;
inline constexpr std::int64_t tile_rows = workgroup_size / tile_quads;

struct pass {
  walk plan;
  /// A reduction's invocations each fold `steps` elements, `step_strides[operand]` apart.
  std::int64_t steps = 1;
  small_vector<std::int64_t> step_strides = {};
  bool accumulates = false;  ///< Whether the output already holds a partial result.
  /// If not 0, a reduction folds each row instead, with this many invocations: a power of two.
  std::int64_t team = 0;
  bool is_tiled = false;

  std::int64_t row_length() const { return plan.extents[plan.rank() - 1]; }
  std::int64_t rows() const { return plan.size() / row_length(); }
  std::int64_t row_quads() const { return divide_up(row_length(), 4); }
  std::int64_t tiles_across() const { return divide_up(row_quads(), tile_quads); }
  std::int64_t invocations() const {
    if (is_tiled) return tiles_across() * divide_up(rows(), tile_rows) * workgroup_size;
    return rows() * (team > 0 ? team : row_quads());
  }
  std::int64_t step_stride(std::size_t operand) const {
    return step_strides.empty() ? 0 : step_strides[operand];
  }

  /// How far an operand's offset moves along an axis. The rank stands for the folded steps.
  std::int64_t spread(std::size_t i, int axis) const {
    return axis < plan.rank() ? plan.operands[i].strides[axis] * (plan.extents[axis] - 1)
                              : step_stride(i) * (steps - 1);
  }

  /// The offsets that an operand may take, its gathers included.
  VKX_OUTLINE offset_range reach(std::size_t i) const {
    const walk::operand& operand = plan.operands[i];
    offset_range reached{operand.offset, operand.offset};
    const auto extend = [&](std::int64_t by) { (by < 0 ? reached.first : reached.last) += by; };
    for (int axis = 0; axis <= plan.rank(); ++axis) extend(spread(i, axis));
    if (!operand.elements->gathers) return reached;

    std::size_t next = operand.first_gather;
    for (const gather_term& each : gathers_of(*operand.elements)) {
      const offset_range indices = reach(next++);
      if (!each.wraps()) {
        extend(each.turn() - each.stride);
      } else if (indices.last < 0) {
        reached = {reached.first + each.turn(), reached.last + each.turn()};
      } else if (indices.first < 0) {
        extend(each.turn());
      }
    }
    const offset_range source = operand.elements->gathers->source.reach();
    return {std::max(reached.first, source.first), std::min(reached.last, source.last)};
  }

  /// The bytes of an operand's storage that a descriptor must cover. For positions: their own range.
  VKX_OUTLINE offset_range window(std::size_t i) const {
    const view& elements = *plan.operands[i].elements;
    return elements.memory ? binding_window(reach(i), elements.element_bytes()) : reach(i);
  }
};

struct pass_limits {
  int max_buffers;
  std::int64_t max_binding_bytes;
  std::int64_t max_invocations = std::int64_t{1} << 28;  ///< Keeps a dispatch short of any watchdog.
  bool has_subgroup_shuffle = false;                     ///< In compute shaders.

  /// A shader with look-ups gives its first binding to the `bad_index_report`.
  static int report_bindings(const shader_plan& shader) { return shader.look_ups() > 0 ? 1 : 0; }
  int operand_bindings(const shader_plan& shader) const { return max_buffers - report_bindings(shader); }

  /// How many storage bindings a shader has.
  int bindings(const shader_plan& shader) const {
    return std::min(report_bindings(shader) + shader.buffers(), max_buffers);
  }

  /// Where there are too many operands with storage, those from this one on are copied into one, the bundle.
  int first_bundled(const walk& plan) const {
    int buffers = 0;
    int room = max_buffers;
    for (const walk::operand& operand : plan.operands) {
      if (operand.elements->memory) ++buffers;
      for (const gather_term& each : gathers_of(*operand.elements))
        room = each.wraps() ? room : max_buffers - 1;
    }
    return buffers > room ? room - 1 : room;
  }

  /// A look-up may read anywhere along its axis, however small the piece of a pass.
  bool binds_tables(const shader_plan& shader) const {
    if (shader.look_ups() == 0) return true;
    constexpr std::int64_t least_window = std::int64_t{2} * binding_alignment;
    const bool bundles = shader.buffers() > operand_bindings(shader);
    std::int64_t bytes = bundles ? least_window * shader.buffers() : 0;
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
      bytes = bundles ? bytes + needed : std::max(bytes, needed);
    }
    return bytes <= max_binding_bytes;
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
VKX_COLD int widest_axis(const pass& work) {
  int widest = 0;
  std::int64_t most = -1;
  for (std::size_t i = 0; i < work.plan.operands.size(); ++i) {
    const walk::operand& operand = work.plan.operands[i];
    for (int axis = 0; axis <= work.plan.rank(); ++axis) {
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

/// `first` and `second` are copies of a pass that is too large, and become its halves.
VKX_COLD void halve(const pass& work, bool binds, pass& first, pass& second) {
  const shape& extents = work.plan.extents;
  const int axis = binds
                       ? static_cast<int>(std::max_element(extents.begin(), extents.end()) - extents.begin())
                       : widest_axis(work);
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

/// Halves the pass until each piece fits, and calls `use` on the pieces.
template <class Use>
VKX_OUTLINE void for_each_piece(const pass& work, const pass_limits& limits, const Use& use) {
  const bool binds = limits.binds(work);
  if (binds && work.invocations() <= limits.max_invocations) return use(work);
  pass first = work;
  pass second = work;
  halve(work, binds, first, second);
  for_each_piece(first, limits, use);
  for_each_piece(second, limits, use);
}

}  // namespace vkx::detail
