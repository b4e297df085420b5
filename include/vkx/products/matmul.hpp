// The products of vectors, matrices and tensors, as the array API has them.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/expr/indexing.hpp"
#include "vkx/expr/reductions.hpp"
#include "vkx/products/typed.hpp"

namespace vkx {

/// NumPy's: a vector counts as a row on the left and as a column on the right, and the axes before the last
/// two broadcast.
template <expression A, expression B, class = detail::instruction_set>
auto matmul(const A& a, const B& b) {
  using product = detail::product_for<A, B>;
  return product::result(detail::matrix_product(product::type(), product::factor(a), product::factor(b)));
}

/// The sum of conj(a) * b along an axis.
template <expression A, expression B, class = detail::instruction_set>
auto vecdot(const A& a, const B& b, std::int64_t axis = -1) {
  using product = detail::product_for<A, B>;
  return product::result(detail::vector_product(
      product::type(), product::factor(detail::slope::toward(as_chain(a))), product::factor(b), axis));
}

/// Sums over `a_axes` of `a` and `b_axes` of `b`, in pairs. The other axes of `a` come first.
template <expression A, expression B, class = detail::instruction_set>
auto tensordot(const A& a, const B& b, const shape& a_axes, const shape& b_axes) {
  using product = detail::product_for<A, B>;
  return product::result(
      detail::tensor_product(product::type(), product::factor(a), product::factor(b), a_axes, b_axes));
}

/// Sums over the last `count` axes of `a` and the first of `b`.
template <expression A, expression B, class = detail::instruction_set>
auto tensordot(const A& a, const B& b, std::int64_t count = 2) {
  if (count < 0 || count > a.rank() || count > b.rank())
    detail::fail<shape_error>("tensordot", "shapes ", a.shape(), " and ", b.shape(), " cannot share ", count,
                              " axes");
  const int axes = static_cast<int>(count);
  return tensordot(a, b, detail::counted_labels(a.rank() - axes, axes), detail::counted_labels(0, axes));
}

template <expression A, expression B>
auto outer(const A& a, const B& b) {
  if (a.rank() != 1 || b.rank() != 1)
    detail::fail<shape_error>("outer", "shapes ", a.shape(), " and ", b.shape(),
                              " must be vectors; reshape({-1}) them first");
  return a.unsqueeze(1) * b;
}

/// Of vectors of three elements along an axis, which counts from the end. The other axes broadcast.
template <expression A, expression B>
auto cross(const A& a, const B& b, std::int64_t axis = -1) {
  const int rank = std::max(a.rank(), b.rank());
  const int own = detail::checked_axis("cross", axis, rank) - rank;
  if (-own > std::min(a.rank(), b.rank()) || a.shape()[a.rank() + own] != 3 || b.shape()[b.rank() + own] != 3)
    detail::fail<shape_error>("cross", "shapes ", a.shape(), " and ", b.shape(),
                              " must have 3 elements on axis ", axis);
  return roll(a, -1, own) * roll(b, 1, own) - roll(a, 1, own) * roll(b, -1, own);
}

/// Of square matrices, by repeated squaring.
template <expression E, class = detail::instruction_set>
auto matrix_power(const E& a, std::int64_t n) {
  using T = value_type_t<E>;
  if (a.rank() < 2 || a.shape()[a.rank() - 1] != a.shape()[a.rank() - 2])
    detail::fail<shape_error>("matrix_power", "shape ", a.shape(), " is not that of square matrices");
  if (n < 0)
    detail::fail<value_error>("matrix_power", "the power is ", n, "; for a negative one, take inv first");
  const auto of = detail::result_chain<T, E>;
  const auto times = [&](const auto& x, const auto& y) { return detail::forget(matmul(of(x), of(y))); };
  detail::graph_value square = detail::forget(as_chain(a));
  detail::graph_value power;
  for (; n > 0; n /= 2, square = times(square, square)) {
    if (n % 2 == 1) power = power ? times(power, square) : square;
  }
  return of(power ? power : value_of(eye<T>(a.shape()[a.rank() - 1], a.device()).broadcast_to(a.shape())));
}

/// Of the last two axes.
template <expression E, class = detail::instruction_set>
auto trace(const E& a) {
  if (a.rank() < 2) detail::fail<shape_error>("trace", "shape ", a.shape(), " has fewer than two axes");
  return sum(a.diagonal(), -1);
}

namespace detail {

/// Vectors whose squares could leave the range are scaled by a power of two. The gradient of a zero vector's
/// norm is 0.
template <expression E>
auto euclidean_norm(const E& operand, const reduction_shape& how) {
  using T = compute_t<floating_t<E>>;
  using R = real_t<T>;
  constexpr R large = sizeof(R) == 4 ? 0x1p40 : 0x1p400;
  constexpr R shrink = sizeof(R) == 4 ? 0x1p-85 : 0x1p-600;
  const auto x = as_type<T>(operand);
  const auto scale_for = [&](const reduction_shape& shape) {
    const auto largest = extreme<maximum_op>(vkx::abs(stopped(x)), shape);
    return vkx::where(largest > large, shrink, vkx::where(largest < 1 / large, 1 / shrink, R{1}));
  };
  const auto squares =
      accumulate<add_op>(apply_op<squared_magnitude_op>(x * scale_for(keeping_axes(how))), how);
  return as_type<real_t<floating_t<E>>>(vkx::where(squares == 0, 0, vkx::sqrt(squares)) / scale_for(how));
}

}  // namespace detail

/// Euclidean, along some axes.
template <expression E, class... Options, class = detail::instruction_set>
  requires detail::takes_keepdims<Options...>
auto vector_norm(const E& source, const detail::axis_list& axes, Options... options) {
  return detail::euclidean_norm(as_chain(source),
                                detail::plan_for("vector_norm", as_chain(source), &axes, options...));
}

template <expression E, class... Options, class = detail::instruction_set>
  requires detail::takes_keepdims<Options...>
auto vector_norm(const E& source, Options... options) {
  return detail::euclidean_norm(as_chain(source),
                                detail::plan_for("vector_norm", as_chain(source), nullptr, options...));
}

}  // namespace vkx
