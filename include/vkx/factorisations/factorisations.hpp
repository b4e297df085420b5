// Cholesky, QR, eigenvalues, singular values and least squares of [..., m, n], on the operand's device. A bad
// matrix gives NaN in its own results only.
#pragma once

#include <concepts>
#include <cstdint>

#include "vkx/factorisations/gradients.hpp"
#include "vkx/linalg/operands.hpp"

namespace vkx {

struct lower_t {};
struct upper_t {};
inline constexpr lower_t lower;
inline constexpr upper_t upper;

template <class Q, class R>
struct qr_result {
  Q q;
  R r;
};

template <class Values, class Vectors>
struct eigh_result {
  Values eigenvalues;
  Vectors eigenvectors;
};

template <class Vectors, class Values>
struct svd_result {
  Vectors u;
  Values s;
  Vectors vh;
};

namespace detail {
inline namespace VKX_ISA {

/// Brings operands to one batch axis and the type that `T` computes in, and results back.
template <class T, class... E>
struct matrix_call {
  using nodes = factorisations<compute_t<T>, joined_inputs<typename chain_t<const E&>::inputs...>>;

  shape batch;

  graph_value operand(const auto& a) const {
    return as_one_batch(forget(as_type<compute_t<T>>(as_chain(a))), batch);
  }

  template <class U = T>
  auto result(const graph_value& elements, const shape& extents) const {
    return as_type<U>(nodes::template operand<compute_t<U>>(reshaped(elements, extents)));
  }

  auto matrices(const graph_value& each) const {
    return result(each, followed_by(batch, {each->extents[1], each->extents[2]}));
  }
  auto values(const graph_value& rows) const {
    return result<real_t<T>>(rows, followed_by(batch, {rows->extents[2]}));
  }
};

}  // namespace VKX_ISA

template <expression E>
matrix_call<value_type_t<E>, E> call_on(const char* operation, const E& a, bool must_be_square) {
  check_matrices<value_type_t<E>>(operation, a.shape(), must_be_square);
  return {batch_extents(a.shape())};
}

/// `find(nodes, a, b)` gives the solutions. `b` is a vector or a batch of matrices.
template <expression A, expression B>
auto solutions_of(const char* operation, const A& a, const B& b, bool must_be_square, const auto& find) {
  using T = typename signature_of<add_op, A, B>::result;
  check_matrices<value_type_t<A>>(operation, a.shape(), must_be_square);
  require_same_device(operation, a.device(), b.device());
  const shape extents = solution_extents(operation, a.shape(), b.shape());
  const matrix_call<T, A, B> call{batch_extents(extents)};
  const graph_value x =
      find(typename decltype(call)::nodes{}, call.operand(a),
           call.operand(as_chain(b).reshape(b.rank() == 1 ? shape{b.size(), 1} : b.shape())));
  return call.result(x, array_ref(extents.data(), extents.size() - (b.rank() == 1 ? 1 : 0)));
}

}  // namespace detail

/// The lower factor of a positive definite matrix, of which it reads the lower triangle.
template <expression E, class = detail::instruction_set>
auto cholesky(const E& a) {
  const auto call = detail::call_on("cholesky", a, true);
  return call.matrices(decltype(call)::nodes::cholesky(call.operand(a)));
}

/// As `solve`, but it reads only the `lower` or the `upper` triangle.
template <expression A, expression B, class Triangle, class = detail::instruction_set>
  requires std::same_as<Triangle, lower_t> || std::same_as<Triangle, upper_t>
auto solve_triangular(const A& a, const B& b, Triangle /*which*/) {
  return detail::solutions_of("solve_triangular", a, b, true, [](auto nodes, const auto&... both) {
    return nodes.template solve<std::same_as<Triangle, lower_t>>(both...);
  });
}

/// Reduced: with k = min(m, n), `q` is [..., m, k] and `r` is [..., k, n].
template <expression E, class = detail::instruction_set>
auto qr(const E& a) {
  using namespace detail;
  const auto call = call_on("qr", a, false);
  using nodes = typename decltype(call)::nodes;
  const auto whole = nodes::operand(call.operand(a));
  const std::int64_t m = whole.shape()[1];
  value_list both = nodes::qr(forget(whole.slice(ellipsis, range{0, m})));
  if (whole.shape()[2] > m) {
    const auto rest = matmul(adjoint(nodes::operand(both[0])), whole.slice(ellipsis, range{m}));
    both[1] = joined(joining::along_axis, {both[1], forget(rest)}, 2);
  }
  using factor = decltype(call.matrices({}));
  return qr_result<factor, factor>{call.matrices(both[0]), call.matrices(both[1])};
}

/// Of a Hermitian matrix, of which it reads the lower triangle. The values ascend, and the vectors are
/// columns.
template <expression E, class = detail::instruction_set>
auto eigh(const E& a) {
  const auto call = detail::call_on("eigh", a, true);
  const detail::value_list both = decltype(call)::nodes::eigh(call.operand(a), true);
  return eigh_result<decltype(call.values({})), decltype(call.matrices({}))>{call.values(both[0]),
                                                                             call.matrices(both[1])};
}

template <expression E, class = detail::instruction_set>
auto eigvalsh(const E& a) {
  const auto call = detail::call_on("eigvalsh", a, true);
  return call.values(decltype(call)::nodes::eigh(call.operand(a), false)[0]);
}

/// Reduced: with k = min(m, n), `u` is [..., m, k], `s` is [..., k] and descends, and `vh` is [..., k, n].
template <expression E, class = detail::instruction_set>
auto svd(const E& a) {
  const auto call = detail::call_on("svd", a, false);
  const detail::value_list all = decltype(call)::nodes::svd(call.operand(a), true);
  return svd_result<decltype(call.matrices({})), decltype(call.values({}))>{
      call.matrices(all[1]), call.values(all[0]), call.matrices(all[2])};
}

template <expression E, class = detail::instruction_set>
auto svdvals(const E& a) {
  const auto call = detail::call_on("svdvals", a, false);
  return call.values(decltype(call)::nodes::svd(call.operand(a), false)[0]);
}

// In these three, a singular value counts as zero unless it is above max(m, n) epsilons of the largest.

/// The least-squares solution of least norm. `b` is [m] or [..., m, k], and batch axes broadcast.
template <expression A, expression B, class = detail::instruction_set>
auto lstsq(const A& a, const B& b) {
  return detail::solutions_of("lstsq", a, b, false,
                              [](auto nodes, const auto&... both) { return nodes.lstsq(both...); });
}

template <expression E, class = detail::instruction_set>
auto pinv(const E& a) {
  const auto call = detail::call_on("pinv", a, false);
  return call.matrices(decltype(call)::nodes::pinv(call.operand(a)));
}

/// A bad matrix has rank 0.
template <expression E, class = detail::instruction_set>
auto matrix_rank(const E& a) {
  using T = detail::compute_t<value_type_t<E>>;
  using nodes = detail::factorisations<T, detail::input_list<>>;
  const auto call = detail::call_on("matrix_rank", a, false);
  const detail::graph_value each = call.operand(stop_gradient(a));
  const detail::graph_value values = nodes::svd(each, false)[0];
  return sum(!(nodes::is_negligible(each, values) ||
               isnan(nodes::template operand<detail::real_t<T>>(values))),
             {1, 2})
      .reshape(call.batch);
}

}  // namespace vkx
