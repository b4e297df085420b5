// Runs a kernel over rolled inputs with no copy of them.
//
// Where rows lie end to end, a roll along them is a plain shift, except in the few columns that wrap. So a
// band of rows runs as one dense run,
// and those edge columns are computed apart and written over what it left there.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "vkx/cpu/dense_runner.hpp"
#include "vkx/cpu/gathered_input.hpp"

namespace vkx::detail {

/// What a walk of at least two axes means for a stencil.
struct stencil_shape {
  static constexpr std::int64_t long_row = 4096;        // worth cutting at its turns, on its own
  static constexpr std::int64_t longest_piece = 16384;  // of a row, so that threads can share one
  static constexpr std::int64_t band_elements = 65536;  // its edges are still in the cache when it ends
  static constexpr std::int64_t edge_elements = 256;    // of one band

  std::int64_t columns;
  std::int64_t left = 0;   ///< The edge columns at the start of a row,
  std::int64_t right = 0;  ///< and at its end.
  bool has_dense_rows = true;
  bool has_bands = true;

  stencil_shape(const walk& plan, std::size_t operands) : columns(plan.extents[plan.rank() - 1]) {
    const int last = plan.rank() - 1;
    for (std::size_t i = 0; i < operands; ++i) {
      const walk::operand& operand = plan.operands[i];
      has_dense_rows = has_dense_rows && operand.elements->memory && operand.strides[last] == 1;
      has_bands = has_bands && operand.strides[last - 1] == columns;
    }
    for (std::size_t i = operands; i < plan.operands.size(); ++i) {
      const walk::operand& indices = plan.operands[i];
      has_dense_rows = has_dense_rows && !indices.elements->memory;
      if (indices.strides[last] == 0) continue;
      has_bands = has_bands && std::count(indices.strides.begin(), indices.strides.end(), 0) == last;
      const std::int64_t turn = steps_before_turn(indices.offset, indices.strides[last]);
      if (turn <= columns / 2) left = std::max(left, turn);
      if (turn > columns / 2) right = std::max(right, columns - turn);
    }
    has_bands = has_bands && columns <= longest_piece && edges() <= std::min(columns / 8, edge_elements / 4);
  }

  std::int64_t edges() const { return left + right; }
  bool suits() const { return has_dense_rows && (has_bands || columns >= long_row); }
  std::int64_t band_rows() const {
    return !has_bands
               ? 1
               : std::min(band_elements / columns, edges() == 0 ? max_elements : edge_elements / edges());
  }
};

/// One thread's share.
class stencil_runner {
 public:
  stencil_runner(const launch& work, const walk& plan, const stencil_shape& cut, bool stream)
      : plan_(plan),
        cut_(cut),
        outputs_(work.outputs.size()),
        operands_(outputs_ + work.inputs.size()),

        down_(plan.rank() - 2),
        across_(plan.rank() - 1),
        inner_(work, stream, memory_),
        edge_(work, false, memory_),
        tiles_(memory_.take<std::byte*>(operands_)),
        columns_(memory_.take<edge_column>(operands_ *
                                           static_cast<std::size_t>(cut.has_bands ? cut.edges() : 0))) {
    for (std::size_t i = 0; i < operands_; ++i) {
      inner_.early_reads.offer(i);
      const std::size_t first = first_use(i);
      tiles_[i] =
          first < i
              ? tiles_[first]
              : memory_.take<std::byte>(static_cast<std::size_t>(stencil_shape::edge_elements * bytes(i)));
    }
  }

  /// Runs as many of the block's rows as go together, and says how many that was.
  std::int64_t run_rows(block_place block) {
    block.rows = std::min(block.rows, before_turn(block.index, down_));
    block.rows > 1 ? run_band(block) : run_row(block);
    return block.rows;
  }

 private:
  struct edge_column {
    std::byte* in_band;
    std::byte* in_tile;
  };

  /// Copies of one input share a tile.
  std::size_t first_use(std::size_t i) const {
    std::size_t first = std::min(i, outputs_);
    while (plan_.operands[first].elements != plan_.operands[i].elements) ++first;
    return first;
  }

  std::byte* address(std::size_t i, const shape& index) const {
    const walk::operand& operand = plan_.operands[i];
    const std::int64_t offset = operand.elements->gathers
                                    ? *gathered_input(plan_, operand).straight_offset({index, 1, 1})
                                    : operand.offset_at(index);
    return operand.elements->memory->host + offset * bytes(i);
  }

  int bytes(std::size_t i) const { return plan_.operands[i].elements->element_bytes(); }

  std::int64_t before_turn(const shape& index, int axis) const {
    std::int64_t fewest = max_elements;
    for (std::size_t i = operands_; i < plan_.operands.size(); ++i) {
      const walk::operand& indices = plan_.operands[i];
      fewest = std::min(fewest, steps_before_turn(indices.offset_at(index), indices.strides[axis]));
    }
    return fewest;
  }

  void run_from(const shape& index, std::int64_t count) {
    for (std::size_t i = 0; i < operands_; ++i) inner_.pointers[i] = address(i, index);
    // After this head, most operands start on a cache line, as the first one does.
    const std::int64_t head = std::min(count, bytes_to_line(inner_.pointers[0]) / bytes(0));
    if (head > 0) inner_.run(head);
    inner_.run(count - head);
  }

  void run_row(block_place row) {
    while (row.columns > 0) {
      const std::int64_t count = std::min(row.columns, before_turn(row.index, across_));
      run_from(row.index, count);
      row.index[across_] += count;
      row.columns -= count;
    }
  }

  /// The edges are computed first, as an output may be an input too.
  void run_band(const block_place& band) {
    move_edges<true>(band, outputs_, operands_);
    std::copy_n(tiles_, operands_, edge_.pointers);
    edge_.run(band.rows * cut_.edges());

    shape first = band.index;
    first[across_] = cut_.left;
    run_from(first, band.rows * cut_.columns - cut_.edges());
    move_edges<false>(band, 0, outputs_);
  }

  /// For the operands [first, end), those of each element size together.
  template <bool IntoTiles>
  void move_edges(const block_place& band, std::size_t first, std::size_t end) const {
    for (int size = 1; size <= 16; size *= 2) {
      edge_column* listed = columns_;
      for (std::size_t i = first; i < end; ++i) {
        if (bytes(i) != size || first_use(i) != i) continue;
        shape index = band.index;
        for (std::int64_t edge = 0; edge < cut_.edges(); ++edge) {
          index[across_] = edge < cut_.left ? edge : cut_.columns - cut_.edges() + edge;
          *listed++ = {address(i, index), tiles_[i] + edge * band.rows * size};
        }
      }
      if (listed == columns_) continue;
      with_constant_size(size, [&](auto constant) {
        move_columns<IntoTiles, constant>({columns_, static_cast<std::size_t>(listed - columns_)}, band.rows,
                                          cut_.columns);
      });
    }
  }

  /// Goes row by row, as the columns share cache lines that the next rows may well evict.
  template <bool IntoTiles, std::int64_t Bytes>
  static void move_columns(array_ref<const edge_column> columns, std::int64_t rows, std::int64_t pitch) {
    for (std::int64_t row = 0; row < rows; ++row) {
      for (const edge_column& each : columns) {
        std::byte* const in_band = each.in_band + row * pitch * Bytes;
        std::byte* const in_tile = each.in_tile + row * Bytes;
        std::memcpy(IntoTiles ? in_tile : in_band, IntoTiles ? in_band : in_tile, Bytes);
      }
    }
  }

  const walk& plan_;
  const stencil_shape& cut_;
  std::size_t outputs_;
  std::size_t operands_;

  int down_;
  int across_;
  scratch memory_;
  dense_runner inner_;
  dense_runner edge_;
  std::byte** tiles_;
  edge_column* columns_;
};

/// Returns false, having done nothing, if the launch has look-ups or rows that need packing.
VKX_OUTLINE bool run_stencil(const launch& work, const walk& given, bool stream) {
  walk plan = given;
  if (plan.rank() == 1) plan.insert_unit_row_axis();
  const stencil_shape cut(plan, work.outputs.size() + work.inputs.size());
  if (!cut.suits()) return false;

  const int down = plan.rank() - 2;
  const block_size piece{1, stencil_shape::longest_piece, false};
  const shape counts = block_counts(plan, piece);
  share_elements(checked_size("eval", counts), work.space.size, [&](std::int64_t next, std::int64_t end) {
    stencil_runner runner(work, plan, cut, stream);
    while (next < end) {
      block_place block = locate_block(plan, piece, counts, next);
      block.rows = std::min({end - next, plan.extents[down] - block.index[down], cut.band_rows()});
      next += runner.run_rows(block);
    }
  });
  return true;
}

}  // namespace vkx::detail
