// A reduction on a GPU: passes that each shorten one axis, until nothing is left to fold.
// The passes depend on shapes, strides and the device alone, so a result repeats bit for bit.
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

/// How many quads an invocation takes, if that is to leave work for the whole device.
inline std::int64_t quads_each(const walk& whole, const shader_features& device, std::int64_t least,
                               std::int64_t most) {
  const auto share = static_cast<std::uint64_t>(whole.size() / 4 / device.wanted_invocations);
  return std::clamp(static_cast<std::int64_t>(std::bit_floor(share)), least, most);
}

/// A power of two. Two neighbouring quads of floats fill the 32 bytes that a GPU fetches at the least.
inline std::int64_t team_for(std::int64_t row_quads, std::int64_t each, std::int64_t largest) {
  const auto quads = static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(row_quads)));
  return std::clamp(quads / each, std::min<std::int64_t>(quads, 2), largest);
}

/// One axis of a walk, folded into fewer partial results by the passes of one shader.
class axis_fold {
 public:
  /// Picks the axis: the innermost if it is long enough to keep a team busy, and otherwise the longest.
  axis_fold(walk whole, const shader_features& device)
      : whole_(std::move(whole)), team_steps_(quads_each(whole_, device, 1, 16)) {
    const int last = whole_.rank() - 1;
    for (int axis = 0; axis <= last; ++axis) {
      if (whole_.operands[0].strides[axis] != 0) continue;
      folded_ *= whole_.extents[axis];
      if (whole_.extents[axis] < length_ && (axis < last || whole_.extents[axis] < fold_steps)) continue;
      axis_ = axis;
      length_ = whole_.extents[axis];
    }
    uses_teams_ = axis_ == last && length_ >= 4 && whole_.rank() < max_rank;
    // A somewhat longer loop is quicker than a further pass.
    if (uses_teams_) {
      partials_ = length_ <= std::max<std::int64_t>(4 * cut_row(), 4096) ? 1 : divide_up(length_, cut_row());
    } else {
      const std::int64_t steps = quads_each(whole_, device, 8, fold_steps);
      partials_ = length_ <= std::min(4 * steps, fold_steps) ? 1 : 4 * divide_up(length_, 4 * steps);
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
    const std::int64_t period = !uses_teams_ ? partials_ : partials_ == 1 ? length_ : cut_row();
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
  std::int64_t cut_row() const { return 4 * team_steps_ * usual_workgroup; }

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
    pass made = over_results(results, rows, first_row * cut_row(), cut_row());
    walk& plan = made.plan;
    plan.operands[0].offset += first_row * results.strides[axis_];
    if (plan.size() > 1) plan.append_unit_axis();
    plan.extents[plan.rank() - 1] = row_length;
    for (std::size_t i = 0; i < plan.operands.size(); ++i)
      plan.operands[i].strides[plan.rank() - 1] = whole_.operands[i].strides[axis_];
    made.team = team_for(made.row_quads(), team_steps_, usual_workgroup);
    return made;
  }

  walk whole_;
  std::int64_t team_steps_;
  int axis_ = -1;
  std::int64_t length_ = 1;
  std::int64_t folded_ = 1;  // the product of all the folded extents
  bool uses_teams_;
  std::int64_t partials_;
};

}  // namespace vkx::detail
