// Copies a two-dimensional block of elements between any two layouts.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include "vkx/core/dtype.hpp"
#include "vkx/cpu/read_ahead.hpp"
#include "vkx/cpu/short_rows.hpp"
#include "vkx/cpu/turn_columns.hpp"
#include "vkx/lanes/instructions.hpp"

namespace vkx::detail {

/// Where a block lies. The steps are in bytes.
struct block_layout {
  std::byte* first;
  std::int64_t row_step;
  std::int64_t column_step;
  std::int64_t bytes_ahead = 0;  ///< How far ahead to prefetch.

  std::byte* at(std::int64_t row, std::int64_t column) const {
    return first + row * row_step + column * column_step;
  }
};

/// Calls `use` with an element's size as a constant, with which a `memcpy` is a mere move.
template <class Use>
void with_constant_size(std::int64_t bytes, const Use& use) {
  switch (bytes) {
    case 1: return use(std::integral_constant<std::size_t, 1>());
    case 2: return use(std::integral_constant<std::size_t, 2>());
    case 4: return use(std::integral_constant<std::size_t, 4>());
    case 8: return use(std::integral_constant<std::size_t, 8>());
    default: return use(std::integral_constant<std::size_t, 16>());
  }
}

inline namespace VKX_ISA {

/// An unsigned integer of that size.
template <std::size_t Bytes>
using word_of = type_of<smallest_dtype(kind::integer, false, Bytes)>;

/// `Filled` bytes of copies of one element.
template <std::size_t Bytes, std::size_t Filled = 16>
VKX_INLINE auto repeated_element(const std::byte* element) {
#if VKX_REGISTER_BYTES != 0
  if constexpr (Bytes == 16) {
    return reg::load<reg::of<std::uint32_t, 16>>(element);
  } else {
    return reg::of<word_of<Bytes>, Filled>{} + reg::load<word_of<Bytes>>(element);
  }
#else
  std::array<std::byte, 16> pattern;
  for (std::size_t at = 0; at < pattern.size(); at += Bytes) std::memcpy(&pattern[at], element, Bytes);
  return pattern;
#endif
}

template <std::size_t Bytes, std::int64_t Store>
VKX_INLINE void repeat_in_long_rows(block_layout to, block_layout from, std::int64_t rows,
                                    std::int64_t row_bytes) {
  const std::int64_t last = row_bytes - Store;
  for (std::int64_t row = 0; row < rows; ++row) {
    const auto pattern = repeated_element<Bytes, Store>(from.at(row, 0));
    std::byte* const target = to.at(row, 0);
    for (std::int64_t at = 0; at < last; at += Store) std::memcpy(target + at, &pattern, Store);
    std::memcpy(target + last, &pattern, Store);
  }
}

/// Fills each dense row with the one element of that row in `from`, and says how many rows it has done.
/// Stores are of one width, and may run on into the next row if that comes right after.
template <std::size_t Bytes>
std::int64_t repeat_elements(block_layout to, block_layout from, std::int64_t rows, std::int64_t columns) {
  constexpr std::int64_t store_bytes = 16;
  const std::int64_t row_bytes = columns * std::int64_t{Bytes};
#if VKX_REGISTER_BYTES != 0
  if constexpr (Bytes == 4 || Bytes == 8) {
    if (columns <= 4 && to.row_step == row_bytes && from.row_step == Bytes)
      return stretch_column<word_of<Bytes>>(to.first, from.first, columns, rows, from.bytes_ahead);
  }
#endif
  if (row_bytes < store_bytes)
    rows = to.row_step == row_bytes ? std::max<std::int64_t>(rows - store_bytes, 0) : 0;
  if (row_bytes <= store_bytes) {
    in_groups_reading_ahead(from.first, from.row_step, from.bytes_ahead, rows,
                            [&](std::int64_t row) VKX_INLINE_LAMBDA {
                              const auto pattern = repeated_element<Bytes>(from.at(row, 0));
                              std::memcpy(to.at(row, 0), &pattern, store_bytes);
                            });
    return rows;
  }
  constexpr std::int64_t widest = Bytes < 16 ? std::max(VKX_REGISTER_BYTES, 16) : 16;
  row_bytes < widest ? repeat_in_long_rows<Bytes, store_bytes>(to, from, rows, row_bytes)
                     : repeat_in_long_rows<Bytes, widest>(to, from, rows, row_bytes);
  return rows;
}

template <std::size_t Bytes>
VKX_FLAT_OUTLINE void copy_elements(block_layout to, block_layout from, std::int64_t rows,
                                    std::int64_t columns) {
  if (to.column_step == Bytes && from.column_step == 0 && columns > 0) {
    const std::int64_t done = repeat_elements<Bytes>(to, from, rows, columns);
    if (done == rows) return;
    to.first = to.at(done, 0);
    from.first = from.at(done, 0);
    rows -= done;
  }
  if (columns < 8 && rows > columns) {  // keep the inner loop long
    std::swap(rows, columns);
    std::swap(to.row_step, to.column_step);
    std::swap(from.row_step, from.column_step);
  }
  for (std::int64_t row = 0; row < rows; ++row) {
    std::byte* const target = to.at(row, 0);
    const std::byte* const source = from.at(row, 0);
#if VKX_REGISTER_BYTES != 0
    if constexpr (Bytes == 4 || Bytes == 8) {
      if (to.column_step == Bytes && from.column_step % std::int64_t{Bytes} == 0 &&
          copy_column<word_of<Bytes>>(target, source, from.column_step / std::int64_t{Bytes}, columns,
                                      from.bytes_ahead) > 0)
        continue;
    }
#endif
    in_groups_reading_ahead(source, from.column_step, from.bytes_ahead, columns,
                            [&](std::int64_t i) VKX_INLINE_LAMBDA {
                              std::memcpy(target + i * to.column_step, source + i * from.column_step, Bytes);
                            });
  }
}

/// Copies from dense columns to dense rows, a square of 16-byte vectors at a time.
template <class T>
VKX_FLAT_OUTLINE void transpose_elements(block_layout to, block_layout from, std::int64_t rows,
                                         std::int64_t columns) {
  std::int64_t rows_done = 0;
  std::int64_t columns_done = 0;
#if VKX_REGISTER_BYTES != 0
  constexpr std::int64_t side = reg::columns<T>::count;
  constexpr std::int64_t span = reg::length<reg::of<T>>;

  // Where the columns touch, a square may run on into the next column,
  // so even two or three rows go by vectors.
  const bool overruns = rows % side != 0 && from.column_step == rows * std::int64_t{sizeof(T)};
  rows_done = overruns ? rows : rows / side * side;
  columns_done = (columns - (overruns ? std::min(columns, side) : 0)) / span * span;
  if (from.column_step <= std::int64_t{cache_line} || overruns) {
    for (std::int64_t row = 0; row < rows_done; row += side) {
      for (std::int64_t column = 0; column < columns_done; column += span)
        turn_columns<T>(to.at(row, column), to.row_step, from.at(row, column), from.column_step, rows - row);
    }
  } else {
    for (std::int64_t column = 0; column < columns_done; column += span)
      turn_far_columns<T>(to.at(0, column), to.row_step, from.at(0, column), from.column_step, rows_done);
  }
#endif
  const auto copy_rest = [&](std::int64_t row, std::int64_t column, std::int64_t last_row) {
    if (row == last_row || column == columns) return;
    copy_elements<sizeof(T)>({to.at(row, column), to.row_step, to.column_step},
                             {from.at(row, column), from.row_step, from.column_step}, last_row - row,
                             columns - column);
  };
  copy_rest(0, columns_done, rows_done);
  copy_rest(rows_done, 0, rows);
}

/// A `memcpy` that writes past the cache.
VKX_FLATTEN inline void stream_bytes(std::byte* to, const std::byte* from, std::size_t bytes) {
  std::size_t done = std::min(bytes, static_cast<std::size_t>(bytes_to_line(to)));
  std::memcpy(to, from, done);
#if VKX_REGISTER_BYTES != 0
  for (; done + reg::bytes <= bytes; done += reg::bytes) {
    prefetch(from + done, read_ahead_bytes);
    reg::stream(to + done, reg::load<reg::of<float>>(from + done));
  }
#endif
  std::memcpy(to + done, from + done, bytes - done);
}

template <std::size_t Bytes>
void copy_block(const block_layout& to, const block_layout& from, std::int64_t rows, std::int64_t columns) {
  if (columns == 1 && rows > 1)
    return copy_block<Bytes>({to.first, 0, to.row_step}, {from.first, 0, from.row_step, from.bytes_ahead}, 1,
                             rows);
  if (to.column_step == Bytes && from.column_step == Bytes && columns >= 8) {
    for (std::int64_t row = 0; row < rows; ++row)
      std::memcpy(to.at(row, 0), from.at(row, 0), static_cast<std::size_t>(columns) * Bytes);
    return;
  }
  if constexpr (Bytes == 4 || Bytes == 8) {
    if (to.column_step == Bytes && from.row_step == Bytes && from.column_step != 0)
      return transpose_elements<word_of<Bytes>>(to, from, rows, columns);
  }
  copy_elements<Bytes>(to, from, rows, columns);
}

}  // namespace VKX_ISA
}  // namespace vkx::detail
