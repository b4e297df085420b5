// Reads an input that has detours. Blocks are cut where a wrap turns, so that a roll stays dense runs;
// look-ups are gathered.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <optional>
#include <span>
#include <type_traits>

#include "vkx/core/bad_index.hpp"
#include "vkx/cpu/operand_blocks.hpp"
#include "vkx/cpu/threads.hpp"

namespace vkx::detail {

template <class Index>
void add_looked_up(const detour& path, std::int64_t at, std::int64_t step, std::span<std::int64_t> offsets) {
  const auto* const indices = reinterpret_cast<const Index*>(path.indices.memory->host);
  const std::int64_t extent = path.extent;
  const std::int64_t stride = path.stride;
  for (std::int64_t& offset : offsets) {
    const Index index = indices[at];
    at += step;
    auto place = static_cast<std::int64_t>(+index);
    if (std::is_signed_v<Index> && place < 0) place += extent;
    if (static_cast<std::uint64_t>(place) >= static_cast<std::uint64_t>(extent)) refuse_index(index, extent);
    offset += place * stride;
  }
}

/// Adds a detour's term to each offset, for the indices that lie `step` apart from `at` on. Refuses a bad
/// one.
VKX_OUTLINE void add_detour(const detour& path, std::int64_t at, std::int64_t step,
                            std::span<std::int64_t> offsets) {
  switch (path.indices.type) {
    case dtype::int8: return add_looked_up<std::int8_t>(path, at, step, offsets);
    case dtype::uint8: return add_looked_up<std::uint8_t>(path, at, step, offsets);
    case dtype::int16: return add_looked_up<std::int16_t>(path, at, step, offsets);
    case dtype::uint16: return add_looked_up<std::uint16_t>(path, at, step, offsets);
    case dtype::int32: return add_looked_up<std::int32_t>(path, at, step, offsets);
    case dtype::uint32: return add_looked_up<std::uint32_t>(path, at, step, offsets);
    case dtype::int64: return add_looked_up<std::int64_t>(path, at, step, offsets);
    case dtype::uint64: return add_looked_up<std::uint64_t>(path, at, step, offsets);
    default:
      for (std::int64_t& offset : offsets) {
        offset += at < 0 ? path.turn() : 0;
        at += step;
      }
  }
}

/// How many offsets are worked out at a time.
inline constexpr std::int64_t gathered_run = 512;

class detoured_input {
 public:
  detoured_input(const walk& plan, const walk::operand& input)
      : input_(input),
        detours_(detours_of(*input.elements)),
        indices_(&plan.operands[input.first_detour]),
        down_(plan.rank() - 2),
        across_(plan.rank() - 1) {}

  /// Where the block starts, if each detour adds the same to all of it.
  std::optional<std::int64_t> straight_offset(const block_place& block) const {
    std::int64_t offset = input_.offset_at(block.index);
    for (std::size_t i = 0; i < detours_.size(); ++i) {
      const std::int64_t first = indices_[i].offset_at(block.index);
      const std::int64_t down = indices_[i].strides[down_] * (block.rows - 1);
      const std::int64_t across = indices_[i].strides[across_] * (block.columns - 1);
      if (detours_[i].wraps()) {
        for (const std::int64_t corner : {down, across, down + across}) {
          if ((first < 0) != (first + corner < 0)) return std::nullopt;
        }
        offset += first < 0 ? detours_[i].turn() : 0;
      } else {
        if (down != 0 || across != 0) return std::nullopt;
        add_detour(detours_[i], first, 0, {&offset, 1});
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
    if (const std::int64_t rows = before_turn(block.index, down_, across_); rows < block.rows) {
      copy_part(0, 0, rows, block.columns);
      copy_part(rows, 0, block.rows - rows, block.columns);
    } else if (const std::int64_t columns = before_turn(block.index, across_, down_);
               columns < block.columns) {
      copy_part(0, 0, block.rows, columns);
      copy_part(0, columns, block.rows, block.columns - columns);
    } else if (block.columns < std::min<std::int64_t>(block.rows, 16)) {
      for (std::int64_t column = 0; column < block.columns; ++column)
        gather(tile.at(0, column), tile.row_step, moved(block.index, 0, column), down_, block.rows);
    } else if (block.rows > 1) {
      for (std::int64_t row = 0; row < block.rows; ++row) copy_part(row, 0, 1, block.columns);
    } else {
      gather(tile.first, tile.column_step, block.index, across_, block.columns);
    }
  }

 private:
  shape moved(shape index, std::int64_t rows, std::int64_t columns) const {
    index[down_] += rows;
    index[across_] += columns;
    return index;
  }

  /// How many steps along `axis` come before the first turn of the wraps that follow it and not `other`.
  std::int64_t before_turn(const shape& index, int axis, int other) const {
    std::int64_t fewest = max_elements;
    for (std::size_t i = 0; i < detours_.size(); ++i) {
      if (!detours_[i].wraps() || indices_[i].strides[other] != 0) continue;
      const std::int64_t first = indices_[i].offset_at(index);
      const std::int64_t step = indices_[i].strides[axis];
      if (first < 0 && step > 0) fewest = std::min(fewest, divide_up(-first, step));
      if (first >= 0 && step < 0) fewest = std::min(fewest, first / -step + 1);
    }
    return fewest;
  }

  /// Copies `count` elements along one axis, one by one.
  void gather(std::byte* to, std::int64_t to_step, shape index, int axis, std::int64_t count) const {
    std::array<std::int64_t, gathered_run> room;
    for (; count > 0; count -= gathered_run, index[axis] += gathered_run) {
      const std::span offsets(room.data(), static_cast<std::size_t>(std::min(count, gathered_run)));
      std::int64_t next = input_.offset_at(index);
      const std::int64_t step = input_.strides[axis];
      for (std::int64_t& offset : offsets) offset = std::exchange(next, next + step);
      for (std::size_t i = 0; i < detours_.size(); ++i)
        add_detour(detours_[i], indices_[i].offset_at(index), indices_[i].strides[axis], offsets);

      const storage* const memory = input_.elements->memory.get();
      const std::byte* const from = memory == nullptr ? nullptr : memory->host;
      with_constant_size(input_.elements->element_bytes(), [=](auto bytes) {
        std::int64_t filled = 0;
        for (const std::int64_t& offset : offsets) {
          if constexpr (bytes == sizeof offset) {
            if (from == nullptr) {  // positions are their own offsets
              std::memcpy(to + to_step * filled++, &offset, bytes);
              continue;
            }
          }
          std::memcpy(to + to_step * filled++, from + offset * std::int64_t{bytes}, bytes);
        }
      });
      if (count > gathered_run) to += gathered_run * to_step;
    }
  }

  const walk::operand& input_;
  std::span<const detour> detours_;
  const walk::operand* indices_;
  int down_;
  int across_;
};

VKX_OUTLINE block_layout read_detoured(const walk& plan, const walk::operand& input, const block_place& block,
                                       block_layout tile, bool may_stay) {
  const detoured_input reader(plan, input);
  if (const auto offset = may_stay ? reader.straight_offset(block) : std::nullopt)
    return layout_of(input, *offset);
  reader.copy(tile, block);
  return tile;
}

VKX_OUTLINE void check_indices(const view& input) {
  for (const detour& path : detours_of(input)) {
    if (path.wraps()) continue;
    const view distinct = without_repeats(path.indices);
    const walk plan = plan_walk(distinct.extents, {}, std::array{&distinct});
    const int last = plan.rank() - 1;
    shape runs = plan.extents;
    runs[last] = divide_up(runs[last], gathered_run);
    share_among_threads(
        checked_size("take", runs), distinct.size >= parallel_elements,
        [&](std::int64_t first, std::int64_t end) {
          for (std::int64_t run = first; run < end; ++run) {
            shape index = index_at(run, runs);
            index[last] *= gathered_run;
            const std::int64_t count = std::min(gathered_run, plan.extents[last] - index[last]);
            std::array<std::int64_t, gathered_run> unused;
            std::fill_n(unused.begin(), count, 0);
            add_detour(path, plan.operands[0].offset_at(index), plan.operands[0].strides[last],
                       {unused.data(), static_cast<std::size_t>(count)});
          }
        });
  }
}

inline constexpr detour_code cpu_detour_code{read_detoured, check_indices};

}  // namespace vkx::detail
