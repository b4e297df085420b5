// What the linear algebra asks of a device, without static types.
#pragma once

#include <cstdint>

#include "vkx/core/launch.hpp"

namespace vkx::detail {

/// PA = LU for a batch of matrices. All the views are dense, unless said otherwise.
struct factor_task {
  /// [count, n, n]. If there is a permutation, this is overwritten by L and U;
  /// if not, it may have any strides.
  view matrices;
  view mantissas;    ///< [count]: the pivots' product, as in `lu_step::product`.
  view exponents;    ///< [count]
  view permutation;  ///< [count, n], or without storage if only the product is wanted.
  /// [count]. It has storage only on the CPU's lanes, and the mantissas and the exponents may then have none.
  view determinants;

  std::int64_t count() const { return matrices.extents[0]; }
  std::int64_t order() const { return matrices.extents[1]; }
  bool keeps_factors() const { return permutation.memory != nullptr; }
};

/// X = inverse(A) B. Each view's first axis is the batch, with any stride; the others are dense.
struct solve_task {
  view factors;      ///< [count, n, n]
  view permutation;  ///< [count, n]
  view right_sides;  ///< [count, n, k], or without storage for the identity.
  view solutions;    ///< [count, n, k]
  /// Multiplies through by a zero pivot instead of dividing by it. That gives adjugate(A) B over the product
  /// of the other pivots, at singular matrices too: the pivot's row keeps its value, and the others become 0.
  bool is_homogeneous;

  std::int64_t count() const { return solutions.extents[0]; }
  std::int64_t order() const { return solutions.extents[1]; }
  std::int64_t columns() const { return solutions.extents[2]; }
};

/// Up to this order, matrices are factored side by side, and a determinant needs no copy of them.
inline constexpr std::int64_t small_order_on_gpu = 6;

/// The same on the CPU. Past order 32, that needs matrices enough to fill the lanes, and room in the cache.
inline bool suits_cpu_lanes(std::int64_t count, std::int64_t order, dtype type) {
  return order <= 32 || (count >= 16 && order <= (facts(type).kind == kind::complex ? 48 : 64));
}

/// Sizes that suit a kind of device.
struct lu_tuning {
  bool (*factors_in_registers)(std::int64_t count, std::int64_t order, dtype type);
  std::int64_t slab_elements;  ///< Of a lazy operand, evaluated at a time.
};

inline lu_tuning lu_tuning_for(const device& on) {
  if (on.is_cpu()) return {suits_cpu_lanes, 1 << 18};
  return {
      [](std::int64_t /*count*/, std::int64_t order, dtype /*type*/) { return order <= small_order_on_gpu; },
      1 << 22};
}

/// The code for one element type.
struct lu_code {
  using tracer = decltype(kernel::trace);

  dtype type;
  void (*factor_on_cpu)(const factor_task&);
  void (*solve_on_cpu)(const solve_task&);
  tracer outweighs;     ///< (a, b) -> whether a is a better pivot than b
  tracer divide;        ///< (a, b) -> a / b
  tracer less_product;  ///< (c, a, b) -> c - a b
  tracer take_pivot;    ///< (mantissa, exponent, pivot, was swapped) -> (mantissa, exponent)
  tracer usable;        ///< (pivot) -> (the divisor that stands for it, whether it is zero)
};

}  // namespace vkx::detail
