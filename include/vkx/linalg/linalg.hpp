// Determinants, inverses and solves of [..., n, n], by LU with partial pivoting on the operand's device.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vkx/linalg/rules.hpp"

namespace vkx {

template <class Sign, class Logarithm>
struct slogdet_result {
  Sign sign;
  Logarithm logabsdet;
};

template <element T>
struct lu_result {
  tensor<T> factors;                 ///< U, and below the diagonal L, whose own diagonal is 1.
  tensor<std::int32_t> permutation;  ///< Row `i` of LU is row `permutation[i]` of the operand.
};

namespace detail {

/// The node of square matrices, in the type that elements of `T` compute in.
template <class T, expression E>
auto square_matrices(const char* operation, const E& a) {
  static_assert(kind_of<value_type_t<E>> >= kind::floating,
                "linear algebra needs floating or complex elements: cast the matrix first");
  const shape extents = a.shape();
  if (extents.size() < 2) fail<shape_error>(operation, "shape ", extents, " has fewer than two axes");
  if (extents[extents.size() - 1] != extents[extents.size() - 2]) {
    fail<shape_error>(operation, "the matrices of shape ", extents, " are not square");
  }
  return as_type<compute_t<T>>(a);
}

template <class Op, class Result, expression E>
auto of_pivots(const char* operation, const E& a) {
  auto matrices = square_matrices<value_type_t<E>>(operation, a);
  return as_type<Result>(pivots_node<Op, decltype(matrices)>(matrices));
}

/// The shape of the solutions, with a vector as one column.
VKX_OUTLINE shape solution_extents(const shape& a, const shape& b) {
  const std::int64_t n = a[a.size() - 1];
  if (b.empty() || b[b.size() == 1 ? 0 : b.size() - 2] != n) {
    fail<shape_error>("solve", "with matrices of shape ", a, ", b must be (", n, ",) or (..., ", n,
                      ", k), not ", b);
  }
  if (b.size() == 1) return followed_by(batch_extents(a), {n, 1});
  return followed_by(broadcast_shapes("solve", batch_extents(a), batch_extents(b)), {n, b[b.size() - 1]});
}

}  // namespace detail

template <expression E>
auto det(const E& a) {
  return detail::of_pivots<detail::lu_step::determinant_op, value_type_t<E>>("det", a);
}

/// The determinant as `sign * exp(logabsdet)`. A singular matrix gives 0 and minus infinity.
template <expression E>
auto slogdet(const E& a) {
  auto sign = detail::of_pivots<detail::lu_step::sign_op, value_type_t<E>>("slogdet", a);
  auto logarithm =
      detail::of_pivots<detail::lu_step::log_magnitude_op, detail::real_t<value_type_t<E>>>("slogdet", a);
  return slogdet_result<decltype(sign), decltype(logarithm)>{sign, logarithm};
}

template <expression E, class = detail::instruction_set>
lu_result<value_type_t<E>> lu(const E& a) {
  using T = value_type_t<E>;
  detail::refuse_if_differentiated<E>();
  const auto matrices = detail::square_matrices<T>("lu", a);
  detail::evaluation context(backend_of(matrices.space()->device));
  const detail::factored result = detail::factor_node<detail::purpose::run>(context, matrices, true);
  return {detail::as_type<T>(detail::leaf_of<detail::compute_t<T>>(result.factors)),
          tensor<std::int32_t>(detail::share(result.permutation))};
}

template <expression E>
auto inv(const E& a) {
  using T = value_type_t<E>;
  return detail::as_type<T>(
      detail::solve_node(detail::square_matrices<T>("inv", a), detail::identity_sides{}, a.shape()));
}

/// The x of a x = b, where `b` is [n] or [..., n, k]. Batch axes broadcast.
template <expression A, expression B>
auto solve(const A& a, const B& b) {
  using T = typename detail::signature_of<detail::add_op, A, B>::result;
  auto matrices = detail::square_matrices<T>("solve", a);
  detail::require_same_device("solve", a.device(), b.device());
  const shape extents = detail::solution_extents(a.shape(), b.shape());
  auto sides =
      detail::as_type<detail::compute_t<T>>(b.reshape(b.rank() == 1 ? shape{b.size(), 1} : b.shape()));
  const shape result = detail::array_ref(extents.data(), extents.size() - (b.rank() == 1 ? 1 : 0));
  return detail::as_type<T>(
      detail::solve_node(std::move(matrices), std::move(sides), extents).reshape(result));
}

}  // namespace vkx
