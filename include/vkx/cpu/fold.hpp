// The CPU loops that fold a block with one op. They are compiled once for each op and type.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <numeric>

#include "vkx/core/launch.hpp"
#include "vkx/cpu/in_memory.hpp"
#include "vkx/cpu/short_rows.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class Op, class T>
class block_folder {
 public:
  VKX_FLATTEN static void each_row(const dense_rows& given, std::byte* results) {
    const dense_rows block = given;  // or each store might change it
    std::int64_t row = 0;
    if constexpr (width > 1) {
      if (block.columns < width && block.pitch == block.columns * std::int64_t{sizeof(T)})
        row = fold_short_rows(block, results);
    }
    for (; row < block.rows; ++row) {
      const std::byte* const first = block.first + row * block.pitch;
      if (block.columns < width) {
        fold_down<narrow>({first, sizeof(T), block.columns, 1}, 0, results + row * std::int64_t{sizeof(T)});
      } else {
        std::array<std::byte, width * sizeof(T)> lanes;
        wide::store(lanes.data(), 0,
                    fold_across<width / 2>(fold_to_vector(first, block.columns, block.bytes_ahead)));
        narrow::store(results, row, narrow::load(lanes.data()));
      }
    }
  }

  /// `results` may be the first row.
  VKX_FLATTEN static void each_column(const dense_rows& block, std::byte* results) {
    std::int64_t column = 0;
    for (; column + width <= block.columns; column += width) fold_down<wide>(block, column, results);
    for (; column < block.columns; ++column) fold_down<narrow>(block, column, results);
  }

 private:
  using family = host_family<sizeof(T)>;
  using wide = in_memory<T, family>;
  using narrow = in_memory<T, single_family>;
  static constexpr std::int64_t width = family::width;

  template <class Memory>
  VKX_INLINE static void fold_down(const dense_rows& block, std::int64_t column, std::byte* results) {
    auto total = Memory::load(block.first, column);
    for (std::int64_t row = 1; row < block.rows; ++row) {
      total = Op::formula(total, Memory::load(block.first + row * block.pitch, column));
    }
    Memory::store(results, column, total);
  }

  VKX_INLINE static std::int64_t fold_shortest_rows(const dense_rows& block, std::byte* results) {
    if constexpr (paired_element<T>) {
      return 0;
    } else {
      return with_short_length(
          block.columns,
          [&]<std::size_t Columns>(std::integral_constant<std::size_t, Columns>) VKX_INLINE_LAMBDA {
            for (std::int64_t next = 0; next < block.rows; next += width) {
              const std::int64_t row = std::min(next, block.rows - width);
              const std::byte* const first = block.first + row * block.pitch;
              prefetch_lines<Columns * width * sizeof(T)>(first, 2 * block.bytes_ahead);
              const auto fields = wide::template load_records<Columns>(first);
              auto total = fields[0];
              VKX_UNROLL
              for (std::size_t i = 1; i < Columns; ++i) total = Op::formula(total, fields[i]);
              wide::store(results, row, total);
            }
            return block.rows;
          });
    }
  }

  /// Of rows that lie end to end, one to a lane. Returns how many it has done: its reads run on into later
  /// rows, so it leaves the last few.
  VKX_INLINE static std::int64_t fold_short_rows(const dense_rows& block, std::byte* results) {
    constexpr std::int64_t side = 16 / sizeof(T);
    if (block.rows >= width && fold_shortest_rows(block, results) > 0) return block.rows;
    const std::int64_t rows = block.rows - divide_up((side - block.columns % side) % side, block.columns);
    if (rows < width) return 0;
    for (std::int64_t next = 0; next < rows; next += width) {
      const std::int64_t row = std::min(next, rows - width);
      typename wide::V total = wide::repeat(T{});
      for (std::int64_t column = 0; column < block.columns; column += side) {
        const auto some = wide::load_columns(
            block.first + row * block.pitch + column * std::int64_t{sizeof(T)}, block.pitch);
        total = column == 0 ? some[0] : Op::formula(total, some[0]);
        VKX_UNROLL
        for (std::int64_t i = 1; i < side; ++i) {
          if (column + i < block.columns) total = Op::formula(total, some.begin()[i]);
        }
      }
      wide::store(results, row, total);
    }
    return rows;
  }

  VKX_INLINE static auto fold_four(const std::byte* first, std::int64_t at, std::int64_t bytes_ahead) {
    prefetch_lines<4 * width * sizeof(T)>(first, at * std::int64_t{sizeof(T)} + bytes_ahead);
    return Op::formula(Op::formula(wide::load(first, at), wide::load(first, at + width)),
                       Op::formula(wide::load(first, at + 2 * width), wide::load(first, at + 3 * width)));
  }

  /// Of groups of four vectors: in a row while they are few, and otherwise by halves.
  VKX_FLAT_OUTLINE static typename wide::V fold_groups(const std::byte* first, std::int64_t at,
                                                       std::int64_t groups, std::int64_t bytes_ahead) {
    if (groups > 16) {
      const std::int64_t half = groups / 2;
      const auto earlier = fold_groups(first, at, half, bytes_ahead);
      return Op::formula(earlier, fold_groups(first, at + 4 * width * half, groups - half, bytes_ahead));
    }
    auto total = fold_four(first, at, bytes_ahead);
    while (--groups > 0) total = Op::formula(total, fold_four(first, at += 4 * width, bytes_ahead));
    return total;
  }

  /// Of at least one vector's worth of elements.
  VKX_INLINE static typename wide::V fold_to_vector(const std::byte* first, std::int64_t count,
                                                    std::int64_t bytes_ahead) {
    const std::int64_t groups = count / (4 * width);
    auto total = groups > 1   ? fold_groups(first, 0, groups, bytes_ahead)
                 : groups > 0 ? fold_four(first, 0, bytes_ahead)
                              : wide::load(first, 0);
    std::int64_t at = groups > 0 ? 4 * width * groups : width;
    for (; at + width <= count; at += width) total = Op::formula(total, wide::load(first, at));
    if (at == count) return total;
    // The last vector overlaps the one before, so only some of its lanes count.
    const auto is_new = in_memory<std::int32_t, family>::load(lane_numbers.data()) >= at + width - count;
    return select(is_new, Op::formula(total, wide::load(first, count - width)), total);
  }

  /// Of the lanes of one vector, by halves. The first lane gets the result.
  template <int Distance>
  VKX_INLINE static typename wide::V fold_across(const typename wide::V& x) {
    if constexpr (Distance == 0) {
      return x;
    } else {
      return fold_across<Distance / 2>(Op::formula(x, exchanged<Distance>(x)));
    }
  }

  static constexpr std::array<std::int32_t, width> lane_numbers = [] {
    std::array<std::int32_t, width> numbers{};
    std::iota(numbers.begin(), numbers.end(), 0);
    return numbers;
  }();
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
