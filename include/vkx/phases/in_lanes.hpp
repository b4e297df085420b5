// The machine for batches of small matrices on the CPU: each SIMD lane has a matrix of its own.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <utility>

#include "vkx/cpu/copy_block.hpp"
#include "vkx/phases/cpu.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T, class Family>
class lanes_machine : public cpu_machine<T, Family> {
  using base = cpu_machine<T, Family>;

 public:
  using base::width;
  using typename base::index;
  using typename base::value;

  struct row {
    value* first;

    VKX_INLINE value operator[](index j) const { return first[j]; }
    VKX_INLINE void set(index j, const value& x) const { first[j] = x; }
  };

  struct matrix {
    value* first;
    index pitch;

    VKX_INLINE row operator[](index i) const { return {first + i * pitch}; }
  };

  /// For the matrices from `first` on.
  lanes_machine(const phase_task& task, value* memory, index first)
      : task_(task), unused_(memory), first_(first) {}

  index size(int k) const { return task_.sizes[k]; }

  /// Rows that touch are copied as one run.
  matrix array(index rows, index columns) {
    const matrix made{unused_, columns % 16 != 0 ? columns : odd_pitch(columns, 1)};
    unused_ += rows * made.pitch;
    return made;
  }

  void read(std::size_t input, const matrix& to) const { transfer(*task_.inputs[input], to, first_, true); }

  void write(std::size_t output, const matrix& from) const {
    if (output < task_.outputs.size()) transfer(*task_.outputs[output], from, first_, false);
  }

  VKX_INLINE static void each(index first, index end, const auto& body) { base::in_turn(first, end, body); }
  VKX_INLINE static void each_column(index end, const auto& body) { each(0, end, body); }
  VKX_INLINE static void along(index first, index end, const auto& body) { each(first, end, body); }

  VKX_INLINE void each_pair(const auto& look, const auto& plan, const auto& apply) const {
    constexpr index block = 4;
    const auto plan_all = [&](const auto& seen, index count) VKX_INLINE_LAMBDA {
      std::array<decltype(plan(seen[0])), block> plans;
      for (index i = 0; i < count; ++i) plans[i] = plan(seen[i]);
      return plans;
    };
    base::template pairs_by_blocks<block>(
        size(0), [](index count, const auto& body) VKX_INLINE_LAMBDA { each(0, count, body); }, look,
        plan_all, apply);
  }

  VKX_INLINE static auto fold(index first, index end, const auto& start, const auto& step,
                              const auto& /*merge*/) {
    return base::fold_in_turn(first, end, start, step);
  }

 private:
  VKX_INLINE static void copy_lanes(std::byte* to, index to_step, const std::byte* from, index from_step) {
    VKX_UNROLL
    for (index lane = 0; lane < width; ++lane)
      std::memcpy(to + lane * to_step, from + lane * from_step, sizeof(real_t<T>));
  }

  /// A run of elements at a time, along the axis that lies closer. Real and imaginary parts go apart.
  VKX_FLAT_OUTLINE static void transfer(const view& outside, matrix inside, index first, bool is_inward) {
    constexpr index part_bytes = sizeof(real_t<T>);
    constexpr index bytes = sizeof(T);
    const index count = std::min(width, outside.extents[0] - first);
    const int along = outside.extents[2] == 1 || (outside.extents[1] > 1 &&
                                                  std::abs(outside.strides[1]) < std::abs(outside.strides[2]))
                          ? 1
                          : 2;
    const std::array<index, 3> steps{0, inside.pitch, 1};
    const int across = 3 - along;
    index length = outside.extents[along];
    index runs = outside.extents[across];
    if (outside.strides[across] == length * outside.strides[along] && steps[across] == length * steps[along])
      length *= std::exchange(runs, 1);
    const index near_step = steps[along] * index{sizeof(value)};
    const index matrix_step = outside.strides[0] * bytes;
    const index far_step = outside.strides[along] * bytes;
    for (index run = 0; run < runs; ++run) {
      for (index part = 0; part < bytes; part += part_bytes) {
        std::byte* const in = reinterpret_cast<std::byte*>(inside.first + run * steps[across]) + part * width;
        std::byte* const out = outside.host_address() +
                               (first * outside.strides[0] + run * outside.strides[across]) * bytes + part;
        if (count == width && length < (is_inward && runs == 1 ? 3 : width)) {
          // Too short for a transpose by vectors.
          for (index i = 0; i < length; ++i) {
            std::byte* const own = in + i * near_step;
            std::byte* const other = out + i * far_step;
            is_inward ? copy_lanes(own, part_bytes, other, matrix_step)
                      : copy_lanes(other, matrix_step, own, part_bytes);
          }
        } else if (is_inward) {
          copy_block<part_bytes>({in, near_step, part_bytes}, {out, far_step, matrix_step}, length, count);
        } else {
          copy_block<part_bytes>({out, matrix_step, far_step}, {in, part_bytes, near_step}, count, length);
        }
      }
    }
  }

  const phase_task& task_;
  value* unused_;
  index first_;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
