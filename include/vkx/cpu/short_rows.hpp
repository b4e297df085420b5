// Rows of two, three or four elements, such as points, colours and quaternions, by shuffles in registers.
#pragma once

#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "vkx/cpu/read_ahead.hpp"
#include "vkx/lanes/instructions.hpp"

namespace vkx::detail {

/// Gives `use(length)` with a constant length if that is short, and otherwise 0.
template <class Use>
VKX_INLINE std::int64_t with_short_length(std::int64_t length, const Use& use) {
  switch (length) {
    case 2: return use(std::integral_constant<std::size_t, 2>());
    case 3: return use(std::integral_constant<std::size_t, 3>());
    case 4: return use(std::integral_constant<std::size_t, 4>());
    default: return 0;
  }
}

#if VKX_REGISTER_BYTES != 0
inline namespace VKX_ISA {

/// Makes a dense run of elements that lie `step` elements apart. Returns how many of them it has done.
template <class T>
VKX_FLAT_OUTLINE std::int64_t copy_column(std::byte* to, const std::byte* from, std::int64_t step,
                                          std::int64_t count, std::int64_t bytes_ahead) {
  constexpr std::int64_t span = reg::length<reg::of<T>>;
  constexpr std::make_index_sequence<span> lanes;
  if (count <= span) return 0;
  return with_short_length(step, [&]<std::size_t Step>(
                                     std::integral_constant<std::size_t, Step>) VKX_INLINE_LAMBDA {
    for (std::int64_t left = count; left > span; left -= span, from += Step * reg::bytes, to += reg::bytes) {
      prefetch_lines<Step * reg::bytes>(from, 2 * bytes_ahead);
      reg::store(to, reg::load_every<T, Step, 0>(from, lanes));
    }
    // The last register ends on the last element, as nothing need lie beyond that.
    const auto done = static_cast<std::size_t>(span - 1 - (count - 1) % span) * sizeof(T);
    reg::store(to - done,
               reg::load_every<T, Step, Step - 1>(from - done * Step - (Step - 1) * sizeof(T), lanes));
    return count;
  });
}

/// Fills rows that lie end to end, each with one of a dense run of elements. Returns how many it has done.
template <class T>
VKX_FLAT_OUTLINE std::int64_t stretch_column(std::byte* to, const std::byte* from, std::int64_t columns,
                                             std::int64_t rows, std::int64_t bytes_ahead) {
  constexpr std::int64_t span = reg::length<reg::of<T>>;
  return with_short_length(columns, [&]<std::size_t Times>(
                                        std::integral_constant<std::size_t, Times>) VKX_INLINE_LAMBDA {
    for (std::int64_t left = rows; left >= span; left -= span, from += reg::bytes, to += Times * reg::bytes) {
      prefetch(from, bytes_ahead);
      const auto values = reg::load<reg::of<T>>(from);
      [&]<std::size_t... Part>(std::index_sequence<Part...>) VKX_INLINE_LAMBDA {
        (reg::store(to + Part * reg::bytes,
                    reg::stretched<Times, Part>(values, std::make_index_sequence<span>{})),
         ...);
      }(std::make_index_sequence<Times>{});
    }
    return rows / span * span;
  });
}

}  // namespace VKX_ISA
#endif

}  // namespace vkx::detail
