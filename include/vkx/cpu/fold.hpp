// The CPU loops that fold a block with one op. They are compiled once for each op and type.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "vkx/core/launch.hpp"
#include "vkx/cpu/in_memory.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class Op, class T>
class block_folder {
 public:
  static void each_row(const dense_rows& block, std::byte* results) {
    for (std::int64_t row = 0; row < block.rows; ++row) {
      narrow::store(results, row, fold_run(block.first + row * block.pitch, block.columns));
    }
  }

  /// `results` may be the first row.
  static void each_column(const dense_rows& block, std::byte* results) {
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

  VKX_INLINE static auto fold_four(const std::byte* first, std::int64_t at) {
    return Op::formula(Op::formula(wide::load(first, at), wide::load(first, at + width)),
                       Op::formula(wide::load(first, at + 2 * width), wide::load(first, at + 3 * width)));
  }

  /// Of groups of four vectors: in a row while they are few, and otherwise by halves.
  static typename wide::V fold_groups(const std::byte* first, std::int64_t at, std::int64_t groups) {
    if (groups > 16) {
      const std::int64_t half = groups / 2;
      const auto earlier = fold_groups(first, at, half);
      return Op::formula(earlier, fold_groups(first, at + 4 * width * half, groups - half));
    }
    auto total = fold_four(first, at);
    while (--groups > 0) total = Op::formula(total, fold_four(first, at += 4 * width));
    return total;
  }

  /// Of the lanes of one vector, by halves.
  static typename narrow::V fold_across(const typename wide::V& x) {
    std::array<std::byte, width * sizeof(T)> lanes;
    wide::store(lanes.data(), 0, x);
    std::array<typename narrow::V, width> values;
    VKX_UNROLL
    for (std::size_t i = 0; i < width; ++i)
      values[i] = narrow::load(lanes.data(), static_cast<std::int64_t>(i));
    VKX_UNROLL
    for (std::size_t i = 1; i < width; ++i) {
      const std::size_t pair = 2 * (i - 1);  // earlier results queue up behind the lanes
      values[(i - 1) % width] = Op::formula(values[pair % width], values[(pair + 1) % width]);
    }
    return values[width > 1 ? width - 2 : 0];
  }

  static typename narrow::V fold_run(const std::byte* first, std::int64_t count) {
    std::int64_t at = 1;
    auto result = narrow::load(first, 0);
    if (count >= width) {
      const std::int64_t groups = count / (4 * width);
      at = groups > 0 ? 4 * width * groups : width;
      auto total = groups > 0 ? fold_groups(first, 0, groups) : wide::load(first, 0);
      for (; at + width <= count; at += width) total = Op::formula(total, wide::load(first, at));
      result = fold_across(total);
      if (at == count) return result;
      auto tail = narrow::load(first, at);
      while (++at < count) tail = Op::formula(tail, narrow::load(first, at));
      return Op::formula(result, tail);
    }
    for (; at < count; ++at) result = Op::formula(result, narrow::load(first, at));
    return result;
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
