// A walk cut into blocks over its last two axes.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/core/walk.hpp"

namespace vkx::detail {

inline constexpr std::int64_t tile_elements = 1024;  // a few tiles fit the first-level cache together

/// The largest block.
struct block_size {
  std::int64_t rows;
  std::int64_t columns;
  /// Rows too short for a loop of their own run as one: a block then spans whole rows.
  bool joins_rows;
};

/// As many short rows as fill a tile with whole vectors.
constexpr block_size joined_rows(std::int64_t columns) {
  const std::int64_t rows = tile_elements / columns;
  return {rows - rows % (rows < 32 ? 16 : 32), columns, true};
}

struct block_place {
  shape index;  ///< Of the first element.
  std::int64_t rows;
  std::int64_t columns;
};

/// How many blocks there are along each axis.
inline shape block_counts(const walk& plan, const block_size& limit) {
  shape counts = plan.extents;
  counts[plan.rank() - 2] = divide_up(counts[plan.rank() - 2], limit.rows);
  counts[plan.rank() - 1] = divide_up(counts[plan.rank() - 1], limit.columns);
  return counts;
}

/// The block with that number, in row-major order within `counts`.
inline block_place locate_block(const walk& plan, const block_size& limit, const shape& counts,
                                std::int64_t number) {
  const int last = plan.rank() - 1;
  // In place: a copy of the index would wait for every store before it, streaming ones too.
  block_place block{index_at(number, counts), 0, 0};
  block.index[last - 1] *= limit.rows;
  block.index[last] *= limit.columns;
  block.rows = std::min(limit.rows, plan.extents[last - 1] - block.index[last - 1]);
  block.columns = std::min(limit.columns, plan.extents[last] - block.index[last]);
  return block;
}

}  // namespace vkx::detail
