// One run of a shader: over a walk if it is generated, and over some items of a job if it is written by hand.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/codegen/shader_plan.hpp"
#include "vkx/core/walk.hpp"

namespace vkx::detail {

/// A tiled pass gives each workgroup this many quads of this many rows. A transposed operand is then read in
/// runs as well, down the rows, and no shared memory is needed.
inline constexpr std::int64_t tile_quads = 4;
inline constexpr std::int64_t tile_rows = usual_workgroup / tile_quads;

struct pass {
  walk plan;
  /// A reduction's invocations each fold `steps` elements, `step_strides[operand]` apart.
  std::int64_t steps = 1;
  small_vector<std::int64_t> step_strides = {};
  bool accumulates = false;  ///< Whether the output already holds a partial result.
  /// If not 0, a reduction folds each row instead, with this many invocations: a power of two.
  std::int64_t team = 0;
  bool is_tiled = false;
  /// Whether quads start where those of the first output do in memory, and not where its rows do.
  bool is_skewed = false;
  unsigned whole_axes = 0;  ///< A bit for each axis that must not be cut.
  /// How many of its elements take as long as one of a cheap formula.
  std::int64_t discount = 1;

  std::int64_t row_length() const { return plan.extents[plan.rank() - 1]; }
  std::int64_t rows() const { return plan.size() / row_length(); }
  std::int64_t row_quads() const { return divide_up(row_length() + (is_skewed ? 3 : 0), 4); }
  std::int64_t workgroup() const { return std::max(team, usual_workgroup); }
  std::int64_t tiles_across() const { return divide_up(row_quads(), tile_quads); }
  std::int64_t invocations() const {
    if (is_tiled) return tiles_across() * divide_up(rows(), tile_rows) * usual_workgroup;
    return rows() * (team > 0 ? team : row_quads());
  }
  /// How many it computes, the idle places of its quads included.
  std::int64_t elements() const { return std::max(4 * invocations(), plan.size() * steps) / discount; }
  bool may_cut(int axis) const { return (whole_axes >> axis & 1) == 0; }
  std::int64_t step_stride(std::size_t operand) const {
    return step_strides.empty() ? 0 : step_strides[operand];
  }

  /// The least that it must read and write.
  std::int64_t bytes() const {
    std::int64_t total = 0;
    for (std::size_t i = 0; i < plan.operands.size(); ++i) {
      const view& own = *plan.operands[i].elements;
      std::int64_t count = own.memory ? own.element_bytes() : 0;
      for (int axis = 0; axis < plan.rank(); ++axis)
        count *= own.gathers || plan.operands[i].strides[axis] != 0 ? plan.extents[axis] : 1;
      total += count * (own.gathers || step_stride(i) != 0 ? steps : 1);
    }
    return total;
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

struct job_pass {
  const shader_job* job;
  std::int64_t first;
  std::int64_t count;

  std::int64_t invocations() const { return count * job->invocations_each; }
  /// One item cannot be cut, however large.
  std::int64_t elements() const { return count > 1 ? 4 * invocations() : 0; }

  std::int64_t bytes() const {
    std::int64_t each = 0;
    for (const shader_job::operand& operand : job->operands)
      each += static_cast<std::int64_t>(operand.items->bytes()) / operand.items->extents[0];
    return count * (job->bytes_each > 0 ? job->bytes_each : each);
  }

  /// The offset of the first item, or where `places` count from.
  std::int64_t start(const shader_job::operand& operand) const {
    return operand.items->offset + (operand.places == nullptr ? first * operand.items->strides[0] : 0);
  }

  VKX_OUTLINE offset_range window(const shader_job::operand& operand) const {
    shape extents = operand.items->extents;
    extents[0] = count;
    const std::int64_t from = start(operand);
    return binding_window(operand.places == nullptr ? offsets_reached(from, extents, operand.items->strides)
                                                    : offset_range{from + operand.places[first],
                                                                   from + operand.places[first + count - 1]},
                          operand.items->element_bytes());
  }
};

}  // namespace vkx::detail
