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
#include <utility>

#include "vkx/core/bad_index.hpp"
#include "vkx/cpu/operand_blocks.hpp"
#include "vkx/cpu/threads.hpp"

namespace vkx::detail {

template <class Index, class Use>
void for_each_looked_up(const detour& path, std::int64_t at, std::int64_t step, std::int64_t count, Use use) {
  const auto* const indices = reinterpret_cast<const Index*>(path.indices.memory->host) + at;
  const std::int64_t extent = path.extent;
  const std::int64_t stride = path.stride;
  for (std::int64_t i = 0; i < count; ++i) {
    const Index index = indices[i * step];
    auto place = static_cast<std::int64_t>(+index);
    if (std::is_signed_v<Index> && place < 0) place += extent;
    if (static_cast<std::uint64_t>(place) >= static_cast<std::uint64_t>(extent)) refuse_index(index, extent);
    use(i, place * stride);
  }
}

/// Calls `use(i, term)` with a detour's term for each of `count` indices, which lie `step` apart from `at`
/// on. Refuses a bad one.
template <class Use>
void for_each_term(const detour& path, std::int64_t at, std::int64_t step, std::int64_t count, Use use) {
  switch (path.indices.type) {
    case dtype::int8: return for_each_looked_up<std::int8_t>(path, at, step, count, use);
    case dtype::uint8: return for_each_looked_up<std::uint8_t>(path, at, step, count, use);
    case dtype::int16: return for_each_looked_up<std::int16_t>(path, at, step, count, use);
    case dtype::uint16: return for_each_looked_up<std::uint16_t>(path, at, step, count, use);
    case dtype::int32: return for_each_looked_up<std::int32_t>(path, at, step, count, use);
    case dtype::uint32: return for_each_looked_up<std::uint32_t>(path, at, step, count, use);
    case dtype::int64: return for_each_looked_up<std::int64_t>(path, at, step, count, use);
    case dtype::uint64: return for_each_looked_up<std::uint64_t>(path, at, step, count, use);
    default:
      for (std::int64_t i = 0; i < count; ++i) use(i, at + i * step < 0 ? path.turn() : 0);
  }
}

/// Adds those terms to `offsets`. Given the `elements` that these then lead to, it starts fetching them, so
/// that the arithmetic overlaps the wait for memory.
VKX_OUTLINE void add_detour(const detour& path, std::int64_t at, std::int64_t step,
                            std::span<std::int64_t> offsets, const std::byte* elements = nullptr,
                            std::int64_t bytes = 0) {
  for_each_term(path, at, step, std::ssize(offsets),
                [=, first = offsets.data()](std::int64_t i, std::int64_t term) {
                  first[i] += term;
                  if (elements != nullptr) prefetch(elements, first[i] * bytes);
                });
}

/// Row `i` of `to` gets `width` elements, `stride` apart, from `offsets[i]` on.
template <std::int64_t Bytes>
void copy_from_offsets(block_layout to, const std::byte* from, std::span<const std::int64_t> offsets,
                       std::int64_t width, std::int64_t stride) {
  for (std::int64_t column = 0; column < width; ++column) {
    std::int64_t row = 0;
    for (const std::int64_t offset : offsets)
      std::memcpy(to.at(row++, column), from + (offset + column * stride) * Bytes, Bytes);
  }
}

/// How many of a wrap's indices, from `first` on, have its sign.
inline std::int64_t steps_before_turn(std::int64_t first, std::int64_t step) {
  if (first < 0 && step > 0) return divide_up(-first, step);
  return first >= 0 && step < 0 ? first / -step + 1 : max_elements;
}

/// How many offsets are worked out at a time.
inline constexpr std::int64_t gathered_run = 256;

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
    const bool is_narrow = block.columns < std::min<std::int64_t>(block.rows, 16);
    if (const std::int64_t rows = before_turn(block.index, down_, across_); rows < block.rows) {
      copy_part(0, 0, rows, block.columns);
      copy_part(rows, 0, block.rows - rows, block.columns);
    } else if (const std::int64_t columns = before_turn(block.index, across_, down_);
               columns < block.columns) {
      copy_part(0, 0, block.rows, columns);
      copy_part(0, columns, block.rows, block.columns - columns);
    } else if (is_narrow && (block.columns == 1 || !any_follows(across_))) {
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
    for (std::size_t i = 0; i < detours_.size(); ++i) {
      if (!detours_[i].wraps() || indices_[i].strides[other] != 0) continue;
      fewest = std::min(fewest, steps_before_turn(indices_[i].offset_at(index), indices_[i].strides[axis]));
    }
    return fewest;
  }

  bool any_follows(int axis) const {
    return std::any_of(indices_, indices_ + detours_.size(),
                       [&](const walk::operand& each) { return each.strides[axis] != 0; });
  }

  /// Fills a row of `to` for each of `count` steps along `axis`, with the `width` elements across from there.
  void gather(block_layout to, shape index, int axis, std::int64_t count, std::int64_t width) const {
    const storage* const memory = input_.elements->memory.get();
    const std::int64_t bytes = input_.elements->element_bytes();
    std::array<std::int64_t, gathered_run> room;
    for (std::int64_t done = 0; done < count; done += gathered_run, index[axis] += gathered_run) {
      const std::span offsets(room.data(), static_cast<std::size_t>(std::min(count - done, gathered_run)));
      std::int64_t next = input_.offset_at(index);
      const std::int64_t step = input_.strides[axis];
      for (std::int64_t& offset : offsets) offset = std::exchange(next, next + step);
      for (std::size_t i = 0; i < detours_.size(); ++i) {
        const bool is_last = i + 1 == detours_.size() && memory != nullptr;
        add_detour(detours_[i], indices_[i].offset_at(index), indices_[i].strides[axis], offsets,
                   is_last ? memory->host : nullptr, bytes);
      }

      const block_layout part{to.at(done, 0), to.row_step, to.column_step};
      if (memory != nullptr) {
        with_constant_size(bytes, [&](auto size) {
          copy_from_offsets<size>(part, memory->host, offsets, width, input_.strides[across_]);
        });
      } else {
        std::int64_t row = 0;
        for (const std::int64_t offset : offsets) pack({part.at(row++, 0), 0, 0}, input_, offset, 1, width);
      }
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
            for_each_term(path, plan.operands[0].offset_at(index), plan.operands[0].strides[last], count,
                          [](std::int64_t, std::int64_t) {});
          }
        });
  }
}

}  // namespace vkx::detail
