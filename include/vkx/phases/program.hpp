// A matrix algorithm that is written once and runs in four ways: with a matrix to a SIMD lane, with SIMD
// along the rows of one matrix, in a GPU's shared memory, or as one GPU dispatch after another.
//
// The algorithm is a class template over a *machine* `on`. Its members declare arrays, and its `run()` is a
// sequence of *phases*. The items of a phase are independent, and only arrays carry values between phases.
//
//   size(k)                  one of the caller's three numbers. No phase has more items than the first.
//   array(rows, columns)     `a[i]` is a row, `row[j]` an element, and `row.set(j, x)` writes one
//   read(k, a), write(k, a)  copy from input k, and to output k if the caller wants that
//
// Phases, and loops of them:
//   once(body)               one item
//   each(first, end, body)   an item for each index
//   each_column(end, body)   an item for each place along a row
//   each_pair(look, plan, apply)  phases with `apply(p, q, plan(look(p, q)))` for all p < q < size(0)
//   repeat(size, body)       so many turns of some phases
//   iterate(test, body)      the same while `test()` holds for any matrix nearby, up to a limit.
//                            If phases run one by one, only the last may change the test.
//
// Within an item:
//   along(first, end, body)  independent places along rows. A place is no index: it may be many lanes.
//   fold(first, end, start, step, merge)  the same with a result. Places beyond the ends read zeros.
//   in_turn(first, end, body), fold_in_turn(first, end, start, step)  indices, one after another
//   when(condition, body)    for a condition on indices
//   if_any(mask, body)       may run the body even if the mask is false
#pragma once

#include <array>
#include <cstdint>

#include "vkx/core/launch.hpp"
#include "vkx/lanes/lane.hpp"

namespace vkx::detail {

class procedure;

using phase_sizes = std::array<std::int64_t, 3>;

/// A GPU may have to dispatch them all, so it allows fewer.
inline constexpr std::int64_t most_sweeps_on_gpu = 30;
inline constexpr std::int64_t most_sweeps_on_cpu = 100;

/// The views are [count, rows, columns], with any strides. There are at most three, and an output may be an
/// input.
struct phase_task {
  phase_sizes sizes;
  array_ref<const view* const> inputs;
  array_ref<const view* const> outputs;

  std::int64_t count() const { return inputs[0]->extents[0]; }
};

/// One algorithm for one element type.
struct phase_program {
  const char* name;
  /// Of all its arrays, if each row takes an odd multiple of `unit`.
  std::int64_t (*elements)(const phase_sizes&, std::int64_t unit);
  void (*on_cpu)(const phase_task&);
  void (*trace)(procedure&);
};

/// The least that a GPU has, less room for a flag.
inline constexpr std::int64_t shared_bytes = 16384 - 16;

/// Past order 32, an invocation's loops could take more turns than lavapipe allows.
inline bool suits_shared_memory(const phase_program& code, const phase_sizes& sizes,
                                std::int64_t element_bytes) {
  return sizes[0] <= 32 && code.elements(sizes, 1) * element_bytes <= shared_bytes;
}

/// Rows that are an odd number of units apart spread over a cache, and over the banks of shared memory.
inline std::int64_t odd_pitch(std::int64_t columns, std::int64_t unit) {
  return (divide_up(columns, unit) | 1) * unit;
}

/// Indices are plain integers on the CPU and lanes in a trace, and only arithmetic suits both.
template <class Index>
VKX_INLINE Index smaller_index(const Index& a, const Index& b) {
  return a + ((b - a) & ((b - a) >> 31));
}

template <class Index>
VKX_INLINE Index larger_index(const Index& a, const Index& b) {
  return a + b - smaller_index(a, b);
}

template <class Index>
struct index_pair {
  Index low;
  Index high;
};

/// In `n` rounds, each two of `n` indices meet once: in the round that is their sum, modulo `n`.
template <class Index>
VKX_INLINE Index pairs_in_round(const Index& n, const Index& round) {
  return (n - 1 + (round & 1)) >> 1;
}

template <class Index>
VKX_INLINE index_pair<Index> pair_in_round(const Index& n, const Index& round, const Index& i) {
  const auto wrapped = [&](const Index& x) VKX_INLINE_LAMBDA { return x + (n & (x >> 31)); };
  const Index a = wrapped(((round - 1) >> 1) - i);
  const Index b = wrapped((round >> 1) + 1 + i - n);
  return {smaller_index(a, b), larger_index(a, b)};
}

}  // namespace vkx::detail
