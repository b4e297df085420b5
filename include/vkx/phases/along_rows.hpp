// The machine for one large matrix on the CPU: SIMD lanes lie along its rows, and threads share a phase's
// items. A single element is held in every lane.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/threads.hpp"
#include "vkx/phases/cpu.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T, class Family>
class rows_machine : public cpu_machine<T, Family> {
  using base = cpu_machine<T, Family>;
  using memory = in_memory<T, Family>;

 public:
  using base::width;
  using typename base::index;
  using typename base::real;
  using typename base::value;

  struct whole_vector {
    index at;
  };

  struct some_lanes {
    index at;
    mask_t<real> which;
  };

  struct row {
    T* first;

    VKX_INLINE value operator[](index j) const { return memory::repeat(first[j]); }
    VKX_INLINE value operator[](whole_vector j) const { return memory::load(first, j.at); }
    VKX_INLINE value operator[](const some_lanes& j) const {
      return select(j.which, memory::load(first, j.at), math::zeros<value>());
    }

    VKX_INLINE void set(index j, const value& x) const {
      std::array<T, width> all;
      memory::store(all.data(), 0, x);
      first[j] = all[0];
    }
    VKX_INLINE void set(whole_vector j, const value& x) const { memory::store(first, j.at, x); }
    VKX_INLINE void set(const some_lanes& j, const value& x) const {
      memory::store(first, j.at, select(j.which, x, memory::load(first, j.at)));
    }
  };

  struct matrix {
    T* first;
    index pitch;

    VKX_INLINE row operator[](index i) const { return {first + i * pitch}; }
  };

  rows_machine(const phase_task& task, T* memory_to_use, index number, bool uses_threads)
      : task_(task), unused_(memory_to_use), number_(number), uses_threads_(uses_threads) {}

  index size(int k) const { return task_.sizes[k]; }

  matrix array(index rows, index columns) {
    const matrix made{unused_, odd_pitch(columns, width)};
    unused_ += rows * made.pitch;
    return made;
  }

  void read(std::size_t input, const matrix& to) const { transfer(*task_.inputs[input], to, true); }

  void write(std::size_t output, const matrix& from) const {
    if (output < task_.outputs.size()) transfer(*task_.outputs[output], from, false);
  }

  void once(const auto& body) const {
    run_items(0, 1, [&](index /*item*/) VKX_INLINE_LAMBDA { body(); });
  }

  void each(index first, index end, const auto& body) const { share(first, end, longest_row(), body); }

  /// The lanes beyond the end are the row's own padding.
  void each_column(index end, const auto& body) const {
    share(0, divide_up(end, width), width * size(0),
          [&](index item) VKX_INLINE_LAMBDA { body(whole_vector{item * width}); });
  }

  void each_pair(const auto& look, const auto& plan, const auto& apply) const {
    constexpr index block = 8;
    // Each pair takes one lane.
    const auto plan_all = [&](const auto& seen, index count) VKX_INLINE_LAMBDA {
      std::array<decltype(plan(seen[0])), block> plans;
      for (index first = 0; first < count; first += width) {
        const index some = std::min(width, count - first);
        auto packed = seen[first];
        for (index i = 1; i < some; ++i) packed = select(lane_numbers() == i, seen[first + i], packed);
        const auto made = plan(packed);
        for (index i = 0; i < some; ++i) plans[first + i] = lane_of(made, i);
      }
      return plans;
    };
    base::template pairs_by_blocks<block>(
        size(0), [&](index count, const auto& body) { share(0, count, block * block * size(0), body); }, look,
        plan_all, apply);
  }

  VKX_INLINE static void along(index first, index end, const auto& body) {
    for (index at = first & -width; at < end; at += width) {
      if (at >= first) {
        for (; at + width <= end; at += width) body(whole_vector{at});
        if (at == end) return;
      }
      body(some_lanes{at, lane_numbers() >= first - at && lane_numbers() < end - at});
    }
  }

  /// A long row goes in parts, whose results are added up apart: that keeps a sum accurate.
  template <class State>
  VKX_INLINE static State fold(index first, index end, const State& start, const auto& step,
                               const auto& merge) {
    constexpr index part = 256 * width;
    State total = start;
    for (index from = first; from < end; from = (from & -part) + part) {
      State own = start;
      along(from, std::min(end, (from & -part) + part),
            [&](const auto& j) VKX_INLINE_LAMBDA { own = step(own, j); });
      total = merge(total, own);
    }
    return across_lanes<width / 2>(total, merge);
  }

 private:
  index longest_row() const { return std::max(size(0), size(1)); }

  VKX_INLINE static real lane_numbers() {
    static constexpr auto numbers = [] {
      std::array<real_t<T>, width> all{};
      std::iota(all.begin(), all.end(), real_t<T>{0});
      return all;
    }();
    return in_memory<real_t<T>, Family>::load(numbers.data());
  }

  /// One lane's values, in every lane.
  template <class State>
  VKX_INLINE static State lane_of(const State& state, index lane) {
    return for_fields(state, [&](const real& x) VKX_INLINE_LAMBDA {
      std::array<real_t<T>, width> all;
      in_memory<real_t<T>, Family>::store(all.data(), 0, x);
      return real(all[lane]);
    });
  }

  template <std::size_t Distance, class State>
  VKX_INLINE static State across_lanes(const State& own, const auto& merge) {
    if constexpr (Distance == 0) {
      return own;
    } else {
      return across_lanes<Distance / 2>(merge(own, exchanged<Distance>(own)), merge);
    }
  }

  template <class Body>
  VKX_FLAT_OUTLINE static void run_items(index first, index end, const Body& body) {
    base::in_turn(first, end, body);
  }

  void share(index first, index end, index elements_each, const auto& body) const {
    share_among_threads(end - first, uses_threads_ && (end - first) * elements_each >= parallel_elements / 2,
                        [&](index from, index to) { run_items(first + from, first + to, body); });
  }

  VKX_OUTLINE void transfer(const view& outside, matrix inside, bool is_inward) const {
    constexpr index bytes = sizeof(T);
    const block_layout in{reinterpret_cast<std::byte*>(inside.first), inside.pitch * bytes, bytes};
    const block_layout out{outside.host_address() + number_ * outside.strides[0] * bytes,
                           outside.strides[1] * bytes, outside.strides[2] * bytes};
    const index rows = outside.extents[1];
    share_among_threads(outside.extents[2], uses_threads_ && outside.size >= parallel_elements / 4,
                        [&](index first, index end) {
                          const block_layout own{in.at(0, first), in.row_step, bytes};
                          const block_layout other{out.at(0, first), out.row_step, out.column_step};
                          if (is_inward) return copy_block<bytes>(own, other, rows, end - first);
                          if (other.column_step == bytes)
                            return copy_block<bytes>(other, own, rows, end - first);
                          copy_block<bytes>({other.first, other.column_step, other.row_step},
                                            {own.first, bytes, own.row_step}, end - first, rows);
                        });
  }

  const phase_task& task_;
  T* unused_;
  index number_;
  bool uses_threads_;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
