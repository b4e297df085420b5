// Lazy views of a chain. Each is applied to the inputs, so the formula and its inlined loop stay as they are.
#pragma once

#include "vkx/expr/chain.hpp"
#include "vkx/graph/selection.hpp"
#include "vkx/primitives/alias.hpp"
#include "vkx/primitives/reshape.hpp"
#include "vkx/primitives/strided.hpp"

namespace vkx::detail {

/// `Least` is `graph` if the view of a tensor may need a copy.
template <origin Least, class Formula, class Inputs, class Change>
auto view_of_inputs(const chain<Formula, Inputs>& source, const domain& result, const Change& change) {
  return chain<Formula, typename Inputs::template viewed<Least>>(
      with_each_input(source.arguments, result, change));
}

/// The same for a view that may leave elements out.
template <origin Least, class Formula, class Inputs, class Change>
auto selection_of_inputs(const chain<Formula, Inputs>& source, const domain& result, const Change& change) {
  if constexpr (Inputs::moves) {
    selection pushed(change);
    return view_of_inputs<Least>(source, result,
                                 [&](const graph_value& input) { return pushed.from(input); });
  } else {
    return view_of_inputs<Least>(source, result, change);
  }
}

/// So that only a program that takes gradients compiles them.
template <class Chain, gradient_rule Rule>
inline constexpr gradient_rule rule_if_needed = Chain::inputs::moves ? Rule : nullptr;

template <class Formula, class Inputs>
auto strided_chain(const chain<Formula, Inputs>& source, const axis_map& map) {
  const domain& whole = space_of(source);
  return selection_of_inputs<origin::tensor>(
      source, checked_domain("view", map.extents, whole.device), [&](const graph_value& input) {
        return strided(input, map_for_input(input->extents, whole.extents, map),
                       rule_if_needed<chain<Formula, Inputs>, strided_gradient>);
      });
}

template <class Formula, class Inputs>
auto reshaped_chain(const chain<Formula, Inputs>& source, const shape& extents) {
  const domain& whole = space_of(source);
  return view_of_inputs<origin::graph>(
      source, {extents, whole.size, whole.device},
      [&](const graph_value& input) { return reshaped(broadcast(input, whole), extents); });
}

}  // namespace vkx::detail
