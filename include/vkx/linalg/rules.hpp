// How a gradient crosses determinants and solves.
#pragma once

#include <complex>

#include "vkx/autodiff/rules.hpp"
#include "vkx/linalg/nodes.hpp"

namespace vkx::detail {

/// A value for each matrix, ready to broadcast over its elements.
template <class T>
auto per_matrix(const view& values) {
  return leaf_of<T>(values).unsqueeze(-1).unsqueeze(-1);
}

/// The conjugate transpose. A real matrix stays a mere view.
template <expression E>
auto adjoint(const E& matrices) {
  if constexpr (complex_element<value_type_t<E>>) {
    return vkx::conj(matrices).matrix_transpose();
  } else {
    return matrices.matrix_transpose();
  }
}

/// upstream * x, in which a zero upstream beats a singular matrix's infinities.
struct weigh_op : basic_op<takes::floats | takes::complexes> {
  static constexpr auto name = "grad";
  VKX_INLINE static auto formula(const auto& upstream, const auto& x) {
    return slope::strict_product(upstream, x);
  }
};

/// The cofactors come from a homogeneous solve, as det * inverse would fail at a singular matrix.
template <class Operand, class Owner>
void pull_back(const pivots_node<lu_step::determinant_op, Operand>& node, backward_pass<Owner>& pass,
               const view& gradient) {
  using T = typename Operand::value_type;
  const factored lu = factor_node<purpose::run>(pass.context, node.operand, true);
  const auto solved = leaf_of<T>(inverse_with(pass.context.executor, lu_code_for<T, purpose::run>, lu, true));
  const auto adjugate = apply_op<lu_step::cofactor_op>(solved, per_matrix<T>(lu.mantissas),
                                                       per_matrix<real_t<T>>(lu.exponents));
  pass.send(node.operand, apply_op<weigh_op>(per_matrix<T>(gradient), adjoint(adjugate)));
}

template <class Operand>
auto inverse_adjoint(const Operand& matrices) {
  return adjoint(solve_node(detached(matrices), identity_sides{}, matrices.shape()));
}

template <class Operand, class Owner>
void pull_back(const pivots_node<lu_step::log_magnitude_op, Operand>& node, backward_pass<Owner>& pass,
               const view& gradient) {
  using real = real_t<typename Operand::value_type>;
  pass.send(node.operand, apply_op<weigh_op>(per_matrix<real>(gradient), inverse_adjoint(node.operand)));
}

/// A real sign is flat. A complex one turns with the imaginary part of the determinant's logarithm.
template <class Operand, class Owner>
void pull_back(const pivots_node<lu_step::sign_op, Operand>& node, backward_pass<Owner>& pass,
               const view& gradient) {
  using T = typename Operand::value_type;
  if constexpr (complex_element<T>) {
    const auto turn = vkx::make_complex(0, vkx::imag(vkx::conj(detached(node)) * leaf_of<T>(gradient)));
    pass.send(node.operand,
              apply_op<weigh_op>(turn.unsqueeze(-1).unsqueeze(-1), inverse_adjoint(node.operand)));
  }
}

/// Sends a gradient that has the solutions' batch axes into an operand that may have been broadcast along
/// them.
template <class Operand, class Owner, expression Gradient>
void send_summed(backward_pass<Owner>& pass, const Operand& operand, const Gradient& gradient,
                 int inner_axes) {
  const shape extents = gradient.shape();
  shape axes;
  const int rank = rank_of(extents) - inner_axes;
  for (int axis = 0; axis < rank_of(extents); ++axis) {
    const int own = axis - rank + operand.rank();
    if (axis >= rank || own < 0 || operand.shape()[own] != extents[axis]) axes.push_back(axis);
  }
  pass.send(operand, vkx::sum(gradient, axes).reshape(operand.shape()));
}

/// With Y = solve(adjoint(A), gradient), that of B is Y, and that of A is -Y adjoint(X).
template <class Matrices, class Sides, class Owner>
void pull_back(const solve_node<Matrices, Sides>& node, backward_pass<Owner>& pass, const view& gradient) {
  using T = typename Matrices::value_type;
  const auto evaluated = [&](const auto& e) { return leaf_of<T>(stored<purpose::run>(pass.context, e)); };
  const auto y = evaluated(solve_node(adjoint(detached(node.matrices)), leaf_of<T>(gradient), node.shape()));
  if constexpr (Sides::is_differentiated) send_summed(pass, node.sides, y, 0);
  if constexpr (Matrices::is_differentiated) {
    const auto x = evaluated(node);
    send_summed(pass, node.matrices, -y.unsqueeze(-2) * vkx::conj(x.unsqueeze(-3)), 1);
  }
}

}  // namespace vkx::detail
