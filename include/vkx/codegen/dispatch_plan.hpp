// One piece of a pass as the numbers that a dispatch needs: arguments, constants, buffers and workgroups.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <utility>

#include "vkx/codegen/limits.hpp"
#include "vkx/core/bad_index.hpp"

namespace vkx::detail {

/// The multiplier with which a shader divides any 31-bit number by `divisor`.
constexpr std::int64_t divider(std::int64_t divisor) {
  const std::int64_t power = std::int64_t{1} << std::bit_width(static_cast<std::uint64_t>(divisor - 1));
  return ((power - divisor) << 32) / divisor + 1;
}

inline access access_to(const pass& work, std::size_t i) {
  const walk::operand& operand = work.plan.operands[i];
  const int last = work.plan.rank() - 1;
  std::int64_t starts = operand.offset | work.step_stride(i);
  for (int axis = 0; axis < last; ++axis) starts |= operand.strides[axis];
  std::size_t indices = operand.first_gather;
  for (const gather_term& each : gathers_of(*operand.elements)) {
    if (work.plan.operands[indices++].strides[last] != 0) return access::strided;
    starts |= each.wraps() ? each.turn() : each.stride;
  }
  if (operand.strides[last] == 0) return access::repeated;
  if (work.is_skewed) return access::strided;
  // An aligned read takes in all of a row's last quad.
  const storage* const memory = operand.elements->memory.get();
  if (memory != nullptr && !memory->is_padded) starts |= work.row_length();
  return operand.strides[last] == 1 && starts % 4 == 0 ? access::aligned : access::strided;
}

struct bound_buffer {
  storage* memory;
  offset_range window;
  bool is_written;
};

/// One object serves dispatch after dispatch, so that a warm one allocates nothing.
class dispatch_plan {
 public:
  small_vector<std::uint32_t> arguments;  ///< At least `pushed_words`. Any others spill.
  small_vector<std::uint32_t> constants;  ///< The specialization constants, by number.
  /// The storage bindings in order. One without memory stands for the device's `bad_index_report`.
  small_vector<bound_buffer> buffers;
  small_vector<bound_buffer> bundled;  ///< Inputs to copy, end to end, into one further binding.
  std::int64_t bundle_bytes = 0;
  std::int64_t groups = 0;

  void prepare(const shader_plan& shader, const pass& work, const pass_limits& limits) {
    layout_ = shader.layout();
    const int words = layout_.outer_axis(work.plan.rank() - 1);
    arguments.clear();
    arguments.resize(static_cast<std::size_t>(std::max(words, pushed_words)));
    std::copy(shader.scalar_words.begin(), shader.scalar_words.end(),
              arguments.begin() + argument_layout::first_scalar);
    set_geometry(work);
    buffers.clear();
    bundled.clear();
    bundle_bytes = 0;
    if (shader.reports()) buffers.push_back({nullptr, {0, sizeof(bad_index_report) - 1}, true});
    place_operands(work, shader.outputs.size(), std::ssize(buffers) + limits.first_bundled(work.plan));
    set_gathers(shader, work);
    groups = divide_up(work.invocations(), work.workgroup());
    constants[constant_layout::flat] = groups <= limits.max_groups && is_flat(work) ? 1 : 0;
    if (shader.frame != nullptr) shader.frame->prepare(*shader.frame, shader.device, work, *this);
  }

  VKX_COLD void prepare(const job_pass& work) {
    const shader_job& job = *work.job;
    constexpr int most_operands = 4;
    arguments.clear();
    arguments.resize(pushed_words);
    buffers.clear();
    bundled.clear();
    int place = 0;
    for (const shader_job::operand& each : job.operands) {
      const offset_range window = work.window(each);
      buffers.push_back({each.items->memory.get(), window, each.is_written});
      set(place, work.start(each) - window.first / each.items->element_bytes());
      set(most_operands + place++, each.places == nullptr ? each.items->strides[0] : 0);
    }
    set(place = 2 * most_operands, work.count);
    for (const std::int64_t argument : job.arguments) set(++place, argument);
    set(pushed_words - 1, work.first);
    constants.clear();
    constants.push_back(static_cast<std::uint32_t>(job.workgroup_size));
    for (const std::int64_t constant : job.constants)
      constants.push_back(static_cast<std::uint32_t>(constant));
    groups = divide_up(work.invocations(), job.workgroup_size);
  }

 private:
  void set(int place, std::int64_t value) {
    arguments[static_cast<std::size_t>(place)] = static_cast<std::uint32_t>(value);
  }

  /// Whether it is one row, in which each aligned operand starts at the start of its binding.
  bool is_flat(const pass& work) const {
    bool flat = work.plan.rank() == 1 && work.team == 0 && !layout_.folds && layout_.gathers == 0;
    for (int k = 0; flat && k < layout_.operands; ++k)
      flat = arguments[layout_.offset(k)] == 0 ||
             constants[constant_layout::first_access + k] != static_cast<std::uint32_t>(access::aligned);
    return flat;
  }

  void set_geometry(const pass& work) {
    const int outer_axes = work.plan.rank() - 1;
    set(argument_layout::rows, work.rows());
    set(argument_layout::row_length, work.row_length());
    set(argument_layout::row_quads, work.row_quads());
    set(argument_layout::row_divider, divider(work.is_tiled ? work.tiles_across() : work.row_quads()));
    set(argument_layout::fold_steps, work.accumulates ? -work.steps : work.steps);
    for (int nth = 0; nth < outer_axes; ++nth) {
      set(layout_.outer_axis(nth), work.plan.extents[outer_axes - 1 - nth]);
      set(layout_.outer_axis(nth) + 1, divider(work.plan.extents[outer_axes - 1 - nth]));
    }
    constants.resize(constant_layout::first_access);
    constants[constant_layout::workgroup] = static_cast<std::uint32_t>(work.workgroup());
    constants[constant_layout::outer_axes] = static_cast<std::uint32_t>(outer_axes);
    constants[constant_layout::ragged] = work.row_length() % 4 != 0 || work.is_skewed ? 1 : 0;
    constants[constant_layout::tiled] = work.is_tiled ? 1 : 0;
    constants[constant_layout::skewed] = work.is_skewed ? 1 : 0;
    // A few whole turns are unrolled, so that their loads overlap.
    const bool has_few_turns =
        work.team > 0 && work.row_quads() % work.team == 0 && work.row_quads() <= 4 * work.team;
    constants[constant_layout::turns] =
        static_cast<std::uint32_t>(has_few_turns ? work.row_quads() / work.team : 0);
    constants[constant_layout::team] = static_cast<std::uint32_t>(work.team);
    for (int k = 0; k < layout_.operands; ++k) {
      const auto i = static_cast<std::size_t>(k);
      const shape& strides = work.plan.operands[i].strides;
      constants.push_back(static_cast<std::uint32_t>(access_to(work, i)));
      set(layout_.row_stride(k), strides[outer_axes]);
      if (layout_.folds) set(layout_.fold_stride(k), work.step_stride(i));
      for (int nth = 0; nth < outer_axes; ++nth)
        set(layout_.outer_axis(nth) + 2 + k, strides[outer_axes - 1 - nth]);
    }
  }

  /// Offsets in the shader count from the start of each operand's window.
  void place_operands(const pass& work, std::size_t outputs, std::int64_t first_bundled) {
    int positions = 0;
    for (std::size_t i = 0; i < work.plan.operands.size(); ++i) {
      const walk::operand& operand = work.plan.operands[i];
      const offset_range window = work.window(i);
      std::int64_t origin = window.first;
      if (!operand.elements->memory) {
        if (std::cmp_greater_equal(i, layout_.first_gather())) continue;
        set(layout_.position_base(positions), origin);
        set(layout_.position_base(positions++) + 1, origin >> 32);
      } else if (std::ssize(buffers) < first_bundled) {
        buffers.push_back({operand.elements->memory.get(), window, i < outputs});
        origin /= operand.elements->element_bytes();
      } else {
        bundled.push_back({operand.elements->memory.get(), window, false});
        origin = (origin - bundle_bytes) / operand.elements->element_bytes();
        bundle_bytes += window.length();
      }
      set(layout_.offset(static_cast<int>(i)), operand.offset - origin);
    }
  }

  void set_gathers(const shader_plan& shader, const pass& work) {
    int k = layout_.first_gather();
    for (const gather_term* each : shader.gathers) {
      set(layout_.gather_axis(k), each->extent);
      set(layout_.gather_axis(k) + 1, each->stride);
      if (each->wraps()) {
        // Only the signs matter, so indices of one sign move next to 0, where they fit an int.
        const auto i = static_cast<std::size_t>(k);
        const offset_range indices = work.reach(i);
        const std::int64_t excess =
            indices.last < 0 ? indices.last + 1 : std::max<std::int64_t>(indices.first, 0);
        set(layout_.offset(k), work.plan.operands[i].offset - excess);
      }
      ++k;
    }
  }

  argument_layout layout_{};
};

}  // namespace vkx::detail
