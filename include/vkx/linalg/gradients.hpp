// Determinants and solves as values of the graph, with their gradients. Each rule is written with the same
// functions, so it can be differentiated again.
#pragma once

#include <cstddef>
#include <cstdint>
#include <utility>

#include "vkx/expr/fold.hpp"
#include "vkx/expr/tensor.hpp"
#include "vkx/linalg/code.hpp"
#include "vkx/linalg/factor.hpp"

namespace vkx::detail {

/// upstream * x, for `x` of each matrix and `upstream` of each batch index.
template <class T, origin From, class E>
graph_value weighed(const graph_value& upstream, const E& x) {
  return forget(slope::times(rule_operand<T, From>(upstream).unsqueeze(-1).unsqueeze(-1), x));
}

inline namespace VKX_ISA {

/// `From` is `lazy` if the rules' own results may be differentiated.
template <class T, origin From>
class lu_rules {
 public:
  /// `Op` of the product of each matrix's pivots, as a constant.
  template <class Op>
  static auto of_pivots(const graph_value& a) {
    const factored lu = factor(a, lu_code_for<T>, false);
    auto of_parts = apply_op<Op>(constant<T>(lu.mantissas), constant<real_t<T>>(lu.exponents));
    if constexpr (std::same_as<Op, lu_step::determinant_op>) {
      return constant<T>(lu.determinants ? lu.determinants : forget(of_parts));
    } else {
      return of_parts;
    }
  }

  /// The same, with a gradient.
  template <class Op>
  static graph_value differentiable_pivots(const graph_value& a) {
    using R = typename decltype(of_pivots<Op>(a))::value_type;
    return with_gradient({forget(of_pivots<Op>(a)), a}, rule_for(Op{}), &gradient_code_for<R>);
  }

  /// Null `b` stands for the identity.
  static graph_value solutions(const graph_value& a, const graph_value& b, const shape& extents) {
    return solve_with(factor(a, lu_code_for<T>, true), lu_code_for<T>, b, extents);
  }

  static graph_value differentiable_solutions(const graph_value& a, const graph_value& b,
                                              const shape& extents) {
    value_list inputs{solutions(a, b, extents), a};
    if (b) inputs.push_back(b);
    return with_gradient(std::move(inputs), solve_rule, &gradient_code_for<T>);
  }

 private:
  template <class U>
  static auto constant(const graph_value& elements) {
    return rule_operand<U, origin::graph>(elements);
  }
  static auto operand(const graph_value& elements) { return rule_operand<T, From>(elements); }

  static auto adjoint(const graph_value& a) { return slope::toward(operand(a)).matrix_transpose(); }
  static auto inverse_adjoint(const graph_value& a) {
    return adjoint(differentiable_solutions(a, {}, a->extents));
  }

  static gradient_rule rule_for(lu_step::determinant_op /*op*/) {
    return [](backward_step& turn) {
      turn.send(turn.input(1),
                weighed<T, From>(turn.gradient, slope::toward(operand(cofactors(turn.input(1))))));
    };
  }

  static gradient_rule rule_for(lu_step::log_magnitude_op /*op*/) {
    return [](backward_step& turn) {
      turn.send(turn.input(1), weighed<real_t<T>, From>(turn.gradient, inverse_adjoint(turn.input(1))));
    };
  }

  /// A real sign is flat. A complex one turns with the imaginary part of the determinant's logarithm.
  static gradient_rule rule_for(lu_step::sign_op /*op*/) {
    return []([[maybe_unused]] backward_step& turn) {
      if constexpr (complex_element<T>) {
        const auto rate =
            vkx::make_complex(0, vkx::imag(vkx::conj(operand(turn.result)) * operand(turn.gradient)));
        turn.send(turn.input(1), weighed<T, From>(forget(rate), inverse_adjoint(turn.input(1))));
      }
    };
  }

  /// They come from a homogeneous solve, as det * inverse would fail at a singular matrix.
  static graph_value cofactors(const graph_value& a) {
    const factored lu = factor(a, lu_code_for<T>, true);
    const auto solved = constant<T>(solve_with(lu, lu_code_for<T>, {}, a->extents, true));
    graph_value elements = forget(apply_op<lu_step::cofactor_op>(
        solved.matrix_transpose(), constant<T>(lu.mantissas).unsqueeze(-1).unsqueeze(-1),
        constant<real_t<T>>(lu.exponents).unsqueeze(-1).unsqueeze(-1)));
    if constexpr (From == origin::lazy)
      return with_gradient({elements, a}, cofactors_rule, &gradient_code_for<T>);
    return elements;
  }

  /// The second derivative of a determinant is symmetric, so this is the change of the cofactors along the
  /// gradient.
  static void cofactors_rule(backward_step& turn) {
    const graph_value& a = turn.input(1);
    if (a->size == 0) return;
    const std::int64_t n = a->extents[a->extents.size() - 1];
    const shape plain{a->size / n / n, n, n};
    const graph_value change = reshaped(forget(slope::toward(operand(turn.gradient))), plain);
    const graph_value found =
        n <= largest_by_rows ? change_by_rows(reshaped(a, plain), change)
                             : change_by_inverse(reshaped(a, plain), reshaped(turn.result, plain), change);
    turn.send(a, reshaped(forget(slope::toward(operand(found))), a->extents));
  }

  /// It takes n times the work and the memory.
  static constexpr std::int64_t largest_by_rows = 32;

  /// A cofactor is linear in each of the other rows. So this needs no inverse, and holds at singular
  /// matrices.
  static graph_value change_by_rows(const graph_value& a, const graph_value& change) {
    const std::int64_t n = a->extents[1];
    const view flags = allocate_view({{n, n, 1}, n * n, cpu()}, dtype::boolean);
    for (std::int64_t i = 0; i < flags.size; ++i)
      flags.host_address()[i] = static_cast<std::byte>(i % (n + 1) == 0);
    const auto is_replaced = constant<bool>(share(moved_to(flags, a->device)));
    const auto each = operand(
        cofactors(forget(vkx::where(is_replaced, operand(change).unsqueeze(1), operand(a).unsqueeze(1)))));
    return reshaped(
        summed_to(forget(vkx::where(is_replaced, 0, each)), {a->extents[0], 1, n, n}, gradient_code_for<T>),
        a->extents);
  }

  /// With Y = inverse(A) G, it is C trace(Y) - C transpose(Y).
  static graph_value change_by_inverse(const graph_value& a, const graph_value& c,
                                       const graph_value& change) {
    const auto y = operand(strict_solutions(a, change));
    const graph_value trace =
        summed_to(forget(y.diagonal().unsqueeze(-1)), {a->extents[0], 1, 1}, gradient_code_for<T>);
    return forget(operand(c) * operand(trace) - operand(times_transposed(c, forget(y), a->extents)));
  }

  /// a transpose(b), summed over the batch axes that `extents` lacks.
  static graph_value times_transposed(const graph_value& a, const graph_value& b, const shape& extents) {
    const int rank = rank_of(a->extents);
    if (rank == max_rank) {  // there is no axis to spare
      const shape batch = batch_extents(a->extents);
      const shape plain{checked_size("solve", batch), a->extents[rank - 2], a->extents[rank - 1]};
      const graph_value each =
          times_transposed(reshaped(a, plain), reshaped(b, plain), {plain[0], plain[1], plain[1]});
      return summed_to(reshaped(each, followed_by(batch, {plain[1], plain[1]})), extents,
                       gradient_code_for<T>);
    }
    const graph_value terms = forget(slope::times(operand(a).unsqueeze(-2), operand(b).unsqueeze(-3)));
    return reshaped(summed_to(terms, followed_by(extents, {1}), gradient_code_for<T>), extents);
  }

  /// A solve in which a right side of zeros gives zeros, at a singular matrix too.
  static graph_value strict_solutions(const graph_value& a, const graph_value& b) {
    const auto x = operand(differentiable_solutions(a, b, b->extents));
    shape columns = b->extents;
    columns[columns.size() - 2] = 1;
    const auto nonzeros =
        constant<T>(summed_to(forget(as_type<T>(constant<T>(b) != 0)), columns, gradient_code_for<T>));
    return forget(vkx::where(nonzeros == 0 && !vkx::isfinite(x), 0, x));
  }

  /// With Y = solve(adjoint(A), gradient), that of B is Y, and that of A is -Y adjoint(X).
  static void solve_rule(backward_step& turn) {
    const graph_value& a = turn.input(1);
    const graph_value y = strict_solutions(forget(adjoint(a)), turn.gradient);
    if (turn.source->inputs.size() > 2) turn.send(turn.input(2), y);
    if (turn.wants(a))
      turn.send(
          a, times_transposed(forget(-operand(y)), forget(slope::toward(operand(turn.result))), a->extents));
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
