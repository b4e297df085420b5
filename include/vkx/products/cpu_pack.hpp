// Copies a block of a factor into dense rows. Either side of the block may span several axes of any strides.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "vkx/cpu/operand_blocks.hpp"
#include "vkx/products/task.hpp"

namespace vkx::detail {

/// Some consecutive indices of a walk.
struct index_range {
  const walk& along;
  std::int64_t first;
  std::int64_t count;

  /// Calls `use(done, index, length)` for each run along the innermost axis.
  void for_each_run(const auto& use) const {
    const int last = along.rank() - 1;
    shape index = index_at(first, along.extents);
    for (std::int64_t done = 0; done < count;) {
      const std::int64_t length = std::min(count - done, along.extents[last] - index[last]);
      use(done, index, length);
      done += length;
      index[last] = 0;
      for (int axis = last - 1; axis >= 0 && ++index[axis] == along.extents[axis]; --axis) index[axis] = 0;
    }
  }

  /// Calls `use(done, offset, length)` for each run that is even in one operand.
  void for_each_run_in(std::size_t operand, const auto& use) const {
    if (is_even(along, operand)) return use(0, first * inner_stride(along, operand), count);
    for_each_run([&](std::int64_t done, const shape& index, std::int64_t length) {
      use(done, along.operands[operand].offset_at(index), length);
    });
  }
};

/// Packs blocks of one operand that all have the same rows.
class row_packer {
 public:
  row_packer(std::size_t operand, const view& elements)
      : operand_(operand), bytes_(elements.element_bytes()) {}

  /// Always from the same walk.
  VKX_OUTLINE void choose_rows(const index_range& rows) {
    if (std::exchange(first_, rows.first) == rows.first && std::ssize(offsets_) == rows.count) return;
    offsets_.resize(static_cast<std::size_t>(rows.count));
    step_ = inner_stride(rows.along, operand_) * bytes_;
    rows.for_each_run_in(operand_, [&](std::int64_t done, std::int64_t offset, std::int64_t length) {
      for (std::int64_t i = 0; i < length; ++i) offsets_[done + i] = offset * bytes_ + i * step_;
      are_even_ = done == 0;
    });
  }

  /// `pitch` is in elements.
  VKX_OUTLINE void pack(std::byte* to, std::int64_t pitch, std::byte* corner,
                        const index_range& columns) const {
    const std::int64_t column_step = inner_stride(columns.along, operand_) * bytes_;
    const std::int64_t rows = std::ssize(offsets_);
    columns.for_each_run_in(operand_, [&](std::int64_t done, std::int64_t offset, std::int64_t length) {
      const block_layout target{to + done * bytes_, pitch * bytes_, bytes_};
      std::byte* const from = corner + offset * bytes_;
      if (column_step == bytes_) return copy_runs<widest_move>(target, from, length * bytes_);
      if (are_even_)
        return copy_block(bytes_, target, {from + offsets_[0], step_, column_step}, rows, length);
      with_constant_size(bytes_, [&](auto size) {
        for (std::int64_t row = 0; row < rows; ++row) {
          for (std::int64_t i = 0; i < length; ++i)
            std::memcpy(target.at(row, i), from + offsets_[row] + i * column_step, size);
        }
      });
    });
  }

 private:
  static constexpr std::int64_t widest_move = std::max(VKX_REGISTER_BYTES, 16);

  /// With the widest moves that fit, of which the last overlaps the one before.
  template <std::int64_t Move>
  void copy_runs(const block_layout& target, const std::byte* from, std::int64_t bytes) const {
    if constexpr (Move > 1) {
      if (bytes < Move) return copy_runs<Move / 2>(target, from, bytes);
    }
    constexpr std::size_t rows_ahead = 8;
    const std::int64_t* const offsets = offsets_.data();
    const std::size_t rows = offsets_.size();
    const std::int64_t pitch = target.row_step;
    std::byte* to = target.first;
    for (std::size_t row = 0; row < rows; ++row, to += pitch) {
      const std::byte* const source = from + offsets[row];
      const std::byte* const later = from + offsets[std::min(row + rows_ahead, rows - 1)];
      for (std::int64_t at = 0; at < bytes - Move; at = opaque_count(at + Move)) {
        prefetch(later, at);
        std::memcpy(to + at, source + at, Move);
      }
      prefetch(later, bytes - 1);
      std::memcpy(to + bytes - Move, source + bytes - Move, Move);
    }
  }

  std::size_t operand_;
  int bytes_;
  small_vector<std::int64_t> offsets_;  // in bytes
  std::int64_t first_ = -1;
  std::int64_t step_ = 0;
  bool are_even_ = true;
};

}  // namespace vkx::detail
