// A reduction ends a chain: the chain becomes a node, and the fold of that node starts the next one. Here too
// are the gradients of the folds, written with ordinary ops.
#pragma once

#include <algorithm>
#include <array>
#include <concepts>
#include <cstdint>

#include "vkx/expr/axes.hpp"
#include "vkx/expr/chain_views.hpp"
#include "vkx/ops/reduction_steps.hpp"

namespace vkx::detail {

inline namespace VKX_ISA {

/// Ties for the minimum or the maximum share the gradient equally. They are found once and stored: a later
/// kernel might fall back to the CPU, whose last bits differ.
template <class T, origin From>
void extreme_gradient(backward_step& turn) {
  const auto matches = apply_op<matches_op>(rule_operand<T, origin::graph>(turn.input(0)),
                                            rule_operand<T, origin::graph>(turn.result));
  const auto is_extreme =
      leaf<input<typename decltype(matches)::value_type, origin::graph>>(in_storage(forget(matches)));
  const graph_value ties =
      summed_to(forget(as_type<T>(is_extreme)), turn.result->extents, *turn.result->gradients);
  const auto share =
      rule_operand<T, From>(turn.gradient) / leaf<input<T, origin::graph>, folded_formula<T>>(ties);
  turn.send(turn.input(0), forget(vkx::where(is_extreme, share, 0)));
}

/// For each element of each row, `outer` times the product of the others. It takes products of pairs, and no
/// quotient, so zeros need no care at any order.
template <class T, origin From>
graph_value products_of_others(const graph_value& rows, const graph_value& outer) {
  const std::int64_t length = rows->extents[1];
  if (length == 1) return outer;
  const auto columns = [](const graph_value& matrix, std::int64_t start, std::int64_t stop) {
    return strided(matrix,
                   slice_map(matrix->extents, std::array<slice_item, 2>{range{}, range{start, stop}}));
  };
  const auto times = [](const graph_value& a, const graph_value& b) {
    return forget(slope::times(rule_operand<T, From>(a), rule_operand<T, From>(b)));
  };
  const std::int64_t half = length / 2;
  const graph_value left = columns(rows, 0, half);
  const graph_value right = columns(rows, half, 2 * half);
  const graph_value others = products_of_others<T, From>(
      joined(joining::along_axis, {times(left, right), columns(rows, 2 * half, length)}, 1), outer);
  const graph_value pairs = columns(others, 0, half);
  return joined(joining::along_axis, {times(pairs, right), times(pairs, left), columns(others, half, length)},
                1);
}

template <class T, origin From>
void product_gradient(backward_step& turn) {
  const graph_value x = forget(slope::toward(rule_operand<T, From>(turn.input(0))));
  if (x->size == 0) return;
  shape order;
  shape undone = x->extents;
  for (const bool folded : {false, true}) {
    for (int axis = 0; axis < rank_of(x->extents); ++axis) {
      if ((turn.result->extents[axis] != x->extents[axis]) != folded) continue;
      undone[axis] = rank_of(order);
      order.push_back(axis);
    }
  }
  const graph_value turned = strided(x, permute_map(x->extents, order));
  const std::int64_t rows = turn.result->size;
  const graph_value others = products_of_others<T, From>(reshaped(turned, {rows, x->size / rows}),
                                                         reshaped(turn.gradient, {rows, 1}));
  turn.send(turn.input(0), strided(reshaped(others, turned->extents), permute_map(turned->extents, undone)));
}

}  // namespace VKX_ISA

template <class Op, class T, class Inputs>
constexpr gradient_rule fold_rule() {
  constexpr origin from = std::max(Inputs::from, origin::graph);
  if constexpr (!Inputs::moves) {
    return nullptr;
  } else if constexpr (std::same_as<Op, add_op>) {
    return sum_gradient;
  } else if constexpr (std::same_as<Op, multiply_op>) {
    return product_gradient<T, from>;
  } else {
    return extreme_gradient<T, from>;
  }
}

/// The reduction of a formula's values. Real floats are folded in the registers of its loop.
template <class Op, class Formula>
constexpr reduce fused_reduction() {
  using T = typename Formula::value_type;
  if constexpr (bare_input<Formula>) {
    return {&reducer_for<Op, T>};
  } else if constexpr (std::floating_point<T>) {
    return {&reducer_for<Op, T>, &kernel_of<Formula>, &partial_fold_kernel<Op, Formula>};
  } else {
    return {&reducer_for<Op, T>, &kernel_of<Formula>};
  }
}

/// `T` needs no widening.
template <class Op, class T, class E>
auto fold_as(const E& operand, const reduction_shape& how) {
  const auto source = as_type<T>(operand);
  using formula = typename decltype(source)::formula;
  using inputs = typename decltype(source)::inputs;
  return leaf<typename inputs::template result<T>, folded_formula<T>>(
      reshaped(reduced(fused_reduction<Op, formula>(), forget(source), how.kept, fold_rule<Op, T, inputs>()),
               how.result));
}

}  // namespace vkx::detail
