// On the CPU, the reductions along rows and the kernel that uses them take a slab of rows at a time. Softmax
// and layer normalisation then read memory once, and find the rows in the cache on every later pass.
#pragma once

#include <cstdlib>
#include <span>

#include "vkx/cpu/elementwise.hpp"
#include "vkx/cpu/reduction.hpp"
#include "vkx/runtime/execute.hpp"
#include "vkx/runtime/kept_launch.hpp"

namespace vkx::detail::by_rows {

inline constexpr std::int64_t slab_elements = 1 << 16;  // a few operands fit the second-level cache

/// Whether slabs are runs of memory too, rather than thin slices across it.
inline bool has_plain_rows(const launch& work) {
  const int rank = rank_of(work.space.extents);
  for (const auto views : {work.outputs, work.inputs}) {
    for (const view* each : views) {
      if (each->detours || std::abs(each->broadcast_stride(rank - 1, rank)) > 1) return false;
    }
  }
  return true;
}

/// Whether a reduction is large, and each slab of it has results of its own.
inline bool folds_within_slabs(const launch& fold) {
  if (fold.space.size < 16 * slab_elements) return false;
  const view& results = *fold.outputs[folded_output(fold)];
  for (int axis = slabs(fold.space.extents, slab_elements).axis(); axis >= 0; --axis) {
    if (results.extents[axis] != fold.space.extents[axis]) return false;
  }
  return true;
}

/// Whether what one slab writes is read by no other slab.
inline bool meet_within_slabs(std::span<const view* const> written, std::span<const view* const> read) {
  for (const view* output : written) {
    for (const view* input : read) {
      if (overlap(*input, *output) && !reads_in_place(*input, *output)) return false;
    }
  }
  return true;
}

inline bool admits(const kept_launches& earlier, const launch& next) {
  if (next.fold != nullptr && !folds_within_slabs(next)) return false;
  for (const auto& step : earlier) {
    const launch& other = step->work;
    if (other.space.extents != next.space.extents || !meet_within_slabs(other.outputs, next.inputs) ||
        !meet_within_slabs(next.outputs, other.inputs))
      return false;
  }
  return has_plain_rows(next) && meet_within_slabs(next.outputs, next.inputs);
}

inline void run(backend& executor, const kept_launches& earlier, const launch* last) {
  kept_launches steps = earlier;
  if (last != nullptr) steps.push_back(keep_launch(*last));
  if (steps.size() == 1) return execute_apart(executor, steps[0]->work);
  const slabs cut(steps[0]->work.space.extents, slab_elements);
  const bool streams = should_stream(steps.back()->work);
  share_elements(cut.count(), steps[0]->work.space.size, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t slab = first; slab < end; ++slab) {
      for (const auto& step : steps) {
        with_part(step->work, cut, slab, [&](launch part) {
          // The last pass has its rows at hand, which leaves memory free to deliver the next slab.
          if (step == steps.back()) part.read_ahead = part.space.size;
          part.fold != nullptr ? run_reduction(part) : run_in_blocks(part, streams);
        });
      }
    }
  });
  executor.dispatches += std::ssize(steps);
}

inline constexpr fusion method{admits, run};

}  // namespace vkx::detail::by_rows
