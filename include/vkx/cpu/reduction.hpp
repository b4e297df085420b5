// Reductions on the CPU: the kernel fills a tile, the reducer folds it, and the tiles' results are combined
// pairwise. How the work is cut depends on the shapes alone, so the thread count cannot change a bit.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "vkx/cpu/block_runner.hpp"
#include "vkx/cpu/threads.hpp"

namespace vkx::detail {

/// Combines a stream of equally long vectors as a binary counter carries, which is pairwise order.
class pairwise_stack {
 public:
  pairwise_stack(const reducer& fold, std::int64_t pitch, std::int64_t most_pushes, scratch& memory)
      : fold_(fold), pitch_(pitch) {
    const auto levels =
        static_cast<std::int64_t>(std::bit_width(static_cast<std::uint64_t>(most_pushes))) + 1;
    levels_ = memory.take<std::byte>(static_cast<std::size_t>(levels * pitch));
  }

  /// Where the next vector goes.
  std::byte* top() const { return levels_ + depth_ * pitch_; }

  void push(std::int64_t length) {
    ++depth_;
    for (std::int64_t count = ++pushes_; count % 2 == 0; count /= 2) merge(length);
  }

  /// The result, which lasts until the next push.
  std::byte* finish(std::int64_t length) {
    while (depth_ > 1) merge(length);
    depth_ = pushes_ = 0;
    return levels_;
  }

 private:
  void merge(std::int64_t length) {
    --depth_;
    fold_.fold_each_column({top() - pitch_, pitch_, 2, length}, top() - pitch_);
  }

  const reducer& fold_;
  std::int64_t pitch_;
  std::byte* levels_;
  std::int64_t depth_ = 0;
  std::int64_t pushes_ = 0;
};

class reduction_runner {
 public:
  explicit reduction_runner(const launch& work)
      : work_(work),
        target_(*work.outputs[0]),
        bytes_(target_.element_bytes()),
        in_tile_(dense_view(target_, target_.type, nullptr)),
        plan_(plan_walk(work.space.extents, work.outputs, work.inputs)) {
    plan_.operands[0].elements = &in_tile_;
    arrange();
    shape counts = block_counts(plan_, limit_);
    kept_counts_ = folded_counts_ = counts;
    for (int axis = 0; axis < plan_.rank(); ++axis) (is_kept(axis) ? folded_counts_ : kept_counts_)[axis] = 1;
    kept_blocks_ = checked_size("reduce", kept_counts_);
    folded_blocks_ = checked_size("reduce", folded_counts_);
  }

  void run() const {
    // With few results, threads take parts of each one's elements. Each part has a copy of the results.
    const bool is_large = work_.space.size >= parallel_elements;
    const std::int64_t most_parts =
        std::min({256 / kept_blocks_, folded_blocks_, work_.space.size / target_.size / 256});
    const std::int64_t parts = is_large ? std::max<std::int64_t>(most_parts, 1) : 1;
    const std::size_t part_bytes = target_.bytes();
    small_vector<std::byte> partial(parts > 1 ? static_cast<std::size_t>(parts) * part_bytes : 0);
    std::byte* const results = parts > 1 ? partial.data() : target_.host_address();

    share_elements(parts * kept_blocks_, work_.space.size, [&](std::int64_t first, std::int64_t end) {
      worker own(*this);
      for (std::int64_t task = first; task < end; ++task) {
        const std::int64_t part = task / kept_blocks_;
        own.fold(task % kept_blocks_, folded_blocks_ * part / parts, folded_blocks_ * (part + 1) / parts,
                 results + static_cast<std::size_t>(part) * part_bytes);
      }
    });
    if (parts == 1) return;
    const auto pitch = static_cast<std::int64_t>(part_bytes);
    for (std::int64_t left = parts; left > 1; left -= left / 2) {
      const std::int64_t pairs = left / 2;
      work_.fold->fold_each_column({results, (left - pairs) * pitch, 2, pairs * target_.size}, results);
    }
    std::memcpy(target_.host_address(), results, part_bytes);
  }

  /// Other offsets here make a worker fold other elements, into other results.
  walk& plan() { return plan_; }

  /// One thread's tiles.
  class worker {
   public:
    explicit worker(const reduction_runner& owner)
        : owner_(owner),
          blocks_(owner.work_, owner.plan_, owner.limit_, false),
          stack_(*owner.work_.fold,
                 (owner.is_kept(owner.plan_.rank() - 1) ? owner.limit_.columns : owner.limit_.rows) *
                     owner.bytes_,
                 owner.folded_blocks_, blocks_.memory()),
          turned_(blocks_.memory().take<std::byte>(
              static_cast<std::size_t>(owner.turns_blocks() ? tile_elements * owner.bytes_ : 0))) {}

    /// Does the whole reduction on this thread.
    void fold_all() {
      std::byte* const results =
          owner_.target_.memory->host + owner_.plan_.operands[0].offset * owner_.bytes_;
      for (std::int64_t kept = 0; kept < owner_.kept_blocks_; ++kept)
        fold(kept, 0, owner_.folded_blocks_, results);
    }

    /// Folds the blocks [first, end) that belong to one block of results.
    void fold(std::int64_t kept_block, std::int64_t first, std::int64_t end, std::byte* results) {
      const walk& plan = owner_.plan_;
      const int last = plan.rank() - 1;
      const block_place kept = locate_block(plan, owner_.limit_, owner_.kept_counts_, kept_block);
      const int along = owner_.is_kept(last) ? last : last - 1;
      const std::int64_t length = !owner_.is_kept(along) ? 1 : along == last ? kept.columns : kept.rows;
      const int bytes = owner_.bytes_;
      const walk::operand& output = plan.operands[0];
      std::byte* const target = results + (output.offset_at(kept.index) - output.offset) * bytes;
      if (owner_.folded_blocks_ == 1 && output.strides[along] == 1) return fold_block(kept, target);

      for (std::int64_t number = first; number < end; ++number) {
        block_place block = locate_block(plan, owner_.limit_, owner_.folded_counts_, number);
        for (int axis = 0; axis <= last; ++axis) block.index[axis] += kept.index[axis];
        if (owner_.is_kept(along)) (along == last ? block.columns : block.rows) = length;
        fold_block(block, stack_.top());
        stack_.push(length);
      }
      copy_block(bytes, {target, 0, output.strides[along] * bytes}, {stack_.finish(length), 0, bytes}, 1,
                 length);
    }

   private:
    void fold_block(const block_place& block, std::byte* results) {
      const int bytes = owner_.bytes_;
      const int last = owner_.plan_.rank() - 1;
      const reducer& op = *owner_.work_.fold;
      const bool folds_partly = owner_.folds_partly(block.columns);
      const block_layout values = blocks_.values(block, folds_partly);
      dense_rows rows{values.first, values.row_step, block.rows, block.columns, values.bytes_ahead};
      if (folds_partly) owner_.keep_what_is_left(rows);
      if (!owner_.is_kept(last)) {
        const bool folds_both = !owner_.is_kept(last - 1);
        if (folds_both && owner_.limit_.joins_rows) rows = {values.first, 0, 1, block.rows * block.columns};
        op.fold_each_row(rows, results);
        if (folds_both && rows.rows > 1) op.fold_each_row({results, 0, 1, rows.rows}, results);
      } else if (owner_.turns_blocks()) {  // turned on its side, a block of short rows has long ones
        rows = {turned_, block.rows * bytes, block.columns, block.rows};
        copy_block(bytes, {turned_, rows.pitch, bytes}, {values.first, bytes, values.row_step}, rows.rows,
                   rows.columns);
        op.fold_each_row(rows, results);
      } else {
        op.fold_each_column(rows, results);
      }
    }

    const reduction_runner& owner_;
    block_runner blocks_;
    pairwise_stack stack_;
    std::byte* turned_;
  };

 private:
  bool is_kept(int axis) const { return plan_.operands[0].strides[axis] != 0; }

  bool turns_blocks() const { return limit_.joins_rows && is_kept(plan_.rank() - 1); }

  bool folds_partly(std::int64_t columns) const {
    if (work_.partial_fold == nullptr || is_kept(plan_.rank() - 1) || limit_.joins_rows) return false;
    // A ragged row's tile must have room for its last vector and a partial result.
    const std::int64_t width = work_.partial_fold->width;
    return columns % width == 0 || columns > 2 * width;
  }

  /// After a partial fold: the elements beyond the whole vectors, and then the partial results.
  void keep_what_is_left(dense_rows& rows) const {
    const std::int64_t width = work_.partial_fold->width;
    const std::int64_t rest = rows.columns % width;
    if (rest != 0) rows.first += (width - rest) * bytes_;
    rows.columns = rest + divide_up(rows.columns - rest, vectors_per_partial * width) * width;
  }

  /// Chooses the block. It has a folded axis, so that it shrinks.
  void arrange() {
    bool folds_any = false;
    for (int axis = 0; axis < plan_.rank(); ++axis) folds_any = folds_any || !is_kept(axis);
    if (plan_.rank() == 1 || !folds_any) {
      plan_.insert_unit_row_axis();
      plan_.operands[0].strides[plan_.rank() - 2] = 0;
    }
    const int last = plan_.rank() - 1;
    const std::int64_t columns = plan_.extents[last];
    int rows = -1;
    for (int axis = last - 1; axis >= 0; --axis) {
      if (is_kept(axis) && is_kept(last)) continue;
      if (rows < 0 ||
          (plan_.extents[rows] * columns < tile_elements / 4 && plan_.extents[axis] > plan_.extents[rows])) {
        rows = axis;
      }
    }
    plan_.swap_axes(rows, last - 1);
    if (columns < 32) {
      limit_ = joined_rows(columns);
      if (!is_kept(last))
        limit_.rows *= work_.code == nullptr ? 4 : 2;  // nothing is turned, so more fits the cache
    } else if (is_kept(last)) {
      limit_ = {columns < tile_elements / 2 ? 16 : 8, std::min(columns, tile_elements), false};
    } else {
      // A tile that is written in full must fit the first-level cache.
      const bool fills_tile = work_.code != nullptr && !folds_partly(std::min(columns, 64 * tile_elements));
      const std::int64_t most = (fills_tile ? 2 : 64) * tile_elements;
      limit_ = {std::max<std::int64_t>(most / columns, 1), std::min(columns, most), false};
    }
  }

  const launch& work_;
  const view& target_;
  int bytes_;
  view in_tile_;  // stands in for the target, so that the kernel leaves its values in a tile
  walk plan_;
  block_size limit_{};
  shape kept_counts_;
  shape folded_counts_;
  std::int64_t kept_blocks_;
  std::int64_t folded_blocks_;
};

}  // namespace vkx::detail
