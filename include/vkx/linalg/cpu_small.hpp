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
    const std::int64_t n = task.order();
    const std::int64_t group = n <= 4 ? most_in_group : width;
    share_among_threads(divide_up(task.count(), group), task.matrices.size >= parallel_elements,
                        [&](std::int64_t first, std::int64_t end) {
                          small_lu own(task, group);
                          for (std::int64_t i = first; i < end; ++i) own.factor_group(i * group);
                        });
  }

 private:
  using family = host_family<8>;  // one register of floats, so that 32 x 32 of them fit the first-level cache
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

  void factor_group(std::int64_t first) {
    const std::int64_t count = std::min(group_, task_.count() - first);
    transfer(first, count, true);
    for (std::int64_t lane = 0; lane < count; lane += width) {
      switch (task_.keeps_factors() ? 0 : n_) {
        case 2: store(lane, in_registers<2>(lane)); break;
        case 3: store(lane, in_registers<3>(lane)); break;
        case 4: store(lane, in_registers<4>(lane)); break;
        default: store(lane, in_tile(lane, std::min(width, count - lane), first + lane));
      }
    }
    if (task_.keeps_factors()) transfer(first, count, false);
    std::copy_n(mantissas_.data(), count, reinterpret_cast<T*>(task_.mantissas.host_address()) + first);
    std::copy_n(exponents_.data(), count,
                reinterpret_cast<real_t<T>*>(task_.exponents.host_address()) + first);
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

  /// Rows change places by selects.
  template <std::size_t N>
  VKX_INLINE lu_step::product<V> in_registers(std::int64_t lane) const {
    std::array<V, N * N> a;
    VKX_UNROLL
    for (std::size_t i = 0; i < N * N; ++i) a[i] = memory::load(tile_ + i * most_in_group, lane);
    lu_step::product<V> pivots;
    VKX_UNROLL
    for (std::size_t k = 0; k < N; ++k) {
      mask_t<R> is_odd = false;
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
      const V pivot = a[k * N + k];
      pivots = lu_step::times(pivots, select(is_odd, -pivot, pivot));
      VKX_UNROLL
      for (std::size_t i = k + 1; i < N; ++i) {
        const V multiplier = math::divide(a[i * N + k], lu_step::usable(pivot));
        VKX_UNROLL
        for (std::size_t j = k + 1; j < N; ++j)
          a[i * N + j] = lu_step::less_product(a[i * N + j], multiplier, a[k * N + j]);
      }
    }
    return pivots;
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

  /// Rows change places one lane at a time, which is less work than selects would be.
  VKX_OUTLINE lu_step::product<V> in_tile(std::int64_t lane, std::int64_t count, std::int64_t first) const {
    const std::int64_t n = n_;
    const std::int64_t pitch = group_;
    auto* const orders = task_.keeps_factors()
                             ? reinterpret_cast<std::int32_t*>(task_.permutation.host_address()) + first * n
                             : nullptr;
    for (std::int64_t i = 0; orders != nullptr && i < count; ++i)
      std::iota(orders + i * n, orders + (i + 1) * n, 0);
    lu_step::product<V> pivots;
    for (std::int64_t k = 0; k < n; ++k) {
      const R rows = find_pivots(lane, k);
      std::array<real_t<T>, width> chosen;
      real_memory::store(chosen.data(), 0, rows);
      T* const upper = at(k, 0) + lane;
      for (std::int64_t i = 0; i < count; ++i) {
        const auto row = static_cast<std::int64_t>(chosen.begin()[i]);
        T* const lower = at(row, 0) + lane;
        for (std::int64_t j = orders != nullptr ? 0 : k; j < n; ++j)
          std::swap(upper[j * pitch + i], lower[j * pitch + i]);
        if (orders != nullptr) std::swap(orders[i * n + k], orders[i * n + row]);
      }
      const V pivot = memory::load(upper, k * pitch);
      pivots = lu_step::times(pivots, select(rows != k, -pivot, pivot));
      const V divisor = lu_step::usable(pivot);
      for (T* own = upper + n * pitch; own < upper + (n - k) * n * pitch; own += n * pitch) {
        const V multiplier = math::divide(memory::load(own, k * pitch), divisor);
        memory::store(own, k * pitch, multiplier);
        for (std::int64_t j = (k + 1) * pitch; j < n * pitch; j += pitch) {
          memory::store(own, j,
                        lu_step::less_product(memory::load(own, j), multiplier, memory::load(upper, j)));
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
