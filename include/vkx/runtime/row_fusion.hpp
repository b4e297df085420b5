// Reductions along rows and the kernel that uses them run together: on the CPU a slab of rows at a time, and
// on a GPU as one shader. Softmax and layer normalisation then read memory once, and find the rows in the
// cache on every later pass.
#pragma once

#include <array>
#include <cstdlib>

#include "vkx/core/box.hpp"
#include "vkx/cpu/profiled.hpp"
#include "vkx/runtime/execute.hpp"
#include "vkx/runtime/slab_step.hpp"

namespace vkx::detail {
namespace by_rows {

using kept_launches = small_vector<box<const kept_launch>>;

inline constexpr std::int64_t smallest_slab = 1 << 15;   // enough to hide the cost of starting a step
inline constexpr std::int64_t largest_slab = 1 << 16;    // a few operands fit the second-level cache
inline constexpr std::int64_t least_elements = 1 << 20;  // enough to hide the cost of planning the steps

/// Whether slabs are runs of memory too, rather than thin slices across it.
inline bool has_plain_rows(const launch& work) {
  const int rank = rank_of(work.space.extents);
  for (const auto& views : {work.outputs, work.inputs}) {
    for (const view* each : views) {
      if (each->gathers || std::abs(each->broadcast_stride(rank - 1, rank)) > 1) return false;
    }
  }
  return true;
}

/// Whether each slab of a reduction has results of its own.
inline bool folds_within_slabs(const launch& fold, std::int64_t slab_elements) {
  const view& results = *fold.outputs[0];
  for (int axis = slabs(fold.space.extents, slab_elements).axis(); axis >= 0; --axis) {
    if (results.extents[axis] != fold.space.extents[axis]) return false;
  }
  return true;
}

/// Whether what one slab writes is read by no other slab.
inline bool meet_within_slabs(array_ref<const view* const> written, array_ref<const view* const> read) {
  for (const view* output : written) {
    for (const view* input : read) {
      if (reads_from(*input, *output) && !reads_in_place(*input, *output)) return false;
    }
  }
  return true;
}

inline bool suits_slabs(const launch& work) {
  return work.space.size >= least_elements && has_plain_rows(work) &&
         (work.fold == nullptr || folds_within_slabs(work, largest_slab));
}

inline bool suits_shader(const kept_launches& earlier, const launch& next) {
  constexpr std::size_t most_steps = 8;
  return next.space.size > 0 && earlier.size() < most_steps &&
         (earlier.empty() || next.fold == nullptr ||
          next.outputs[0]->extents == earlier[0]->work.outputs[0]->extents);
}

inline bool admits(const backend& executor, const kept_launches& earlier, const launch& next) {
  if (!(executor.is_cpu() ? suits_slabs(next) : suits_shader(earlier, next))) return false;
  for (const auto& step : earlier) {
    const launch& other = step->work;
    if (other.space.extents != next.space.extents || !meet_within_slabs(other.outputs, next.inputs) ||
        !meet_within_slabs(next.outputs, other.inputs))
      return false;
  }
  return meet_within_slabs(next.outputs, next.inputs);
}

/// Small slabs stay nearest the processor, and mix the passes' reading, arithmetic and writing most evenly.
inline slabs smallest_slabs(const kept_launches& steps) {
  std::int64_t elements = smallest_slab;
  for (const auto& step : steps) {
    while (step->work.fold != nullptr && !folds_within_slabs(step->work, elements)) elements *= 2;
  }
  return {steps[0]->work.space.extents, elements};
}

inline void run_in_slabs(const kept_launches& steps) {
  const bool streams = should_stream(steps.back()->work);
  // A step that has its rows at hand leaves memory free to deliver the next slab. Unless it streams, the last
  // one has its output to fetch.
  const std::size_t fetcher = streams || steps[1]->work.code == nullptr ? steps.size() - 1 : 1;
  const slabs cut = smallest_slabs(steps);
  const auto run_slabs = [&](std::int64_t first, std::int64_t end) {
    std::array<small_vector<box<slab_step>>, 2> whole_and_short;
    for (std::int64_t slab = first; slab < end; ++slab) {
      const shape index = cut.first_index(slab);
      auto& planned = whole_and_short[cut.is_short(index) ? 1 : 0];
      for (std::size_t i = planned.size(); i < steps.size(); ++i)
        planned.push_back(box(new slab_step(steps[i]->work, cut, slab, i == fetcher, streams)));
      for (const auto& step : planned) step->run(index);
    }
  };
  share_among_threads(cut.count(), true, run_slabs, steps[0]->work.space.size / least_elements);
}

inline void run(backend& executor, const kept_launches& steps) {
  small_vector<const launch*> all;
  for (const auto& step : steps) all.push_back(&step->work);
  if (all.size() > 1 && executor.is_cpu()) {
    const profiled timed(all);
    executor.dispatches += std::ssize(steps);
    run_in_slabs(steps);
  } else if (all.size() == 1 || !executor.run_together(all)) {
    for (const launch* each : all) execute_disjoint(executor, *each);
  }
}

}  // namespace by_rows

/// Runs launches in order, several at a time where that pays.
class row_fusion {
 public:
  /// If `is_followed`, nothing reads the outputs before the next call. Unless the outputs `are_new`, they may
  /// overlap the inputs.
  void run(backend& executor, const launch& work, bool is_followed, bool are_new = true) {
    if (!steps_.empty() && !by_rows::admits(executor, steps_, work)) finish(executor);
    if (steps_.empty() && !(is_followed && by_rows::admits(executor, steps_, work)))
      return are_new ? execute_disjoint(executor, work) : execute(executor, work);
    steps_.push_back(box<const kept_launch>(new kept_launch(work)));
    if (!is_followed) finish(executor);
  }

 private:
  void finish(backend& executor) {
    by_rows::run(executor, steps_);
    steps_.clear();
  }

  by_rows::kept_launches steps_;
};

}  // namespace vkx::detail
