// How a gradient crosses views, indexing and reductions.
#pragma once

#include <complex>

#include "vkx/autodiff/backward_pass.hpp"
#include "vkx/autodiff/sum_by_index.hpp"
#include "vkx/expr/indexing.hpp"
#include "vkx/expr/reductions.hpp"

namespace vkx::detail {

template <class Operand, class Owner>
void pull_back(const reshape_node<Operand>& node, backward_pass<Owner>& pass, const view& gradient) {
  pass.send(node.operand,
            leaf_of<gradient_t<Operand>>(reshaped(pass.context.executor, gradient, node.operand.shape())));
}

/// The gradient goes into the same view of zeros, after a sum over the axes that the view repeats.
template <class Operand, class Owner>
void pull_back(const view_node<Operand>& node, backward_pass<Owner>& pass, const view& gradient) {
  using T = gradient_t<Operand>;
  backend& executor = pass.context.executor;
  const view whole = allocate_view(executor, *node.operand.space(), dtype_of<T>);
  view part = mapped_view(whole, node.map());
  shape repeated;
  for (int axis = 0; axis < rank_of(part.extents) && part.size > 0; ++axis) {
    if (part.strides[axis] == 0 && part.extents[axis] > 1) repeated.push_back(axis);
  }
  const view summed =
      repeated.empty()
          ? gradient
          : stored<purpose::run>(pass.context, vkx::sum(leaf_of<T>(gradient), repeated, keepdims));
  static_cast<domain&>(part) = summed;
  if (part.size < whole.size) fill_with_zeros(executor, whole);
  copy_disjoint(executor, part, summed);
  pass.send(node.operand, leaf_of<T>(whole));
}

template <class Operand, class Owner>
void pull_back(const roll_node<Operand>& node, backward_pass<Owner>& pass, const view& gradient) {
  pass.send(node.operand, vkx::roll(leaf_of<gradient_t<Operand>>(gradient), -node.shift, node.axis));
}

template <class Operand, class Indices, class Owner>
void pull_back(const take_node<Operand, Indices>& node, backward_pass<Owner>& pass, const view& gradient) {
  using T = gradient_t<Operand>;
  if (gradient.size == 0) return;
  const view indices = node.template stored_indices<purpose::run>(pass.context);
  pass.send(node.operand, leaf_of<T>(sum_by_index(pass.context, gradient, indices, *node.operand.space(),
                                                  node.how->axis, reducer_for<add_op, T, purpose::run>)));
}

/// The gradient of a reduction, ready to broadcast to its operand.
template <class Op, class Operand>
auto with_kept_axes(const reduce_node<Op, Operand>& node, backend& executor, const view& gradient) {
  return leaf_of<gradient_t<Operand>>(reshaped(executor, gradient, node.how->kept.extents));
}

template <class Operand, class Owner>
void pull_back(const reduce_node<add_op, Operand>& node, backward_pass<Owner>& pass, const view& gradient) {
  pass.send(node.operand, with_kept_axes(node, pass.context.executor, gradient));
}

/// Ties for the minimum or the maximum share the gradient equally.
template <class Op, class Operand, class Owner>
  requires std::same_as<Op, minimum_op> || std::same_as<Op, maximum_op>
void pull_back(const reduce_node<Op, Operand>& node, backward_pass<Owner>& pass, const view& gradient) {
  const auto x = detached(node.operand);
  const auto kept = keeping_axes(*node.how);
  const auto is_extreme = apply_op<matches_op>(x, extreme<Op>(x, kept));
  const auto share = with_kept_axes(node, pass.context.executor, gradient) /
                     fold_as<add_op, gradient_t<Operand>>(is_extreme, kept);
  pass.send(node.operand, vkx::where(is_extreme, share, 0));
}

/// The product of the other elements, which at a zero is not the whole product over the element.
template <class Operand, class Owner>
void pull_back(const reduce_node<multiply_op, Operand>& node, backward_pass<Owner>& pass,
               const view& gradient) {
  const auto x = detached(node.operand);
  const auto kept = keeping_axes(*node.how);
  const auto nonzero = vkx::map([](auto value) { return vkx::where(value == 0, 1, value); }, x);
  const auto others = [](auto value, auto zeros, auto product, auto upstream) {
    const auto own_zero = value == 0;
    return vkx::where(zeros == own_zero, upstream * vkx::conj(product / vkx::where(own_zero, 1, value)), 0);
  };
  pass.send(node.operand,
            vkx::map(others, x, fold_as<add_op, float>(x == 0, kept), accumulate<multiply_op>(nonzero, kept),
                     with_kept_axes(node, pass.context.executor, gradient)));
}

// A constant gradient passes through a sum and a mean without their values, and without a kernel.

template <class Operand, class Owner, class T>
void pass_on(const reduce_node<add_op, Operand>& node, backward_pass<Owner>& pass,
             const scalar_node<T>& upstream) {
  pass.send(node.operand, upstream);
}

template <class Operand, class Owner, std::floating_point T>
void pass_on(const op_node<divide_op, reduce_node<add_op, Operand>, scalar_node<T>>& mean,
             backward_pass<Owner>& pass, const scalar_node<T>& upstream) {
  const child<0, reduce_node<add_op, Operand>>& total = mean.operands;
  const child<1, scalar_node<T>>& count = mean.operands;
  pass.send(total.node, scalar_node<T>{upstream.value / count.node.value});
}

}  // namespace vkx::detail
