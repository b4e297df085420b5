// What the CPU's machines share: their loops are plain ones.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vkx/cpu/in_memory.hpp"
#include "vkx/phases/program.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T, class Family>
struct cpu_machine {
  using index = std::int64_t;
  using value = lanes_of<T, Family>;
  using real = lanes_of<real_t<T>, Family>;
  static constexpr index width = Family::width;

  VKX_INLINE static void once(const auto& body) { body(); }

  VKX_INLINE static void repeat(index count, const auto& body) { in_turn(0, count, body); }

  VKX_INLINE static void iterate(const auto& test, const auto& body) {
    for (index sweep = 0; sweep < most_sweeps_on_cpu && Family::any(test()); ++sweep) body(sweep);
  }

  VKX_INLINE static void in_turn(index first, index end, const auto& body) {
    for (index i = first; i < end; ++i) body(i);
  }

  template <class State>
  VKX_INLINE static State fold_in_turn(index first, index end, State state, const auto& step) {
    for (index i = first; i < end; ++i) state = step(state, i);
    return state;
  }

  VKX_INLINE static void when(bool condition, const auto& body) {
    if (condition) body();
  }

  VKX_INLINE static void if_any(const mask_t<real>& condition, const auto& body) {
    if (Family::any(condition)) body();
  }

  VKX_INLINE static real number(index i) { return i; }

 protected:
  /// Rows meet in blocks, which stay in the cache meanwhile. The plans of a round are made together, as
  /// each is a long chain of arithmetic. `each(count, body)` is a phase.
  template <index Block>
  VKX_INLINE static void pairs_by_blocks(index n, const auto& each, const auto& look, const auto& plan_all,
                                         const auto& apply) {
    const index blocks = divide_up(n, Block);
    for (index turn = -1; turn < blocks; ++turn) {
      const bool is_within = turn < 0;
      each(is_within ? blocks : pairs_in_round(blocks, turn), [&](index item) VKX_INLINE_LAMBDA {
        const index_pair<index> block =
            is_within ? index_pair<index>{item, item} : pair_in_round(blocks, turn, item);
        const index size = std::min(Block, n - block.high * Block);
        for (index round = 0; round < (is_within ? size : Block); ++round) {
          const index count = is_within ? pairs_in_round(size, round) : size;
          std::array<index_pair<index>, Block> pairs;
          std::array<decltype(look(0, 0)), Block> seen;

          for (index i = 0; i < count; ++i) {
            const index_pair<index> own =
                is_within ? pair_in_round(size, round, i) : index_pair<index>{(round - i + Block) % Block, i};
            pairs[i] = {block.low * Block + own.low, block.high * Block + own.high};
            seen[i] = look(pairs[i].low, pairs[i].high);
          }
          const auto plans = plan_all(seen, count);
          for (index i = 0; i < count; ++i) apply(pairs[i].low, pairs[i].high, plans[i]);
        }
      });
    }
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
