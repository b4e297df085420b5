// Cuts an elementwise launch into blocks and shares them among threads.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "vkx/core/overlap.hpp"
#include "vkx/cpu/block_runner.hpp"
#include "vkx/cpu/threads.hpp"

namespace vkx::detail {

inline constexpr std::int64_t short_row = 64;

/// Chooses the block, and moves the axis that gives its rows into second-last place.
inline block_size arrange_blocks(const launch& work, walk& plan) {
  if (plan.rank() == 1) plan.insert_unit_row_axis();
  const int last = plan.rank() - 1;
  const std::int64_t columns = plan.extents[last];
  if (columns < short_row) {
    if (plan.extents[last - 1] * columns < tile_elements / 4) {
      const auto longest =
          std::max_element(plan.extents.begin(), plan.extents.end() - 1) - plan.extents.begin();
      plan.swap_axes(static_cast<int>(longest), last - 1);
    }
    return joined_rows(columns);
  }
  if (const int across = transposed_axis(plan); across >= 0) {
    plan.swap_axes(across, last - 1);
    // Memory wants long runs both ways. Data that the caches hold is better off with a smaller tile.
    const std::int64_t rows = work.space.size >= (1 << 22) || columns <= 256 ? 128 : 64;
    return {std::min(plan.extents[last - 1], rows), std::min(columns, tile_elements), false};
  }
  bool packs = false;
  for (std::size_t i = 0; i < plan.operands.size(); ++i) {
    packs = packs || !(block_runner::is_dense_in_block(plan, plan.operands[i], false) ||
                       block_runner::copies_for_a_row(work, plan, i) > 0);
  }
  const std::int64_t most = packs ? tile_elements : 8 * tile_elements;
  return {std::max<std::int64_t>(most / columns, 1), std::min(most, columns), false};
}

/// Results too large for the caches are written past them, which saves reading them in first.
inline bool should_stream(const launch& work) {
  constexpr std::size_t cache_bytes = std::size_t{16} << 20;
  std::size_t bytes = 0;
  for (const view* output : work.outputs) {
    if (!output->memory) return false;
    bytes += output->bytes();
  }
  return bytes >= cache_bytes && !works_in_place(work);
}

struct blocked_launch {
  VKX_OUTLINE blocked_launch(const launch& work, walk given, bool may_stream)
      : plan(std::move(given)),
        limit(arrange_blocks(work, plan)),
        counts(block_counts(plan, limit)),
        count(checked_size("eval", counts)),
        stream(may_stream) {
    for (std::size_t i = 0; stream && i < work.outputs.size(); ++i) {
      // A run's ragged ends share cache lines with other runs, so short ones must be whole lines.
      const std::int64_t run_bytes =
          limit.columns * (limit.joins_rows ? limit.rows : 1) * work.outputs[i]->element_bytes();
      const bool is_lined_up =
          run_bytes % std::int64_t{cache_line} == 0 && bytes_to_line(work.outputs[i]->host_address()) == 0;
      stream = block_runner::is_dense_in_block(plan, plan.operands[i], limit.joins_rows) &&
               (run_bytes >= 2048 || is_lined_up);
    }
  }

  void run(block_runner& runner, std::int64_t first, std::int64_t end) const {
    for (std::int64_t block = first; block < end; ++block)
      runner.run(locate_block(plan, limit, counts, block));
  }

  walk plan;
  block_size limit;
  shape counts;
  std::int64_t count;
  bool stream;
};

VKX_OUTLINE void run_in_blocks(const launch& work, bool stream) {
  walk plan = plan_walk(work.space.extents, work.outputs, work.inputs);
  if (ran_as_stencil(work, plan, stream)) return;
  const blocked_launch blocks(work, std::move(plan), stream);
  share_elements(blocks.count, work.space.size, [&](std::int64_t first, std::int64_t end) {
    block_runner runner(work, blocks.plan, blocks.limit, blocks.stream);
    blocks.run(runner, first, end);
  });
}

/// Dense operands of one size are the common case, and need no plan.
inline void run_elementwise(const launch& work) {
  const std::int64_t size = work.space.size;
  const bool stream = size >= parallel_elements && should_stream(work);
  for (const auto& views : {work.outputs, work.inputs}) {
    for (const view* each : views) {
      if (!each->memory || each->size != size || !each->is_dense()) return run_in_blocks(work, stream);
    }
  }
  share_elements(divide_up(size, tile_elements), size, [&](std::int64_t first, std::int64_t end) {
    scratch memory;
    dense_runner runner(work, stream, memory);
    for (std::size_t i = 0; i < work.operand_count(); ++i) {
      runner.pointers[i] =
          work.operand(i).host_address() + first * tile_elements * work.operand(i).element_bytes();
      if (size >= least_prefetched_elements) runner.early_reads.offer(i);
    }
    runner.run(std::min(size, end * tile_elements) - first * tile_elements);
  });
}

}  // namespace vkx::detail
