// The register kernel of every matrix product on the CPU. It keeps a strip of a few rows by a few vectors in
// registers, and at each step adds a column of the left factor times a row of the right one.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "vkx/cpu/in_memory.hpp"
#include "vkx/math/complex_arithmetic.hpp"

namespace vkx::detail {

/// The steps are in bytes. The rows of `right` and `result` are whole vectors, of which the last may overlap.
struct panel_product {
  enum class landing : std::uint8_t {
    store,
    add,     ///< The whole sum, at the end, which keeps a long one accurate.
    resume,  ///< Each term in turn, as elimination does.
  };

  const std::byte* left;
  std::int64_t left_row_step;
  std::int64_t left_depth_step;
  const std::byte* right;
  std::int64_t right_step;
  std::byte* result;
  std::int64_t result_step;
  std::int64_t rows;
  std::int64_t depth;
  landing how;
  std::int64_t overlap = 0;  ///< In elements.
};

/// The most in a panel. With the strip's rows, they take three quarters of the registers.
inline constexpr int panel_vectors = 3;

/// Calls `use(first column, vectors)` for each panel. A last vector alone would keep the kernel waiting.
void for_each_panel(std::int64_t columns, std::int64_t width, const auto& use) {
  for (std::int64_t done = 0, left = (columns + width - 1) / width; left > 0;) {
    const std::int64_t vectors = left == panel_vectors + 1 ? 2 : std::min<std::int64_t>(left, panel_vectors);
    use(done, vectors);
    done += vectors * width;
    left -= vectors;
  }
}

inline namespace VKX_ISA {

template <class T>
struct panel_kernel {
  using family = register_family<sizeof(real_t<T>)>;
  using memory = in_memory<T, family>;
  using V = typename memory::V;

  static constexpr std::int64_t width = family::width;
  static constexpr int strip_rows = vector_registers / (complex_element<T> ? 8 : 4);

  template <int Vectors>
  VKX_FLAT_OUTLINE static void multiply(const panel_product& work) {
    std::array<std::int64_t, Vectors> columns;
    VKX_UNROLL
    for (int j = 0; j < Vectors; ++j) columns[j] = j * width - (j == Vectors - 1 ? work.overlap : 0);
    for (std::int64_t row = 0; row < work.rows; row += strip_rows) {
      // A short strip repeats its last row.
      const std::int64_t last = std::min<std::int64_t>(work.rows - row, strip_rows) - 1;
      std::array<const std::byte*, strip_rows> left;
      std::array<std::array<V, Vectors>, strip_rows> sums;
      std::byte* const result = work.result + row * work.result_step;
      VKX_UNROLL
      for (int i = 0; i < strip_rows; ++i) {
        left[i] = opaque_count(work.left + (row + std::min<std::int64_t>(i, last)) * work.left_row_step);
        VKX_UNROLL
        for (int j = 0; j < Vectors; ++j) {
          sums[i][j] =
              work.how == panel_product::landing::resume
                  ? memory::load(result + std::min<std::int64_t>(i, last) * work.result_step, columns[j])
                  : memory::repeat(T{});
          prefetch(result, i * work.result_step + j * width * std::int64_t{sizeof(T)});
        }
      }
      add_products(sums, left, columns, work);
      VKX_UNROLL
      for (int i = 0; i < strip_rows; ++i) {
        if (i <= last) land(sums[i], result + i * work.result_step, columns, work.how);
      }
    }
  }

  static constexpr std::array<void (*)(const panel_product&), panel_vectors> by_vectors{
      multiply<1>, multiply<2>, multiply<3>};

 private:
  template <std::size_t Vectors>
  VKX_INLINE static void add_products(std::array<std::array<V, Vectors>, strip_rows>& sums,
                                      const std::array<const std::byte*, strip_rows>& left,
                                      const std::array<std::int64_t, Vectors>& columns,
                                      const panel_product& work) {
    const std::byte* right = work.right;
    std::int64_t along = 0;
    for (std::int64_t steps = work.depth; steps > 0; --steps, right += work.right_step) {
      std::array<V, Vectors> row;
      VKX_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) row[j] = memory::load_once(right, columns[j]);
      VKX_UNROLL
      for (int i = 0; i < strip_rows; ++i) {
        const V factor = memory::repeat(*reinterpret_cast<const T*>(left[i] + along));
        VKX_UNROLL
        for (std::size_t j = 0; j < Vectors; ++j) sums[i][j] = math::plus_product(sums[i][j], factor, row[j]);
      }
      along = opaque_count(along + work.left_depth_step);
    }
  }

  /// The whole row is read before any of it is written, as its vectors may overlap.
  template <std::size_t Vectors>
  VKX_INLINE static void land(std::array<V, Vectors> sums, std::byte* row,
                              const std::array<std::int64_t, Vectors>& columns, panel_product::landing how) {
    if (how == panel_product::landing::add) {
      VKX_UNROLL
      for (std::size_t j = 0; j < Vectors; ++j) sums[j] = memory::load(row, columns[j]) + sums[j];
    }
    VKX_UNROLL
    for (std::size_t j = 0; j < Vectors; ++j) memory::store(row, columns[j], sums[j]);
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
