// Small matrices on the CPU: one to a SIMD lane.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>

#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/in_memory.hpp"
#include "vkx/cpu/scratch.hpp"
#include "vkx/cpu/threads.hpp"
#include "vkx/linalg/steps.hpp"
#include "vkx/linalg/tasks.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T>
class small_lu {
 public:
  using family = register_family<sizeof(real_t<T>)>;  // 4 x 4 then fit the registers, and 32 x 32 the cache
  using memory = in_memory<T, family>;
  using real_memory = in_memory<real_t<T>, family>;
  using V = typename memory::V;
  using R = typename real_memory::V;
  static constexpr std::int64_t width = family::width;

  explicit small_lu(const factor_task& task)
      : task_(task),
        n_(task.order()),
        count_(task.count()),
        mantissas_(first_or_null<T>(task.mantissas)),
        exponents_(first_or_null<real_t<T>>(task.exponents)),
        determinants_(first_or_null<T>(task.determinants)),
        tile_(memory_.take<T>(static_cast<std::size_t>(n_ * n_ * width))) {
    std::fill_n(tile_, n_ * n_ * width, T{});
  }

  /// Factors the matrices from `first` on, as many as there are lanes.
  VKX_FLAT_OUTLINE lu_step::product<V> factor(std::int64_t first) const {
    const std::int64_t count = std::min(width, count_ - first);
    transfer(first, count, true);
    const lu_step::product<V> pivots = eliminate(count, first);
    if (task_.keeps_factors()) transfer(first, count, false);
    return pivots;
  }

  /// Writes the products of the matrices from `first` on.
  VKX_FLATTEN void store(std::int64_t first, const lu_step::product<V>& pivots) const {
    if (determinants_ != nullptr)
      memory::store_some(determinants_ + first, count_ - first, lu_step::multiplied_out(pivots));
    if (mantissas_ == nullptr) return;
    memory::store_some(mantissas_ + first, count_ - first, pivots.mantissa);
    real_memory::store_some(exponents_ + first, count_ - first, pivots.exponent);
  }

  /// Calls `work(own, first)` for each run of `step` matrices, with a `small_lu` of that thread's own.
  template <class Work>
  static void share(const factor_task& task, std::int64_t step, const Work& work) {
    share_elements(divide_up(task.count(), step), task.matrices.size * task.order(),
                   [&](std::int64_t first, std::int64_t end) {
                     const small_lu own(task);
                     for (std::int64_t run = first; run < end; ++run) work(own, run * step);
                   });
  }

 private:
  static constexpr std::int64_t bytes = sizeof(T);

  template <class Element>
  static Element* first_or_null(const view& results) {
    return results.memory ? reinterpret_cast<Element*>(results.host_address()) : nullptr;
  }

  /// Element (row, column) of each matrix of the group.
  T* at(std::int64_t row, std::int64_t column) const { return tile_ + (row * n_ + column) * width; }

  VKX_OUTLINE void transfer(std::int64_t first, std::int64_t count, bool into_tile) const {
    const shape& strides = task_.matrices.strides;
    const std::int64_t runs = strides[1] == n_ * strides[2] ? 1 : n_;
    for (std::int64_t row = 0; row < runs; ++row) {
      std::byte* const outside =
          task_.matrices.host_address() + (first * strides[0] + row * strides[1]) * bytes;
      auto* const inside = reinterpret_cast<std::byte*>(at(row, 0));
      if (into_tile) {
        copy_block<sizeof(T)>({inside, width * bytes, bytes},
                              {outside, strides[2] * bytes, strides[0] * bytes}, n_ * n_ / runs, count);
      } else {
        copy_block<sizeof(T)>({outside, strides[0] * bytes, bytes}, {inside, bytes, width * bytes}, count,
                              n_ * n_ / runs);
      }
    }
  }

  /// The row of each lane's pivot for column `k`.
  R find_pivots(std::int64_t k) const {
    R best = lu_step::weight(memory::load(at(k, k)));
    R row = k;
    for (std::int64_t i = k + 1; i < n_; ++i) {
      const R weight = lu_step::weight(memory::load(at(i, k)));
      row = select(weight > best, R(i), row);
      best = greater(weight, best);
    }
    return row;
  }

  /// Brings each lane's pivot into row `k`, and returns what to divide by. Rows change places one lane at a
  /// time, which is less work than selects would be; `orders` is null if only the product is wanted.
  VKX_INLINE V place_pivots(std::int64_t count, std::int64_t k, std::int32_t* orders,
                            lu_step::product<V>& pivots) const {
    const R rows = find_pivots(k);
    std::array<real_t<T>, width> chosen;
    real_memory::store(chosen.data(), 0, rows);
    const std::int64_t first = orders != nullptr ? 0 : k / 2 * 2;
    for (std::int64_t i = 0; i < count; ++i) {
      const auto row = static_cast<std::int64_t>(chosen.begin()[i]);
      T* const upper = at(k, first) + i;
      T* const lower = at(row, first) + i;
      for (std::int64_t j = 0, end = (n_ - first) * width; j < end; j += width) std::swap(upper[j], lower[j]);
      if (orders != nullptr) std::swap(orders[i * n_ + k], orders[i * n_ + row]);
    }
    const V pivot = memory::load(at(k, k));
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
  VKX_INLINE lu_step::product<V> eliminate(std::int64_t count, std::int64_t first) const {
    const std::int64_t n = n_;
    constexpr std::int64_t pitch = width;
    auto* const orders = task_.keeps_factors()
                             ? reinterpret_cast<std::int32_t*>(task_.permutation.host_address()) + first * n
                             : nullptr;
    for (std::int64_t i = 0; orders != nullptr && i < count; ++i)
      std::iota(orders + i * n, orders + (i + 1) * n, 0);
    lu_step::product<V> pivots;
    for (std::int64_t k = 0; k < n; k += 2) {
      V divisor = place_pivots(count, k, orders, pivots);
      if (k + 1 == n) break;
      T* const upper = at(k, k);
      T* const second = upper + n * pitch;
      const std::int64_t rows = (n - k) * n * pitch;
      const std::int64_t columns = (n - k) * pitch;
      for (std::int64_t i = n * pitch; i < rows; i += n * pitch) {
        subtract_in_place(upper + i + pitch, divide_in_place(upper + i, divisor), upper + pitch);
      }
      divisor = place_pivots(count, k + 1, orders, pivots);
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
  std::int64_t count_;
  T* mantissas_;
  real_t<T>* exponents_;
  T* determinants_;
  scratch memory_;
  T* tile_;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
