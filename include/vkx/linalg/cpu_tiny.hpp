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
    const view& all = task.matrices;
    const std::byte* const start = all.host_address();
    const std::int64_t last_in_place = all.is_dense() ? task.count() - width : -1;
    general::share(task, most_groups * width, [&](const general& own, std::int64_t first) {
      const std::int64_t groups = std::min(most_groups, divide_up(task.count() - first, width));
      finish<N>(own, first, groups, [&](std::int64_t group) VKX_INLINE_LAMBDA {
        const std::int64_t at = first + group * width;
        std::array<std::byte, width * matrix_bytes> packed;
        const std::byte* const matrices =
            at <= last_in_place ? start + at * matrix_bytes : pack(all, at, packed.data());
        VKX_UNROLL
        for (std::int64_t line = 0; line < width * matrix_bytes; line += cache_line) {
          prefetch(matrices, line + most_groups * width * matrix_bytes);
        }
        return remainder<N>{memory::template load_records<N * N>(matrices), slope::zeros<V>() + 1, true};
      });
    });
  }

 private:
  using general = small_lu<T>;
  using memory = typename general::memory;
  using V = typename general::V;
  using mask = mask_t<typename general::R>;
  static constexpr std::int64_t width = general::width;
  static constexpr std::int64_t matrix_bytes = N * N * sizeof(T);
  static constexpr std::int64_t most_groups = 8;

  /// The rows and columns that are still to be eliminated.
  template <std::size_t Order>
  struct remainder {
    std::array<V, Order * Order> a;
    V product;      ///< Of the pivots so far, with their sign.
    mask is_plain;  ///< Whether that has stayed far from zero and from the ends of the range.
  };

  /// One step for every group before the next step: each waits on a division, and neighbours fill the wait.
  template <std::size_t Order, class Source>
  VKX_INLINE static void finish(const general& own, std::int64_t first, std::int64_t groups,
                                const Source& source) {
    if constexpr (Order > 2) {
      std::array<remainder<Order - 1>, most_groups> next;
      for (std::int64_t group = 0; group < groups; ++group) next.begin()[group] = eliminate(source(group));
      finish<Order - 1>(own, first, groups,
                        [&](std::int64_t group) VKX_INLINE_LAMBDA { return next.begin()[group]; });
    } else {
      for (std::int64_t group = 0; group < groups; ++group) {
        const std::int64_t at = first + group * width;
        const remainder<0> done = eliminate(eliminate(source(group)));
        const lu_step::product<V> plain{done.product, 0};
        if (general::family::any(!done.is_plain)) [[unlikely]] {
          own.store(at, select(done.is_plain, plain, own.factor(at)));
        } else {
          own.store(at, plain);
        }
      }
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

  /// Rows change places by selects.
  template <std::size_t Order>
  VKX_INLINE static remainder<Order - 1> eliminate(remainder<Order> old) {
    auto& a = old.a;
    mask is_odd = false;
    VKX_UNROLL
    for (std::size_t i = 1; i < Order; ++i) {
      const auto swaps = lu_step::weight(a[i * Order]) > lu_step::weight(a[0]);
      is_odd = is_odd ^ swaps;
      VKX_UNROLL
      for (std::size_t j = 0; j < Order; ++j) {
        const V upper = a[j];
        a[j] = select(swaps, a[i * Order + j], upper);
        a[i * Order + j] = select(swaps, upper, a[i * Order + j]);
      }
    }
    remainder<Order - 1> rest;
    VKX_UNROLL
    for (std::size_t i = 1; i < Order; ++i) {
      const V multiplier = math::divide(a[i * Order], a[0]);
      VKX_UNROLL
      for (std::size_t j = 1; j < Order; ++j) {
        rest.a[(i - 1) * (Order - 1) + j - 1] = lu_step::less_product(a[i * Order + j], multiplier, a[j]);
      }
    }
    rest.product = Order > 1 ? select(is_odd, -a[0], a[0]) : a[0];
    rest.is_plain = true;
    if constexpr (Order < N) {
      rest.product = old.product * rest.product;
      rest.is_plain = old.is_plain && lu_step::is_far_from_limits(rest.product);
    }
    return rest;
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
