// A reduction on a GPU: passes that each shorten one axis, until nothing is left to fold.
// The passes depend on shapes and strides alone, so a result repeats bit for bit.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "vkx/codegen/pass.hpp"

namespace vkx::detail {

/// The most quads that one invocation folds.
/// It bounds the loop, and makes a pass's scratch that much smaller.
inline constexpr std::int64_t fold_steps = 64;

/// One axis of a walk, folded into fewer partial results by the passes of one shader.
class axis_fold {
 public:
  /// Picks the axis: the innermost if it is long enough to keep a team busy, and otherwise the longest.
  explicit axis_fold(walk whole) : whole_(std::move(whole)) {
    const int last = whole_.rank() - 1;
    for (int axis = 0; axis <= last; ++axis) {
      if (whole_.operands[0].strides[axis] != 0) continue;
      folded_ *= whole_.extents[axis];
      if (whole_.extents[axis] < length_ && (axis < last || whole_.extents[axis] < fold_steps)) continue;
      axis_ = axis;
      length_ = whole_.extents[axis];
    }
    uses_teams_ = axis_ == last && length_ >= 4 && whole_.rank() < max_rank;
    if (uses_teams_) {
      partials_ = length_ <= longest_row ? 1 : divide_up(length_, cut_row);
    } else {
      partials_ = length_ <= fold_steps ? 1 : 4 * divide_up(length_, 4 * fold_steps);
    }
  }

  bool is_last() const { return partials_ == 1 && folded_ == length_; }

  /// The output, broadcast to the partial results.
  view target() const {
    const walk::operand& output = whole_.operands[0];
    shape extents = whole_.extents;
    if (axis_ >= 0) extents[axis_] = partials_;
    return {checked_domain("reduce", extents, output.elements->device), output.elements->type,
            output.elements->memory, output.strides, output.offset};
  }

  /// `results` has the extents of `target()`.
  small_vector<pass> passes(const view& results) const {
    if (axis_ < 0) return {pass{whole_}};
    const std::int64_t period = !uses_teams_ ? partials_ : partials_ == 1 ? length_ : cut_row;
    const std::int64_t periods = length_ / period;
    const std::int64_t rest = length_ % period;
    small_vector<pass> made;
    made.push_back(uses_teams_ ? by_teams(results, 0, periods, period)
                               : by_steps(results, 0, period, periods));
    if (rest > 0)
      made.push_back(uses_teams_ ? by_teams(results, periods, 1, rest) : by_steps(results, periods, rest, 1));
    return made;
  }

 private:
  static constexpr std::int64_t team_steps = 16;
  static constexpr std::int64_t longest_row = 4 * fold_steps * workgroup_size;
  static constexpr std::int64_t cut_row = 4 * team_steps * workgroup_size;  // shorter, for more workgroups

  /// The walk over `count` partial results, with the inputs from element `first` on, `apart` for each result.
  pass over_results(const view& results, std::int64_t count, std::int64_t first, std::int64_t apart) const {
    pass made{whole_};
    made.plan.narrow(axis_, first, count);
    for (walk::operand& each : made.plan.operands) each.strides[axis_] *= apart;
    made.plan.operands[0] = {&results, results.offset, results.strides};
    simplify(made.plan);
    return made;
  }

  /// Partial result `p` folds the elements p, p + partials, ..., so neighbouring invocations read neighbours.
  pass by_steps(const view& results, std::int64_t first_step, std::int64_t count, std::int64_t steps) const {
    pass made = over_results(results, count, first_step * partials_, 1);
    made.steps = steps;
    made.accumulates = first_step > 0;
    for (const walk::operand& each : whole_.operands)
      made.step_strides.push_back(partials_ * each.strides[axis_]);
    return made;
  }

  /// Each partial result folds one run of `row_length` neighbours.
  pass by_teams(const view& results, std::int64_t first_row, std::int64_t rows,
                std::int64_t row_length) const {
    pass made = over_results(results, rows, first_row * cut_row, cut_row);
    walk& plan = made.plan;
    plan.operands[0].offset += first_row * results.strides[axis_];
    if (plan.size() > 1) plan.append_unit_axis();
    plan.extents[plan.rank() - 1] = row_length;
    for (std::size_t i = 0; i < plan.operands.size(); ++i)
      plan.operands[i].strides[plan.rank() - 1] = whole_.operands[i].strides[axis_];
    // Two neighbouring quads of floats fill the 32 bytes that a GPU fetches at the least.
    const auto quads = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(made.row_quads())));
    made.team =
        std::clamp<std::int64_t>(quads / team_steps, std::min<std::int64_t>(quads, 2), workgroup_size);
    return made;
  }

  walk whole_;
  int axis_ = -1;
  std::int64_t length_ = 1;
  std::int64_t folded_ = 1;  // the product of all the folded extents
  bool uses_teams_;
  std::int64_t partials_;
};

/// Calls `run_pass` with each pass of the first shader, and leaves the later ones to `executor`.
template <class RunPass>
bool run_fold(backend& executor, const shader_plan& shader, const RunPass& run_pass) {
  const axis_fold fold(plan_walk(shader.work.space.extents, shader.outputs, shader.inputs));
  const view target = fold.target();
  const view results = fold.is_last() ? target : allocate_view(executor, target, target.type);
  for (const pass& each : fold.passes(results)) {
    if (!run_pass(each)) return false;
  }
  return fold.is_last() || executor.run({.space = results,
                                         .outputs = std::array{&target},
                                         .inputs = std::array{&results},
                                         .method = shader.work.method,
                                         .fold = shader.work.fold});
}

}  // namespace vkx::detail
