// On the CPU, the reductions along rows and the kernel that uses them take a slab of rows at a time. Softmax
// and layer normalisation then read memory once, and find the rows in the cache on every later pass.
#pragma once

#include <list>

#include "vkx/core/slabs.hpp"
#include "vkx/cpu/reduction.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

class row_fusion final : public waiting_folds {
 public:
  /// Whether a reduction is large, and each slab of it has results of its own.
  static bool suits(const launch& fold) {
    if (fold.space.size < 16 * slab_elements || !has_plain_rows(fold)) return false;
    const view& results = *fold.outputs[folded_output(fold)];
    for (int axis = slabs(fold.space.extents, slab_elements).axis(); axis >= 0; --axis) {
      if (results.extents[axis] != fold.space.extents[axis]) return false;
    }
    return true;
  }

  row_fusion(backend& executor, const launch& first)
      : executor_(executor), cut_(first.space.extents, slab_elements) {
    steps_.emplace_back(first);
  }

  bool admit(const launch& next) override {
    if (next.space.extents != steps_.front().work.space.extents ||
        !(next.fold == nullptr ? has_plain_rows(next) : suits(next)))
      return false;
    for (const kept_launch& earlier : steps_) {
      if (!meet_within_slabs(earlier.work.outputs, next.inputs) ||
          !meet_within_slabs(next.outputs, earlier.work.inputs))
        return false;
    }
    if (!meet_within_slabs(next.outputs, next.inputs)) return false;
    steps_.emplace_back(next);
    return true;
  }

  void run() override {
    if (steps_.size() == 1) return execute_apart(executor_, steps_.front().work);
    const bool streams = should_stream(steps_.back().work);
    share_among_threads(cut_.count(), true, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t slab = first; slab < end; ++slab) {
        for (const kept_launch& step : steps_) {
          with_part(step.work, cut_, slab, [&](launch part) {
            // The second pass has its rows at hand, which leaves memory free to deliver the next slab.
            if (&step == &*std::next(steps_.begin())) part.read_ahead = part.space.size;
            part.fold != nullptr ? run_reduction(part) : run_in_blocks(part, streams);
          });
        }
      }
    });
    executor_.dispatches += std::ssize(steps_);
  }

 private:
  static constexpr std::int64_t slab_elements = 1 << 16;  // a few operands fit the second-level cache

  /// Whether slabs are runs of memory too, rather than thin slices across it.
  static bool has_plain_rows(const launch& work) {
    const int rank = rank_of(work.space.extents);
    for (const auto views : {work.outputs, work.inputs}) {
      for (const view* each : views) {
        if (each->detours || std::abs(each->broadcast_stride(rank - 1, rank)) > 1) return false;
      }
    }
    return true;
  }

  /// Whether what one slab writes is read by no other slab.
  static bool meet_within_slabs(std::span<const view* const> written, std::span<const view* const> read) {
    for (const view* output : written) {
      for (const view* input : read) {
        if (overlap(*input, *output) && !reads_in_place(*input, *output)) return false;
      }
    }
    return true;
  }

  backend& executor_;

  slabs cut_;
  std::list<kept_launch> steps_;
};

}  // namespace vkx::detail
