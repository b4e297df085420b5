// The step that blocked LU and the triangular solves share: solve a band of rows, and take it out of others.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vkx/cpu/multiply_panel.hpp"
#include "vkx/linalg/steps.hpp"

namespace vkx::detail {

template <class T>
struct row_major {
  T* first;
  std::int64_t pitch;

  T* at(std::int64_t row, std::int64_t column = 0) const { return first + row * pitch + column; }
  row_major from(std::int64_t row, std::int64_t column) const { return {at(row, column), pitch}; }
};

/// The most rows in a band, and the most columns that one step updates.
inline constexpr std::int64_t band_size = 64;

inline namespace VKX_ISA {

/// Holds a band of rows, cut into strips one vector wide.
template <class T>
class band {
 public:
  using family = host_family<sizeof(T)>;
  using memory = in_memory<T, family>;
  using V = typename memory::V;
  static constexpr std::int64_t width = family::width;

  VKX_FLATTEN band(row_major<T> rows, std::int64_t depth, std::int64_t columns)
      : home_(rows), depth_(depth), columns_(columns) {
    for (std::int64_t column = 0; column < columns; column += width) {
      for (std::int64_t i = 0; i < depth; ++i)
        strip(column)[i] = memory::load_some(rows.at(i, column), columns - column);
    }
  }

  /// With the unit lower triangle of `square`.
  VKX_FLATTEN void solve_lower(row_major<T> square) {
    for (std::int64_t column = 0; column < columns_; column += width) {
      for (std::int64_t k = 0; k < depth_; ++k) settle(square, column, k, k + 1, depth_);
    }
  }

  /// With the upper triangle of `square`. Returns whether a homogeneous solve met a zero pivot.
  VKX_FLATTEN bool solve_upper(row_major<T> square, bool is_homogeneous) {
    bool met_zero = false;
    for (std::int64_t k = depth_ - 1; k >= 0; --k) {
      const bool restarts = is_homogeneous && *square.at(k, k) == T{};
      met_zero = met_zero || restarts;
      for (std::int64_t column = 0; column < columns_; column += width) {
        V* const own = strip(column);
        const V value = restarts ? own[k] : math::divide(own[k], memory::repeat(*square.at(k, k)));
        if (restarts) std::fill_n(own, depth_, math::zeros<V>());
        own[k] = value;
        settle(square, column, k, 0, k);
      }
    }
    return met_zero;
  }

  VKX_FLATTEN void write_back() {
    for (std::int64_t column = 0; column < columns_; column += width) {
      for (std::int64_t i = 0; i < depth_; ++i)
        memory::store_some(home_.at(i, column), columns_ - column, strip(column)[i]);
    }
  }

  /// target -= multipliers * band, for `rows` rows.
  VKX_FLATTEN void subtract_from(row_major<T> target, row_major<T> multipliers, std::int64_t rows) {
    using kernel = panel_kernel<T>;
    constexpr std::int64_t bytes = sizeof(T);
    // An odd number of vectors, so that the rows spread over the cache.
    constexpr std::int64_t pitch = band_size + kernel::width;
    alignas(64) std::array<std::byte, band_size * pitch * bytes> packed;
    for (std::int64_t column = 0; column < columns_; column += width) {
      for (std::int64_t k = 0; k < depth_; ++k)
        memory::store(packed.data(), k * pitch + column, -strip(column)[k]);
    }
    const std::int64_t whole = columns_ / kernel::width * kernel::width;
    for (std::int64_t row = 0; row < rows; row += kernel::strip_rows) {
      const std::int64_t height = std::min<std::int64_t>(kernel::strip_rows, rows - row);
      const auto multiply = [&](std::int64_t column, std::int64_t vectors, row_major<T> result) {
        kernel::by_vectors.begin()[vectors - 1](
            {reinterpret_cast<const std::byte*>(multipliers.at(row)), multipliers.pitch * bytes, bytes,
             packed.data() + column * bytes, pitch * bytes, reinterpret_cast<std::byte*>(result.first),
             result.pitch * bytes, height, depth_, panel_product::landing::resume});
      };
      for_each_panel(whole, kernel::width, [&](std::int64_t column, std::int64_t vectors) {
        multiply(column, vectors, target.from(row, column));
      });
      if (whole == columns_) continue;
      std::array<T, kernel::strip_rows * kernel::width> padded{};
      const row_major<T> rest{padded.data(), kernel::width};
      for (std::int64_t i = 0; i < height; ++i)
        std::copy_n(target.at(row + i, whole), columns_ - whole, rest.at(i));
      multiply(whole, 1, rest);
      for (std::int64_t i = 0; i < height; ++i)
        std::copy_n(rest.at(i), columns_ - whole, target.at(row + i, whole));
    }
  }

 private:
  V* strip(std::int64_t column) { return strips_.data() + column / width * band_size; }

  /// Takes row `k` out of the rows [first, end) of one strip.
  VKX_INLINE void settle(row_major<T> square, std::int64_t column, std::int64_t k, std::int64_t first,
                         std::int64_t end) {
    V* const own = strip(column);
    V solved = own[k];
    for (std::int64_t i = first; i < end; ++i)
      own[i] = lu_step::less_product(own[i], memory::repeat(*square.at(i, k)), solved);
  }

  row_major<T> home_;
  std::int64_t depth_;
  std::int64_t columns_;
  std::array<V, band_size / width * band_size> strips_;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
