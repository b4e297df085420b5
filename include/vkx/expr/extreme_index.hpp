// The least or greatest value, and where it is. The index comes from one fold over pairs of a rank and a
// position, so the operand is computed just once, and no 64-bit integer is needed.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vkx/expr/fold.hpp"
#include "vkx/expr/index_words.hpp"

namespace vkx::detail {

template <class Op, expression E>
auto extreme(const E& operand, const reduction_shape& how) {
  using T = value_type_t<E>;
  static_assert(!complex_element<T>, "complex numbers have no order: take abs, real or imag first");
  return as_type<T>(fold_as<Op, number_t<T>>(operand, how));
}

template <class Op, expression E>
auto checked_extreme(const char* operation, const E& operand, const reduction_shape& how) {
  if (how.count == 0)
    fail<value_error>(operation, "shape ", operand.shape(), " has no elements along those axes");
  return extreme<Op>(operand, how);
}

/// The elements that fold into one result, in a shape that broadcasts to the operand.
VKX_OUTLINE domain folded_domain(const domain& operand, const reduction_shape& how) {
  shape folded = operand.extents;
  for (std::size_t axis = 0; axis < folded.size(); ++axis) {
    if (how.kept[axis] != 1) folded[axis] = 1;
  }
  return {folded, how.count, operand.device};
}

/// For fewer than 2^32 positions, and values of 32 bits.
template <bool IsLeast, class Chain>
graph_value first_ranked(const Chain& values, const position_chain& places, const reduction_shape& how) {
  using formula = op_formula<ranked_op<IsLeast>, typename Chain::formula, position_chain::formula>;
  const domain& space = space_of(values);
  const shared_node ranked =
      elementwise_node(kernel_of<formula>, space, {values.arguments, places.arguments});
  const reduce own{&reducer_for<first_best_op, typename formula::value_type>, &kernel_of<formula>,
                   &partial_fold_kernel<first_best_op, formula>};
  const graph_value best = reshaped(
      reduced(own, result_of(ranked, 0, space, dtype::position, nullptr), how.kept, nullptr), how.result);
  return elementwise_value(kernel_for<index_body<input_formula<typename formula::value_type>>>, *best,
                           {{&best, 1}});
}

/// The first index that holds the extreme value. If there is a NaN, that is the extreme value.
template <class Op, class Chain>
auto extreme_index(const char* operation, const Chain& operand, const reduction_shape& how) {
  using T = number_t<typename Chain::value_type>;
  const auto is_extreme =
      apply_op<matches_op>(operand, checked_extreme<Op>(operation, operand, keeping_axes(how)));
  const position_chain places(folded_domain(space_of(operand), how));
  graph_value indices;
  if (how.count >= std::int64_t{1} << 32) {
    indices = forget(fold_as<minimum_op, std::int64_t>(apply_op<index_if_op>(is_extreme, places), how));
  } else if constexpr (sizeof(T) == 4) {
    indices = first_ranked<std::same_as<Op, minimum_op>>(as_type<T>(operand), places, how);
  } else {
    indices = first_ranked<false>(as_type<std::uint32_t>(is_extreme), places, how);
  }
  return leaf<input<std::int64_t, origin::graph>, folded_formula<std::int64_t>>(std::move(indices));
}

}  // namespace vkx::detail
