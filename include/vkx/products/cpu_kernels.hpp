// The CPU's loops for products that would leave most of a panel empty: those of small matrices, and those
// with a vector.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vkx/cpu/multiply_panel.hpp"
#include "vkx/products/code.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T>
class thin_kernels {
 public:
  VKX_FLAT_OUTLINE static void multiply_lanes(const lanes_product& given) {
    const lanes_product work = given;  // no store can change a copy
    for (std::int64_t i = 0; i < work.rows; ++i) {
      for (std::int64_t j = 0; j < work.columns; ++j) {
        for (std::int64_t lane = 0; lane < work.lanes; lane += width) {
          V sum = wide::repeat(T{});
          for (std::int64_t k = 0; k < work.depth; ++k) {
            sum = math::plus_product(sum, wide::load(work.left, (i * work.depth + k) * work.lanes + lane),
                                     wide::load(work.right, (k * work.columns + j) * work.lanes + lane));
          }
          wide::store(work.result, (i * work.columns + j) * work.lanes + lane, sum);
        }
      }
    }
  }

  /// Several rows at a time, as memory delivers several runs faster than one.
  VKX_FLAT_OUTLINE static void matrix_by_vector(const vector_product_task& given) {
    const vector_product_task work = given;
    const std::int64_t whole = work.columns / width * width;
    for (std::int64_t first = 0; first < work.rows; first += together) {
      const std::array rows = rows_from(work, first);
      std::array<V, together> sums;
      sums.fill(wide::repeat(T{}));
      for (std::int64_t k = 0; k < whole; k += width) {
        const V factor = wide::load(work.vector, k);
        VKX_UNROLL
        for (int i = 0; i < together; ++i) {
          prefetch(rows[i], k * std::int64_t{sizeof(T)} + bytes_ahead);
          sums[i] = math::plus_product(sums[i], wide::load(rows[i], k), factor);
        }
      }
      std::array<std::array<T, width>, together> lanes;
      VKX_UNROLL
      for (int i = 0; i < together; ++i) wide::store(lanes[i].data(), 0, sums[i]);
      for (int i = 0; i < std::min<std::int64_t>(together, work.rows - first); ++i) {
        auto total = narrow::repeat(T{});
        for (const T& each : lanes[i]) total = total + narrow::repeat(each);
        for (std::int64_t k = whole; k < work.columns; ++k)
          total = math::plus_product(total, narrow::load(rows[i], k), narrow::load(work.vector, k));
        narrow::store(work.result, first + i, total);
      }
    }
  }

  VKX_FLAT_OUTLINE static void vector_by_matrix(const vector_product_task& given) {
    const vector_product_task work = given;
    std::fill_n(reinterpret_cast<T*>(work.result), work.columns, T{});
    const std::int64_t whole = work.columns / width * width;
    std::int64_t first = 0;
    for (; first + together <= work.rows; first += together) {
      add_rows<wide, together>(work, first, 0, whole, width);
      add_rows<narrow, together>(work, first, whole, work.columns, 1);
    }
    for (; first < work.rows; ++first) {
      add_rows<wide, 1>(work, first, 0, whole, width);
      add_rows<narrow, 1>(work, first, whole, work.columns, 1);
    }
  }

 private:
  using wide = typename panel_kernel<T>::memory;
  using narrow = in_memory<T, single_family>;
  using V = typename wide::V;
  static constexpr std::int64_t width = panel_kernel<T>::width;
  static constexpr int together = complex_element<T> ? 4 : 8;
  static constexpr std::int64_t bytes_ahead = 1024;

  /// The last row stands for any beyond it.
  VKX_INLINE static std::array<const std::byte*, together> rows_from(const vector_product_task& work,
                                                                     std::int64_t first) {
    std::array<const std::byte*, together> rows;
    VKX_UNROLL
    for (int i = 0; i < together; ++i)
      rows[i] = work.matrix + std::min(first + i, work.rows - 1) * work.row_step;
    return rows;
  }

  template <class Memory, int Count>
  VKX_INLINE static void add_rows(const vector_product_task& work, std::int64_t first, std::int64_t start,
                                  std::int64_t end, std::int64_t step) {
    const std::array rows = rows_from(work, first);
    std::array<typename Memory::V, Count> factors;
    VKX_UNROLL
    for (int i = 0; i < Count; ++i)
      factors[i] = Memory::repeat(reinterpret_cast<const T*>(work.vector)[first + i]);
    for (std::int64_t j = start; j < end; j += step) {
      auto sum = Memory::repeat(T{});
      VKX_UNROLL
      for (int i = 0; i < Count; ++i) {
        prefetch(rows[i], j * std::int64_t{sizeof(T)} + bytes_ahead);
        sum = math::plus_product(sum, Memory::load(rows[i], j), factors[i]);
      }
      Memory::store(work.result, j, Memory::load(work.result, j) + sum);
    }
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
