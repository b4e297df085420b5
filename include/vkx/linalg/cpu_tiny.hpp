// Determinants of the tiniest matrices on the CPU: one to a SIMD lane, and wholly in registers.
#pragma once

#include <array>

#include "vkx/linalg/cpu_small.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T, std::size_t N>
class tiny_lu {
 public:
  static void run(const factor_task& task) {
    general::share(task, most_groups * width,
                   [&](const general& own, std::int64_t first) { multiply_out(task.matrices, own, first); });
  }

 private:
  using general = small_lu<T>;
  using memory = typename general::memory;
  using V = typename general::V;
  static constexpr std::int64_t width = general::width;
  static constexpr std::int64_t matrix_bytes = N * N * sizeof(T);
  static constexpr std::int64_t most_groups = 8;

  /// Elimination leaves each pivot on the diagonal, with the sign of its swaps.
  using matrix = std::array<V, N * N>;

  /// One step for every group of lanes before the next step:
  /// each waits on a division, and neighbours fill the wait.
  VKX_FLAT_OUTLINE static void multiply_out(const view& all, const general& own, std::int64_t first) {
    const std::int64_t groups = std::min(most_groups, divide_up(all.extents[0] - first, width));
    const std::int64_t last_in_place = all.is_dense() ? all.extents[0] - width : -1;
    const std::byte* const start = all.host_address();
    std::array<matrix, most_groups> work;
    for (std::int64_t group = 0; group < groups; ++group) {
      const std::int64_t at = first + group * width;
      std::array<std::byte, width * matrix_bytes> packed;
      const std::byte* const matrices =
          at <= last_in_place ? start + at * matrix_bytes : pack(all, at, packed.data());
      VKX_UNROLL
      for (std::int64_t line = 0; line < width * matrix_bytes; line += cache_line) {
        prefetch(matrices, line + most_groups * width * matrix_bytes);
      }
      if constexpr (N == 2) {
        finish(memory::template load_records<N * N>(matrices), own, at);
      } else {
        eliminate<0>(memory::template load_records<N * N>(matrices), work.begin()[group]);
      }
    }
    if constexpr (N == 4) {
      for (std::int64_t group = 0; group < groups; ++group)
        eliminate<1>(work.begin()[group], work.begin()[group]);
    }
    if constexpr (N > 2) {
      for (std::int64_t group = 0; group < groups; ++group)
        finish(work.begin()[group], own, first + group * width);
    }
  }

  /// Makes a dense copy of the matrices from `first` on. Lanes past the end repeat the last one.
  VKX_OUTLINE static const std::byte* pack(const view& all, std::int64_t first, std::byte* to) {
    constexpr std::int64_t bytes = sizeof(T);
    for (std::int64_t i = 0; i < width; ++i) {
      const std::int64_t offset = std::min(first + i, all.extents[0] - 1) * all.strides[0];
      copy_elements<bytes>(
          {to + i * matrix_bytes, N * bytes, bytes},
          {all.host_address() + offset * bytes, all.strides[1] * bytes, all.strides[2] * bytes}, N, N);
    }
    return to;
  }

  /// Takes out column `K`. Rows change places by selects.
  template <std::size_t K>
  VKX_INLINE static void eliminate(const matrix& given, matrix& result) {
    matrix a;
    VKX_UNROLL
    for (std::size_t i = K * N; i < N * N; ++i) a[i] = given[i];
    mask_t<typename general::R> is_odd = false;
    VKX_UNROLL
    for (std::size_t i = K + 1; i < N; ++i) {
      const auto swaps = lu_step::weight(a[i * N + K]) > lu_step::weight(a[K * N + K]);
      is_odd = is_odd ^ swaps;
      VKX_UNROLL
      for (std::size_t j = K; j < N; ++j) {
        const V upper = a[K * N + j];
        a[K * N + j] = select(swaps, a[i * N + j], upper);
        a[i * N + j] = select(swaps, upper, a[i * N + j]);
      }
    }
    const V pivot = a[K * N + K];
    result[K * N + K] = select(is_odd, -pivot, pivot);
    VKX_UNROLL
    for (std::size_t i = K + 1; i < N; ++i) {
      const V multiplier = math::divide(a[i * N + K], pivot);
      VKX_UNROLL
      for (std::size_t j = K + 1; j < N; ++j)
        result[i * N + j] = lu_step::less_product(a[i * N + j], multiplier, a[K * N + j]);
    }
  }

  /// The last two pivots multiply out to a d - b c, whichever row leads. A product that comes near zero or
  /// the ends of the range is left to the general method.
  VKX_INLINE static void finish(const matrix& a, const general& own, std::int64_t first) {
    constexpr std::size_t last = N * N - 1;
    V product = a[last - N - 1] * a[last] - a[last - N] * a[last - 1];
    auto least = lu_step::weight(product);
    VKX_UNROLL
    for (std::size_t k = 0; k + 2 < N; ++k) {
      product = product * a[k * N + k];
      least = lesser(least, lu_step::weight(product));
    }
    const auto is_plain = least > lu_step::near_zero && lu_step::weight(product) < 1 / lu_step::near_zero;
    if (general::family::any(!is_plain)) [[unlikely]] {
      own.store(first, select(is_plain, lu_step::product<V>{product, 0}, own.factor(first)));
    } else {
      own.store(first, {product, 0});
    }
  }
};

template <class T>
void factor_small(const factor_task& task) {
  switch (task.keeps_factors() ? 0 : task.order()) {
    case 2: return tiny_lu<T, 2>::run(task);
    case 3: return tiny_lu<T, 3>::run(task);
    case 4: return tiny_lu<T, 4>::run(task);
    default:
      small_lu<T>::share(task, small_lu<T>::width, [](const small_lu<T>& own, std::int64_t first) {
        own.store(first, own.factor(first));
      });
  }
}

}  // namespace VKX_ISA
}  // namespace vkx::detail
