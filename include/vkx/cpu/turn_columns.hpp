// The inner loops of a transpose: a register's worth of dense columns become the starts of dense rows.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "vkx/cpu/scratch.hpp"
#include "vkx/lanes/instructions.hpp"

#if VKX_REGISTER_BYTES != 0

namespace vkx::detail {
inline namespace VKX_ISA {

/// Turns the first 16 bytes of each column, and writes at most `rows` rows.
template <class T>
VKX_INLINE void turn_columns(std::byte* to, std::int64_t row_step, const std::byte* from,
                             std::int64_t column_step, std::int64_t rows = reg::columns<T>::count) {
  const reg::columns<T> turned(from, column_step);
  VKX_UNROLL
  for (std::int64_t i = 0; i < turned.count; ++i) {
    if (i < rows) std::memcpy(to + i * row_step, &turned.each[i], reg::bytes);
  }
}

/// The same for longer columns that lie far apart. Each is first read on its own into a buffer, as memory
/// favours runs, and columns a power of two apart would push each other out of the cache.
template <class T>
VKX_FLAT_OUTLINE void turn_far_columns(std::byte* to, std::int64_t row_step, const std::byte* from,
                                       std::int64_t column_step, std::int64_t rows) {
  constexpr std::int64_t span = reg::length<reg::of<T>>;
  constexpr std::int64_t line = cache_line;
  constexpr std::int64_t run = 4 * line;
  constexpr std::int64_t columns_ahead = 8;
  alignas(cache_line) std::array<std::byte, span * run> buffer;
  std::int64_t done = 0;
  const auto turn = [&](const std::byte* first, std::int64_t step, std::int64_t bytes) VKX_INLINE_LAMBDA {
    for (std::int64_t at = 0; at < bytes; at += 16, to += reg::columns<T>::count * row_step)
      turn_columns<T>(to, row_step, first + at, step);
  };
  const std::int64_t bytes = rows * std::int64_t{sizeof(T)};
  for (; done + run <= bytes; done += run) {
    for (std::int64_t column = 0; column < span; ++column) {
      VKX_UNROLL
      for (std::int64_t at = 0; at < run; at += reg::bytes) {
        const std::byte* const source = from + column * column_step + done + at;
        if (at % line == 0) prefetch(source, columns_ahead * column_step);
        const auto some = reg::load<reg::of<T>>(source);
        std::memcpy(buffer.data() + column * run + at, &some, reg::bytes);
      }
    }
    turn(buffer.data(), run, run);
  }
  turn(from + done, column_step, bytes - done);
}

}  // namespace VKX_ISA
}  // namespace vkx::detail

#endif
