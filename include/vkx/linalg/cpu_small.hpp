// Small matrices on the CPU: one to a SIMD lane.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <vector>

#include "vkx/cpu/blocks.hpp"
#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/in_memory.hpp"
#include "vkx/cpu/threads.hpp"
#include "vkx/linalg/steps.hpp"
#include "vkx/linalg/tasks.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T>
class small_lu {
 public:
  static void run(const factor_task& task) {
    const bool fits_registers = task.order() >= 2 && task.order() <= 4 && !task.keeps_factors();
    const std::int64_t group = task.order() <= 4 ? most_in_group : width;
    share_among_threads(divide_up(task.count(), group), task.matrices.size >= parallel_elements,
                        [&](std::int64_t first, std::int64_t end) {
                          small_lu own(task, group);
                          for (std::int64_t i = first; i < end; ++i)
                            own.factor_group(i * group, fits_registers);
                        });
  }

 private:
  using family =
      host_family<8>;  // one register of floats: 4 x 4 then fit the registers, and 32 x 32 the cache
  using memory = in_memory<T, family>;
  using real_memory = in_memory<real_t<T>, family>;
  using V = typename memory::V;
  using R = typename real_memory::V;
  static constexpr std::int64_t width = family::width;
  static constexpr std::int64_t most_in_group = 64;
  static constexpr std::int64_t bytes = sizeof(T);

  small_lu(const factor_task& task, std::int64_t group)
      : task_(task),
        n_(task.order()),
        group_(group),
        storage_(static_cast<std::size_t>(n_ * n_ * group + 16)) {
    tile_ = storage_.data() + (0 - reinterpret_cast<std::uintptr_t>(storage_.data())) % 64 / sizeof(T);
  }

  /// Element (row, column) of each matrix of the group.
  T* at(std::int64_t row, std::int64_t column) const { return tile_ + (row * n_ + column) * group_; }

  void factor_group(std::int64_t first, bool fits_registers) {
    const std::int64_t count = std::min(group_, task_.count() - first);
    transfer(first, count, true);
    for (std::int64_t lane = 0; lane < count; lane += width) {
      const std::int64_t used = std::min(width, count - lane);
      if (fits_registers) {
        prefetch_matrices(first + lane + 2 * most_in_group);
        store(lane, n_ == 2   ? in_registers<2>(lane, used)
                    : n_ == 3 ? in_registers<3>(lane, used)
                              : in_registers<4>(lane, used));
      } else {
        store(lane, in_tile(lane, used, first + lane));
      }
    }
    if (task_.keeps_factors()) transfer(first, count, false);
    std::copy_n(mantissas_.data(), count, reinterpret_cast<T*>(task_.mantissas.host_address()) + first);
    std::copy_n(exponents_.data(), count,
                reinterpret_cast<real_t<T>*>(task_.exponents.host_address()) + first);
  }

  VKX_INLINE void prefetch_matrices(std::int64_t first) const {
    const std::byte* const start = task_.matrices.host_address();
    const std::int64_t step = task_.matrices.strides[0] * bytes;
    VKX_UNROLL
    for (std::int64_t i = 0; i < width; ++i) prefetch(start, (first + i) * step);
  }

  VKX_INLINE void store(std::int64_t lane, const lu_step::product<V>& pivots) {
    memory::store(mantissas_.data(), lane, pivots.mantissa);
    real_memory::store(exponents_.data(), lane, pivots.exponent);
  }

  void transfer(std::int64_t first, std::int64_t count, bool into_tile) const {
    const shape& strides = task_.matrices.strides;
    const std::int64_t runs = strides[1] == n_ * strides[2] ? 1 : n_;
    for (std::int64_t row = 0; row < runs; ++row) {
      std::byte* const outside =
          task_.matrices.host_address() + (first * strides[0] + row * strides[1]) * bytes;
      auto* const inside = reinterpret_cast<std::byte*>(at(row, 0));
      if (into_tile) {
        copy_block(bytes, {inside, group_ * bytes, bytes}, {outside, strides[2] * bytes, strides[0] * bytes},
                   n_ * n_ / runs, count);
      } else {
        copy_block(bytes, {outside, strides[0] * bytes, bytes}, {inside, bytes, group_ * bytes}, count,
                   n_ * n_ / runs);
      }
    }
  }

  /// Rows change places by selects. Zero pivots and products near the ends of the range are left to
  /// `in_tile`.
  template <std::size_t N>
  VKX_INLINE lu_step::product<V> in_registers(std::int64_t lane, std::int64_t count) const {
    std::array<V, N * N> a;
    VKX_UNROLL
    for (std::size_t i = 0; i < N * N; ++i) a[i] = memory::load(tile_ + i * most_in_group, lane);
    mask_t<R> is_odd = false;
    VKX_UNROLL
    for (std::size_t k = 0; k + 1 < N; ++k) {
      VKX_UNROLL
      for (std::size_t i = k + 1; i < N; ++i) {
        const auto swaps = lu_step::weight(a[i * N + k]) > lu_step::weight(a[k * N + k]);
        is_odd = is_odd ^ swaps;
        VKX_UNROLL
        for (std::size_t j = k; j < N; ++j) {
          const V upper = a[k * N + j];
          a[k * N + j] = select(swaps, a[i * N + j], upper);
          a[i * N + j] = select(swaps, upper, a[i * N + j]);
        }
      }
      VKX_UNROLL
      for (std::size_t i = k + 1; i < N; ++i) {
        const V multiplier = math::divide(a[i * N + k], a[k * N + k]);
        VKX_UNROLL
        for (std::size_t j = k + 1; j < N; ++j)
          a[i * N + j] = lu_step::less_product(a[i * N + j], multiplier, a[k * N + j]);
      }
    }
    V whole = a[0];
    mask_t<R> is_plain = true;
    VKX_UNROLL
    for (std::size_t k = 1; k < N; ++k) {
      whole = whole * a[k * N + k];
      is_plain = is_plain && lu_step::is_far_from_limits(whole);
    }
    if (family::any(!is_plain)) [[unlikely]] {
      return select(is_plain, lu_step::product<V>{select(is_odd, -whole, whole), 0}, in_tile(lane, count, 0));
    }
    return {select(is_odd, -whole, whole), 0};
  }

  /// The row of each lane's pivot for column `k`.
  R find_pivots(std::int64_t lane, std::int64_t k) const {
    R best = lu_step::weight(memory::load(at(k, k), lane));
    R row = k;
    for (std::int64_t i = k + 1; i < n_; ++i) {
      const R weight = lu_step::weight(memory::load(at(i, k), lane));
      row = select(weight > best, R(i), row);
      best = greater(weight, best);
    }
    return row;
  }

  /// Brings each lane's pivot into row `k`, and returns what to divide by. Rows change places one lane at a
  /// time, which is less work than selects would be; `orders` is null if only the product is wanted.
  VKX_INLINE V place_pivots(std::int64_t lane, std::int64_t count, std::int64_t k, std::int32_t* orders,
                            lu_step::product<V>& pivots) const {
    const R rows = find_pivots(lane, k);
    std::array<real_t<T>, width> chosen;
    real_memory::store(chosen.data(), 0, rows);
    const std::int64_t first = orders != nullptr ? 0 : k / 2 * 2;
    for (std::int64_t i = 0; i < count; ++i) {
      const auto row = static_cast<std::int64_t>(chosen.begin()[i]);
      T* const upper = at(k, first) + lane + i;
      T* const lower = at(row, first) + lane + i;
      for (std::int64_t j = 0, pitch = group_, end = (n_ - first) * pitch; j < end; j += pitch)
        std::swap(upper[j], lower[j]);
      if (orders != nullptr) std::swap(orders[i * n_ + k], orders[i * n_ + row]);
    }
    const V pivot = memory::load(at(k, k), lane);
    pivots = lu_step::times(pivots, select(rows != k, -pivot, pivot));
    return lu_step::usable(pivot);
  }

  VKX_INLINE static V divide_in_place(T* element, const V& divisor) {
    const V multiplier = math::divide(memory::load(element), divisor);
    memory::store(element, 0, multiplier);
    return multiplier;
  }

  VKX_INLINE static void subtract_in_place(T* element, const V& multiplier, const T* above) {
    memory::store(element, 0, lu_step::less_product(memory::load(element), multiplier, memory::load(above)));
  }

  /// Two columns a step, so that each element is loaded and stored half as often.
  VKX_OUTLINE lu_step::product<V> in_tile(std::int64_t lane, std::int64_t count, std::int64_t first) const {
    const std::int64_t n = n_;
    const std::int64_t pitch = group_;
    auto* const orders = task_.keeps_factors()
                             ? reinterpret_cast<std::int32_t*>(task_.permutation.host_address()) + first * n
                             : nullptr;
    for (std::int64_t i = 0; orders != nullptr && i < count; ++i)
      std::iota(orders + i * n, orders + (i + 1) * n, 0);
    lu_step::product<V> pivots;
    for (std::int64_t k = 0; k < n; k += 2) {
      V divisor = place_pivots(lane, count, k, orders, pivots);
      if (k + 1 == n) break;
      T* const upper = at(k, k) + lane;
      T* const second = upper + n * pitch;
      const std::int64_t rows = (n - k) * n * pitch;
      const std::int64_t columns = (n - k) * pitch;
      for (std::int64_t i = n * pitch; i < rows; i += n * pitch) {
        subtract_in_place(upper + i + pitch, divide_in_place(upper + i, divisor), upper + pitch);
      }
      divisor = place_pivots(lane, count, k + 1, orders, pivots);
      const V lead = memory::load(second);
      for (std::int64_t j = 2 * pitch; j < columns; j += pitch)
        subtract_in_place(second + j, lead, upper + j);
      for (std::int64_t i = 2 * n * pitch; i < rows; i += n * pitch) {
        T* const own = upper + i;
        const V earlier = memory::load(own);
        const V later = divide_in_place(own + pitch, divisor);
        for (std::int64_t j = 2 * pitch; j < columns; j += pitch) {
          const V once = lu_step::less_product(memory::load(own, j), earlier, memory::load(upper, j));
          memory::store(own, j, lu_step::less_product(once, later, memory::load(second, j)));
        }
      }
    }
    return pivots;
  }

  const factor_task& task_;
  std::int64_t n_;
  std::int64_t group_;
  std::vector<T> storage_;
  T* tile_;
  std::array<T, most_in_group> mantissas_{};
  std::array<real_t<T>, most_in_group> exponents_{};
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
