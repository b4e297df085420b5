// Reads an input that has gathers. Blocks are cut where a wrap turns, so that a roll stays dense runs;
// look-ups are gathered.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <type_traits>
#include <utility>

#include "vkx/cpu/gather.hpp"
#include "vkx/cpu/operand_blocks.hpp"
#include "vkx/cpu/threads.hpp"

namespace vkx::detail {

/// Adds a gather's terms to `offsets`, for indices that lie `step` apart from `at` on.
VKX_OUTLINE void add_gather_term(const gather_term& path, std::int64_t at, std::int64_t step,
                                 array_ref<std::int64_t> offsets) {
  if (path.wraps()) {
    for (std::int64_t& offset : offsets) offset += std::exchange(at, at + step) < 0 ? path.turn() : 0;
    return;
  }
  with_indices(path, [=, extent = path.extent, stride = path.stride](const auto* indices) {
    indices += at;
    for (std::int64_t i = 0; i < std::ssize(offsets); ++i)
      offsets.begin()[i] += checked_place(indices[i * step], extent) * stride;
  });
}

/// How many of a wrap's indices, from `first` on, have its sign.
inline std::int64_t steps_before_turn(std::int64_t first, std::int64_t step) {
  if (first < 0 && step > 0) return divide_up(-first, step);
  return first >= 0 && step < 0 ? first / -step + 1 : max_elements;
}

/// How many offsets are worked out at a time.
inline constexpr std::int64_t gathered_run = 256;

class gathered_input {
 public:
  gathered_input(const walk& plan, const walk::operand& input)
      : extents_(plan.extents),
        input_(input),
        gathers_(gathers_of(*input.elements)),
        indices_(&plan.operands[input.first_gather]),
        down_(plan.rank() - 2),
        across_(plan.rank() - 1) {}

  /// Where the block starts, if each gather adds the same to all of it.
  std::optional<std::int64_t> straight_offset(const block_place& block) const {
    std::int64_t offset = input_.offset_at(block.index);
    for (std::size_t i = 0; i < gathers_.size(); ++i) {
      const std::int64_t first = indices_[i].offset_at(block.index);
      const std::int64_t down = indices_[i].strides[down_] * (block.rows - 1);
      const std::int64_t across = indices_[i].strides[across_] * (block.columns - 1);
      if (gathers_[i].wraps()) {
        for (const std::int64_t corner : {down, across, down + across}) {
          if ((first < 0) != (first + corner < 0)) return std::nullopt;
        }
        offset += first < 0 ? gathers_[i].turn() : 0;
      } else {
        if (down != 0 || across != 0) return std::nullopt;
        add_gather_term(gathers_[i], first, 0, {&offset, 1});
      }
    }
    return offset;
  }

  void copy(block_layout tile, const block_place& block) const {
    if (const auto offset = straight_offset(block))
      return pack(tile, input_, *offset, block.rows, block.columns);
    const auto copy_part = [&](std::int64_t row, std::int64_t column, std::int64_t rows,
                               std::int64_t columns) {
      copy({tile.at(row, column), tile.row_step, tile.column_step},
           {moved(block.index, row, column), rows, columns});
    };
    const bool is_narrow = block.columns < std::min<std::int64_t>(block.rows, 16);
    if (const std::int64_t rows = before_turn(block.index, down_, across_); rows < block.rows) {
      copy_part(0, 0, rows, block.columns);
      copy_part(rows, 0, block.rows - rows, block.columns);
    } else if (const std::int64_t columns = before_turn(block.index, across_, down_);
               columns < block.columns) {
      copy_part(0, 0, block.rows, columns);
      copy_part(0, columns, block.rows, block.columns - columns);
    } else if (block.columns == 1 || (!any_follows(across_) && (is_narrow || has_runs()))) {
      gather(tile, block.index, down_, block.rows, block.columns);
    } else if (is_narrow) {
      for (std::int64_t column = 0; column < block.columns; ++column) copy_part(0, column, block.rows, 1);
    } else if (block.rows > 1) {
      for (std::int64_t row = 0; row < block.rows; ++row) copy_part(row, 0, 1, block.columns);
    } else {
      gather({tile.first, tile.column_step, 0}, block.index, across_, block.columns, 1);
    }
  }

 private:
  shape moved(shape index, std::int64_t rows, std::int64_t columns) const {
    index[down_] += rows;
    index[across_] += columns;
    return index;
  }

  /// How many steps along `axis` come before the first turn of the wraps that do not follow `other`.
  std::int64_t before_turn(const shape& index, int axis, int other) const {
    std::int64_t fewest = max_elements;
    for (std::size_t i = 0; i < gathers_.size(); ++i) {
      if (!gathers_[i].wraps() || indices_[i].strides[other] != 0) continue;
      fewest = std::min(fewest, steps_before_turn(indices_[i].offset_at(index), indices_[i].strides[axis]));
    }
    return fewest;
  }

  bool has_runs() const { return input_.elements->memory && input_.strides[across_] == 1; }

  bool any_follows(int axis) const {
    return std::any_of(indices_, indices_ + gathers_.size(),
                       [&](const walk::operand& each) { return each.strides[axis] != 0; });
  }

  /// Fills a row of `to` for each of `count` steps along `axis`, with the `width` elements across from there.
  void gather(block_layout to, shape index, int axis, std::int64_t count, std::int64_t width) const {
    const storage* const memory = input_.elements->memory.get();
    const std::int64_t bytes = input_.elements->element_bytes();
    const bool is_one_run = memory != nullptr && (width == 1 || has_runs());
    if (is_one_run && gathers_at_once(to, index, axis, count, width * bytes)) return;
    std::array<std::int64_t, gathered_run> room;
    for (std::int64_t done = 0; done < count; done += gathered_run, index[axis] += gathered_run) {
      const array_ref offsets(room.data(), static_cast<std::size_t>(std::min(count - done, gathered_run)));
      std::int64_t next = input_.offset_at(index);
      const std::int64_t step = input_.strides[axis];
      for (std::int64_t& offset : offsets) offset = std::exchange(next, next + step);
      for (std::size_t i = 0; i < gathers_.size(); ++i)
        add_gather_term(gathers_[i], indices_[i].offset_at(index), indices_[i].strides[axis], offsets);

      if (memory == nullptr) {
        std::int64_t row = done;
        for (const std::int64_t offset : offsets) pack({to.at(row++, 0), 0, 0}, input_, offset, 1, width);
        continue;
      }
      for (std::int64_t column = 0; column < (is_one_run ? 1 : width); ++column) {
        const offset_runs runs{memory->host + column * input_.strides[across_] * bytes, room.data(), bytes};
        copy_runs({to.at(done, column), to.row_step, 0}, runs, std::ssize(offsets),
                  is_one_run ? width * bytes : bytes);
      }
    }
  }

  /// The usual `take`: one look-up with dense indices of a usual type, and nothing else that moves.
  bool gathers_at_once(block_layout to, const shape& index, int axis, std::int64_t count,
                       std::int64_t run_bytes) const {
    const gather_term& path = gathers_[0];
    if (gathers_.size() > 1 || path.wraps() || input_.strides[axis] != 0 || indices_->strides[axis] != 1)
      return false;
    const std::int64_t bytes = input_.elements->element_bytes();
    // Memory takes about as long to answer as 4 KiB of runs take to copy.
    const std::int64_t lead =
        std::min({extents_[axis] - index[axis] - count, 4096 / run_bytes + 1, std::int64_t{64}});
    bool is_done = false;
    with_indices(path, [&]<class Index>(const Index* indices) {
      if constexpr (std::is_signed_v<Index> && sizeof(Index) >= 4) {
        const indexed_runs<Index> runs{input_.elements->memory->host + input_.offset_at(index) * bytes,
                                       indices + indices_->offset_at(index), path.extent, path.stride * bytes,
                                       lead};
        if (run_bytes == bytes && path.stride == 1 && to.row_step == bytes) {
          with_constant_size(bytes, [&](auto size) { gather_elements<size>(to.first, runs, count); });
        } else {
          copy_runs(to, runs, count, run_bytes);
        }
        is_done = true;
      }
    });
    return is_done;
  }

  const shape& extents_;
  const walk::operand& input_;
  array_ref<const gather_term> gathers_;
  const walk::operand* indices_;
  int down_;
  int across_;
};

VKX_OUTLINE block_layout read_gathered(const walk& plan, const walk::operand& input, const block_place& block,
                                       block_layout tile, bool may_stay) {
  const gathered_input reader(plan, input);
  if (const auto offset = may_stay ? reader.straight_offset(block) : std::nullopt)
    return layout_of(input, *offset);
  reader.copy(tile, block);
  return tile;
}

VKX_OUTLINE void check_indices(const view& input) {
  for (const gather_term& path : gathers_of(input)) {
    if (path.wraps()) continue;
    const view distinct = without_repeats(path.indices);
    const walk plan = plan_walk(distinct.extents, {}, std::array{&distinct});
    const int last = plan.rank() - 1;
    constexpr std::int64_t piece = 4096;
    const std::int64_t step = plan.operands[0].strides[last];
    shape pieces = plan.extents;
    pieces[last] = divide_up(pieces[last], piece);
    share_elements(checked_size("take", pieces), distinct.size, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t number = first; number < end; ++number) {
        shape index = index_at(number, pieces);
        index[last] *= piece;
        const std::int64_t count = std::min(piece, plan.extents[last] - index[last]);
        const std::int64_t start = plan.operands[0].offset_at(index);
        with_indices(path,
                     [&](const auto* indices) { check_run(indices + start, step, count, path.extent); });
      }
    });
  }
}

}  // namespace vkx::detail
