// Large matrices on the CPU: a blocked LU, and the solves with its factors.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <cstdint>
#include <numeric>
#include <vector>

#include "vkx/linalg/cpu_eliminate.hpp"
#include "vkx/linalg/cpu_tiny.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

/// The factorisation of one matrix, in place, a panel of columns at a time.
template <class T>
class blocked_lu {
 public:
  blocked_lu(std::int64_t order, bool uses_threads) : n_(order), uses_threads_(uses_threads) {
    for (panel& each : panels_) each.rows.resize(static_cast<std::size_t>(order * band_size));
  }

  lu_step::product<lanes_of<T, single_family>> factor(T* matrix, std::int32_t* permutation) {
    a_ = {matrix, n_};
    permutation_ = permutation;
    std::iota(permutation, permutation + n_, 0);
    pivots_ = {};
    factor_panel(0);
    const std::int64_t blocks = divide_up(n_, band_size);
    for (std::int64_t step = 0; step < blocks; ++step) {
      // Whoever gets the next block factors it at once, while the other threads go on updating.
      std::atomic<std::int64_t> taken = 1;
      share_among_threads(blocks - 1, uses_threads_, [&](std::int64_t /*first*/, std::int64_t /*end*/) {
        for (std::int64_t next = taken++; next < blocks; next = taken++) {
          const std::int64_t block = (step + next) % blocks;
          update(step, block);
          if (block == step + 1) factor_panel(block);
        }
      });
    }
    return pivots_;
  }

 private:
  using wide = typename band<T>::memory;
  using narrow = in_memory<T, single_family>;
  using V = typename wide::V;
  static constexpr std::int64_t width = band<T>::width;

  /// A block's columns from its diagonal down, copied so that their rows lie close together.
  struct panel {
    std::vector<T> rows;
    std::array<std::int64_t, band_size> swapped_with{};

    row_major<T> matrix() { return {rows.data(), band_size}; }
  };

  std::int64_t columns_in(std::int64_t block) const { return std::min(band_size, n_ - block * band_size); }
  panel& panel_of(std::int64_t block) { return panels_[static_cast<std::size_t>(block % 2)]; }

  /// Applies one panel's swaps to another block, and to a later block also its eliminations.
  void update(std::int64_t step, std::int64_t block) {
    panel& done = panel_of(step);
    const std::int64_t depth = columns_in(step);
    const row_major<T> own = a_.from(step * band_size, block * band_size);
    for (std::int64_t k = 0; k < depth; ++k)
      swap_rows(own, k, done.swapped_with.begin()[k], columns_in(block));
    if (block > step) eliminate(done.matrix(), own, n_ - step * band_size, depth, columns_in(block));
  }

  static void swap_rows(row_major<T> rows, std::int64_t a, std::int64_t b, std::int64_t columns) {
    if (a == b) return;
    VKX_VECTORISE
    for (std::int64_t j = 0; j < columns; ++j) std::swap(*rows.at(a, j), *rows.at(b, j));
  }

  VKX_OUTLINE static void eliminate(row_major<T> lower, row_major<T> target, std::int64_t rows,
                                    std::int64_t depth, std::int64_t columns) {
    band<T> top(target, depth, columns);
    top.solve_lower(lower);
    top.write_back();
    if (rows > depth) top.subtract_from(target.from(depth, 0), lower.from(depth, 0), rows - depth);
  }

  VKX_FLAT_OUTLINE void factor_panel(std::int64_t block) {
    const std::int64_t corner = block * band_size;
    const std::int64_t rows = n_ - corner;
    const std::int64_t columns = columns_in(block);
    panel& own = panel_of(block);
    const row_major<T> copy = own.matrix();
    for (std::int64_t i = 0; i < rows; ++i) {
      std::fill(std::copy_n(a_.at(corner + i, corner), columns, copy.at(i)), copy.at(i + 1), T{});
    }
    for (std::int64_t first = 0; first < columns; first += width) {
      const std::int64_t end = std::min(first + width, columns);
      for (std::int64_t k = first; k < end; ++k) {
        const std::int64_t row = own.swapped_with.begin()[k] = find_pivot(copy, k, rows);
        swap_rows(copy, k, row, columns);
        std::swap(permutation_[corner + k], permutation_[corner + row]);
        const auto pivot = narrow::load(copy.at(k, k));
        pivots_ = lu_step::times(pivots_, row != k ? -pivot : pivot);
        eliminate_in_strip(copy.from(k, first), k - first, rows - k);
      }
      if (end < columns)
        eliminate(copy.from(first, first), copy.from(first, end), rows - first, width, columns - end);
    }
    for (std::int64_t i = 0; i < rows; ++i) std::copy_n(copy.at(i), columns, a_.at(corner + i, corner));
  }

  static std::int64_t find_pivot(row_major<T> copy, std::int64_t k, std::int64_t rows) {
    std::int64_t found = k;
    auto best = lu_step::weight(narrow::load(copy.at(k, k))).raw;
    for (std::int64_t i = k + 1; i < rows; ++i) {
      const auto weight = lu_step::weight(narrow::load(copy.at(i, k))).raw;
      if (weight > best) [[unlikely]] {
        best = weight;
        found = i;
      }
    }
    return found;
  }

  /// Takes the first row out of the others, within one vector's columns. The pivot is in lane `k`.
  static void eliminate_in_strip(row_major<T> strip, std::int64_t k, std::int64_t rows) {
    std::array<T, width> ahead{};
    std::copy(strip.at(0, k + 1), strip.at(0, width), ahead.begin() + k + 1);
    V upper = wide::load(ahead.data());
    const auto divisor = lu_step::usable(narrow::load(strip.at(0, k)));
    for (std::int64_t i = 1; i < rows; ++i) {
      T multiplier;
      narrow::store(&multiplier, 0, math::divide(narrow::load(strip.at(i, k)), divisor));
      wide::store(strip.at(i), 0,
                  lu_step::less_product(wide::load(strip.at(i)), wide::repeat(multiplier), upper));
      *strip.at(i, k) = multiplier;
    }
  }

  std::int64_t n_;
  bool uses_threads_;
  row_major<T> a_{};
  std::int32_t* permutation_ = nullptr;
  lu_step::product<lanes_of<T, single_family>> pivots_;
  std::array<panel, 2> panels_;
};

template <class T>
T* matrix_in(const view& batch, std::int64_t index) {
  return reinterpret_cast<T*>(batch.host_address()) + index * batch.strides[0];
}

template <class T>
void factor_on_cpu(const factor_task& task) {
  if (!task.keeps_factors() || suits_cpu_lanes(task.count(), task.order(), dtype_of<T>))
    return factor_small<T>(task);
  const bool shares_each_matrix = task.order() > 2 * band_size && task.count() < 8;
  share_among_threads(task.count(), !shares_each_matrix, [&](std::int64_t first, std::int64_t end) {
    if (first == end) return;
    blocked_lu<T> own(task.order(), shares_each_matrix);
    for (std::int64_t i = first; i < end; ++i) {
      const auto pivots =
          own.factor(matrix_in<T>(task.matrices, i), matrix_in<std::int32_t>(task.permutation, i));
      in_memory<T, single_family>::store(task.mantissas.host_address(), i, pivots.mantissa);
      *matrix_in<real_t<T>>(task.exponents, i) = pivots.exponent.raw;
    }
  });
}

/// Solves for at most `band_size` columns of one system.
template <class T>
void solve_columns(const solve_task& task, std::int64_t system, std::int64_t first_column) {
  const std::int64_t n = task.order();
  const std::int64_t columns = std::min(band_size, task.columns() - first_column);
  const row_major<T> lu{matrix_in<T>(task.factors, system), n};
  const row_major<T> x{matrix_in<T>(task.solutions, system) + first_column, task.columns()};
  const std::int32_t* const order = matrix_in<std::int32_t>(task.permutation, system);
  for (std::int64_t i = 0; i < n; ++i) {
    if (task.right_sides.memory) {
      std::copy_n(matrix_in<T>(task.right_sides, system) + order[i] * x.pitch + first_column, columns,
                  x.at(i));
    } else {
      for (std::int64_t j = 0; j < columns; ++j) *x.at(i, j) = T(order[i] == first_column + j ? 1 : 0);
    }
  }
  for (std::int64_t k = 0; k < n; k += band_size) {
    const std::int64_t end = std::min(k + band_size, n);
    band<T> rows(x.from(k, 0), end - k, columns);
    rows.solve_lower(lu.from(k, k));
    rows.write_back();
    if (end < n) rows.subtract_from(x.from(end, 0), lu.from(end, k), n - end);
  }
  for (std::int64_t k = (n - 1) / band_size * band_size; k >= 0; k -= band_size) {
    band<T> rows(x.from(k, 0), std::min(band_size, n - k), columns);
    if (rows.solve_upper(lu.from(k, k), task.is_homogeneous)) {
      for (std::int64_t i = 0; i < n; ++i) std::fill_n(x.at(i), columns, T{});
    }
    rows.write_back();
    rows.subtract_from(x, lu.from(0, k), k);
  }
}

template <class T>
void solve_on_cpu(const solve_task& task) {
  const std::int64_t blocks = divide_up(task.columns(), band_size);
  share_elements(task.count() * blocks, task.solutions.size * task.order(),
                 [&](std::int64_t first, std::int64_t end) {
                   for (std::int64_t i = first; i < end; ++i)
                     solve_columns<T>(task, i / blocks, i % blocks * band_size);
                 });
}

}  // namespace VKX_ISA
}  // namespace vkx::detail
