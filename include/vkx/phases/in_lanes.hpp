// The machine for batches of small matrices on the CPU: each SIMD lane has a matrix of its own.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstdlib>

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
    index step;

    VKX_INLINE value operator[](index j) const { return first[j * step]; }
    VKX_INLINE void set(index j, const value& x) const { first[j * step] = x; }
  };

  struct matrix {
    value* first;
    index pitch;

    VKX_INLINE row operator[](index i) const { return {first + i * pitch, 1}; }
    VKX_INLINE row column(index j) const { return {first + j, pitch}; }
  };

  /// For the matrices from `first` on.
  lanes_machine(const phase_task& task, value* memory, index first)
      : task_(task), unused_(memory), first_(first) {}

  index size(int k) const { return task_.sizes[k]; }

  matrix array(index rows, index columns) {
    const matrix made{unused_, columns < 8 ? columns : odd_pitch(columns, 1)};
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

  VKX_INLINE void each_pair(const auto& plan, const auto& apply) const {
    base::template pairs_by_blocks<4>(
        size(0), [](index count, const auto& body) VKX_INLINE_LAMBDA { each(0, count, body); }, plan, apply);
  }

  VKX_INLINE static auto fold(index first, index end, const auto& start, const auto& step,
                              const auto& /*merge*/) {
    return base::fold_in_turn(first, end, start, step);
  }

 private:
  /// A run of elements at a time, along the axis that lies closer. Real and imaginary parts go apart.
  VKX_OUTLINE static void transfer(const view& outside, matrix inside, index first, bool is_inward) {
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
    const index far_step = outside.strides[along] * bytes;
    for (index run = 0; run < runs; ++run) {
      for (index part = 0; part < bytes; part += part_bytes) {
        std::byte* const in = reinterpret_cast<std::byte*>(inside.first + run * steps[across]) + part * width;
        std::byte* const out = outside.host_address() +
                               (first * outside.strides[0] + run * outside.strides[across]) * bytes + part;
        if (is_inward) {
          copy_block<part_bytes>({in, near_step, part_bytes}, {out, far_step, outside.strides[0] * bytes},
                                 length, count);
        } else {
          copy_block<part_bytes>({out, outside.strides[0] * bytes, far_step}, {in, part_bytes, near_step},
                                 count, length);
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
