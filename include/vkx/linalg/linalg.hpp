// Determinants, inverses and solves of [..., n, n], by LU with partial pivoting on the operand's device.
#pragma once

#include <algorithm>
#include <cstdint>
#include <type_traits>

#include "vkx/autodiff/grad.hpp"
#include "vkx/linalg/gradients.hpp"
#include "vkx/linalg/operands.hpp"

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

/// The chain of square matrices, in the type that elements of `T` compute in.
template <class T, expression E>
auto square_matrices(const char* operation, const E& a) {
  check_matrices<value_type_t<E>>(operation, a.shape(), true);
  return as_type<compute_t<T>>(a);
}

template <class T, class Inputs>
using lu_rules_for = lu_rules<T, std::max(Inputs::from, origin::graph)>;

template <class Op, class Result, expression E>
auto of_pivots(const char* operation, const E& a) {
  const auto matrices = square_matrices<value_type_t<E>>(operation, a);
  using inputs = typename decltype(matrices)::inputs;
  using rules = lu_rules_for<value_type_t<decltype(matrices)>, inputs>;
  if constexpr (inputs::moves) {
    return as_type<Result>(
        result_chain<compute_t<Result>, E>(rules::template differentiable_pivots<Op>(forget(matrices))));
  } else {
    return as_type<Result>(rules::template of_pivots<Op>(forget(matrices)));
  }
}

/// Null `sides` stand for the identity. `Inputs` are those of both.
template <class T, class Inputs>
auto solved(const graph_value& matrices, const graph_value& sides, const shape& extents) {
  using rules = lu_rules_for<compute_t<T>, Inputs>;
  using result = typename Inputs::template result<compute_t<T>>;
  if constexpr (Inputs::moves) {
    return as_type<T>(leaf<result>(rules::differentiable_solutions(matrices, sides, extents)));
  } else {
    return as_type<T>(leaf<result>(rules::solutions(matrices, sides, extents)));
  }
}

}  // namespace detail

template <expression E, class = detail::instruction_set>
auto det(const E& a) {
  return detail::of_pivots<detail::lu_step::determinant_op, value_type_t<E>>("det", as_chain(a));
}

/// The determinant as `sign * exp(logabsdet)`. A singular matrix gives 0 and minus infinity.
template <expression E, class = detail::instruction_set>
auto slogdet(const E& a) {
  auto sign = detail::of_pivots<detail::lu_step::sign_op, value_type_t<E>>("slogdet", as_chain(a));
  auto logarithm = detail::of_pivots<detail::lu_step::log_magnitude_op, detail::real_t<value_type_t<E>>>(
      "slogdet", as_chain(a));
  return slogdet_result<decltype(sign), decltype(logarithm)>{sign, logarithm};
}

template <expression E, class = detail::instruction_set>
lu_result<value_type_t<E>> lu(const E& a) {
  using T = value_type_t<E>;
  using U = detail::compute_t<T>;
  detail::refuse_if_differentiated("lu", as_chain(a));
  const detail::factored result =
      detail::factor(detail::forget(detail::stopped(detail::square_matrices<T>("lu", as_chain(a)))),
                     detail::lu_code_for<U>, true);
  const detail::value_list both = detail::compute(detail::value_list{
      detail::forget(detail::as_type<T>(detail::rule_operand<U, detail::origin::graph>(result.factors))),
      result.permutation});
  return {tensor<T>(both[0]), tensor<std::int32_t>(both[1])};
}

template <expression E, class = detail::instruction_set>
auto inv(const E& a) {
  using T = value_type_t<E>;
  const auto matrices = detail::square_matrices<T>("inv", as_chain(a));
  return detail::solved<T, typename decltype(matrices)::inputs>(detail::forget(matrices), {}, a.shape());
}

/// The x of a x = b, where `b` is [n] or [..., n, k]. Batch axes broadcast.
template <expression A, expression B, class = detail::instruction_set>
auto solve(const A& a, const B& b) {
  using T = typename detail::signature_of<detail::add_op, A, B>::result;
  const auto matrices = detail::square_matrices<T>("solve", as_chain(a));
  detail::require_same_device("solve", a.device(), b.device());
  const shape extents = detail::solution_extents("solve", a.shape(), b.shape());
  const auto sides = detail::as_type<detail::compute_t<T>>(
      as_chain(b).reshape(b.rank() == 1 ? shape{b.size(), 1} : b.shape()));
  const shape result = detail::array_ref(extents.data(), extents.size() - (b.rank() == 1 ? 1 : 0));
  using inputs = detail::joined_inputs<typename decltype(matrices)::inputs, typename decltype(sides)::inputs>;
  return detail::solved<T, inputs>(detail::forget(matrices), detail::forget(sides), extents).reshape(result);
}

}  // namespace vkx
