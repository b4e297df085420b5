// Determinants and solves inside an expression. Like reductions, they run first and become inputs.
#pragma once

#include <utility>

#include "vkx/expr/reduce_node.hpp"
#include "vkx/linalg/code.hpp"
#include "vkx/linalg/factor.hpp"

namespace vkx::detail {

template <purpose Purpose, class Operand>
factored factor_node(evaluation& context, const Operand& operand, bool needs_factors) {
  const bound_nodes<Purpose, Operand> bound(context, operand);
  return factor(context, bound.over(*operand.space(), {}), lu_code_for<typename Operand::value_type, Purpose>,
                needs_factors);
}

template <class Op, class T>
using product_formula = op_formula<Op, input_formula<T>, input_formula<real_t<T>>>;

/// `Op` of the product of each matrix's pivots.
template <class Op, class Operand>
struct pivots_node
    : expression_members<pivots_node<Op, Operand>,
                         typename product_formula<Op, typename Operand::value_type>::value_type> {
  using formula = product_formula<Op, typename Operand::value_type>;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  Operand operand;
  shared_view batch;

  explicit pivots_node(const Operand& matrices)
      : operand(matrices),
        batch(share_domain(checked_domain("det", batch_extents(matrices.shape()), matrices.device()))) {}

  const domain* space() const { return batch.get(); }

  template <purpose Purpose>
  void bind(binder<Purpose>& next) const {
    const factored lu = factor_node<Purpose>(next.context, operand, false);
    *next.inputs++ = next.context.keep(lu.mantissas);
    *next.inputs++ = next.context.keep(lu.exponents);
  }
};

/// Stands for the right sides of an inverse.
struct identity_sides {
  static constexpr bool is_differentiated = false;
};

template <class Matrices, class Sides>
struct solve_node : expression_members<solve_node<Matrices, Sides>, typename Matrices::value_type> {
  using T = typename Matrices::value_type;
  using formula = input_formula<T>;
  static constexpr bool is_differentiated = Matrices::is_differentiated || Sides::is_differentiated;

  Matrices matrices;
  Sides sides;
  shared_view solutions;

  solve_node(Matrices a, Sides b, const shape& extents)
      : matrices(std::move(a)),
        sides(std::move(b)),
        solutions(share_domain(checked_domain("solve", extents, matrices.device()))) {}

  const domain* space() const { return solutions.get(); }

  template <purpose Purpose>
  void bind(binder<Purpose>& next) const {
    evaluation& context = next.context;
    const lu_code& code = lu_code_for<T, Purpose>;
    const factored lu = factor_node<Purpose>(context, matrices, true);
    const auto once = [&](const launch& right_sides, const auto& solve) {
      return context.keep(context.once(lu.factors.memory.get(), {}, right_sides,
                                       [&] { return small_vector<view>{solve()}; })[0]);
    };
    if constexpr (std::same_as<Sides, identity_sides>) {
      *next.inputs++ = once({*solutions, nullptr, {}, {}},
                            [&] { return inverse_with(context.executor, code, lu, false); });
    } else {
      const bound_nodes<Purpose, Sides> bound(context, sides);
      const launch work = bound.over(*sides.space(), {});
      *next.inputs++ = once(work, [&] {
        const bool is_ready = work.code == nullptr && work.inputs[0]->is_dense();
        const view dense = is_ready ? regarded_as(*work.inputs[0], work.space.extents)
                                    : evaluate_launch(context.executor, work, code.type);
        return solve_with(context.executor, code, lu, dense, *solutions, false);
      });
    }
  }
};

}  // namespace vkx::detail
