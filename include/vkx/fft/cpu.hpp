// Transforms on the CPU: each SIMD lane has a row of its own, so a butterfly never mixes lanes.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/in_memory.hpp"
#include "vkx/cpu/threads.hpp"
#include "vkx/fft/butterflies.hpp"
#include "vkx/fft/task.hpp"
#include "vkx/runtime/devices.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T>
class lane_transforms {
 public:
  static void run(const transform_task& task) {
    const int last = task.rows.rank() - 1;
    shape groups = task.rows.extents;
    groups[last] = divide_up(groups[last], width);
    const small_vector<std::int32_t> places = result_places(task);
    share_among_threads(checked_size("fft", groups), task.rows.size() * task.length >= 8192,
                        [&](std::int64_t first, std::int64_t end) {
                          const std::int64_t room = task.inputs() * width;
                          const view tile = allocate_view({{room}, room, cpu()}, dtype_of<T>);
                          const lane_transforms own(task, reinterpret_cast<Z*>(tile.host_address()),
                                                    places.data());
                          for (std::int64_t group = first; group < end; ++group) {
                            shape index = index_at(group, groups);
                            index[last] *= width;
                            const auto rows_of = [&](std::size_t operand, std::int64_t step) {
                              const walk::operand& rows = task.rows.operands[operand];
                              return block_layout{rows.elements->memory->host + rows.offset_at(index) * bytes,
                                                  rows.strides[last] * bytes, step * bytes};
                            };
                            const std::int64_t count = std::min(width, task.rows.extents[last] - index[last]);
                            own.read(rows_of(1, task.input_step), count);
                            own.transform(own.tile_, task.length);
                            own.write(rows_of(0, task.output_step), count);
                          }
                        });
  }

 private:
  using family = register_family<sizeof(real_t<T>)>;
  using memory = in_memory<T, family>;
  using Z = typename memory::V;
  static constexpr std::int64_t width = family::width;
  static constexpr std::int64_t bytes = sizeof(T);
  static constexpr std::int64_t run_length = 64;  // of the elements that go in or out at a time
  using staging = std::array<std::byte, run_length * sizeof(Z)>;

  lane_transforms(const transform_task& task, Z* tile, const std::int32_t* places)
      : task_(task),
        length_(task.length),
        twiddles_(reinterpret_cast<const T*>(task.twiddles.host_address())),
        tile_(tile),
        places_(places) {}

  /// Where the passes leave each result, and the first one again. An inverse takes them backwards.
  static small_vector<std::int32_t> result_places(const transform_task& task) {
    small_vector<std::int32_t> places{0};
    places.reserve(static_cast<std::size_t>(task.length + 1));
    for (std::int64_t block = task.length; block > 1;) {
      const std::int64_t radix = radix_for(block);
      const std::int64_t known = std::ssize(places);
      block /= radix;
      for (std::int64_t i = 0; i < (radix - 1) * known; ++i)
        places.push_back(places[i] + static_cast<std::int32_t>(block));
    }
    places.push_back(0);
    if (is_inverse(task.kind)) std::reverse(places.begin(), places.end());
    return places;
  }

  VKX_INLINE Z untangling(std::int64_t k) const { return memory::repeat(twiddles_[length_ + 1 + k]); }

  VKX_FLATTEN void read(const block_layout& rows, std::int64_t count) const {
    alignas(cache_line) staging staged;
    if (count < width) staged.fill({});
    for (std::int64_t first = 0; first < task_.inputs(); first += run_length) {
      const std::int64_t length = std::min(run_length, task_.inputs() - first);
      copy_block<bytes>({staged.data(), width * bytes, bytes},
                        {rows.at(0, first), rows.column_step, rows.row_step}, length, count);
      for (std::int64_t i = 0; i < length; ++i) tile_[first + i] = memory::load(staged.data(), i * width);
    }
    if (task_.kind != transform_kind::to_real) return;
    tile_[0].im = tile_[length_].im = 0;
    for (std::int64_t k = 0; 2 * k <= length_; ++k) {
      const Z low = tile_[k];
      const Z high = tile_[length_ - k];
      tile_[k] = fft_step::untangled(low, high, math::conj(untangling(k)));
      tile_[length_ - k] = fft_step::untangled(high, low, math::conj(untangling(length_ - k)));
    }
  }

  VKX_FLATTEN void write(const block_layout& rows, std::int64_t count) const {
    alignas(cache_line) staging staged;
    const typename Z::part scale = twiddles_[length_].real();
    for (std::int64_t first = 0; first < task_.outputs(); first += run_length) {
      const std::int64_t length = std::min(run_length, task_.outputs() - first);
      for (std::int64_t i = 0, k = first; i < length; ++i, ++k) {
        Z result = tile_[places_[k]];
        if (task_.kind == transform_kind::from_real)
          result = fft_step::untangled(result, tile_[places_[length_ - k]], untangling(k));
        memory::store(staged.data(), i * width, is_inverse(task_.kind) ? result * scale : result);
        // Between them, these fetch all that the next run writes.
        prefetch_lines<sizeof(Z)>(
            rows.first, rows.column_step == bytes
                            ? i % width * rows.row_step + (first + run_length + i / width * width) * bytes
                            : (k + run_length) * rows.column_step);
      }
      if (rows.column_step == bytes) {
        copy_block<bytes>({rows.at(0, first), rows.row_step, bytes}, {staged.data(), bytes, width * bytes},
                          count, length);
      } else {
        copy_block<bytes>({rows.at(0, first), rows.column_step, rows.row_step},
                          {staged.data(), width * bytes, bytes}, length, count);
      }
    }
  }

  /// Depth first, until a block fits the nearest cache.
  void transform(Z* first, std::int64_t length) const {
    for (std::int64_t block = length; block > 1;) {
      const std::int64_t radix = radix_for(block);
      switch (radix) {
        case 2: pass<2>(first, length, block); break;
        case 3: pass<3>(first, length, block); break;
        case 4: pass<4>(first, length, block); break;
        case 5: pass<5>(first, length, block); break;
        default: pass<7>(first, length, block);
      }
      block /= radix;
      if (length * std::int64_t{sizeof(Z)} <= 16384) continue;
      for (std::int64_t i = 0; i < radix; ++i) transform(first + i * block, block);
      return;
    }
  }

  template <std::size_t Radix>
  VKX_FLAT_OUTLINE void pass(Z* first, std::int64_t length, std::int64_t block) const {
    const std::int64_t gap = block / std::int64_t{Radix};
    const std::int64_t step = length_ / block;
    const T* const twiddles = twiddles_;
    for (Z* const end = first + length; first != end; first += block) {
      for (std::int64_t j = 0; j < gap; ++j) {
        std::array<Z, Radix> x;
        VKX_UNROLL
        for (std::int64_t q = 0; q < std::int64_t{Radix}; ++q) x.begin()[q] = first[j + q * gap];
        x = fft_step::butterfly(x);
        VKX_UNROLL
        for (std::int64_t q = 0; q < std::int64_t{Radix}; ++q)
          first[j + q * gap] = q == 0 || j == 0
                                   ? x.begin()[q]
                                   : fft_step::twiddled(x.begin()[q], memory::repeat(twiddles[j * q * step]));
      }
    }
  }

  const transform_task& task_;
  std::int64_t length_;
  const T* twiddles_;
  Z* tile_;
  const std::int32_t* places_;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
