// Lazy views of a chain. Each is applied to the inputs, so the formula and its inlined loop stay as they are.
#pragma once

#include "vkx/expr/chain.hpp"
#include "vkx/primitives/alias.hpp"
#include "vkx/primitives/reshape.hpp"
#include "vkx/primitives/strided.hpp"

namespace vkx::detail {

/// `Least` is `graph` if the view of a tensor may need a copy.
template <origin Least, class Formula, class Inputs, class Change>
auto view_of_inputs(const chain<Formula, Inputs>& source, const Change& change) {
  return chain<Formula, typename Inputs::template viewed<Least>>(with_each_input(source.arguments, change));
}

/// So that only a program that takes gradients compiles them.
template <class Chain, gradient_rule Rule>
inline constexpr gradient_rule rule_if_needed = Chain::inputs::moves ? Rule : nullptr;

template <class Formula, class Inputs>
auto strided_chain(const chain<Formula, Inputs>& source, const axis_map& map) {
  return view_of_inputs<origin::tensor>(source, [&](const graph_value& input) {
    return strided(input, space_of(source).extents, map,
                   rule_if_needed<chain<Formula, Inputs>, strided_gradient>);
  });
}

template <class Formula, class Inputs>
auto reshaped_chain(const chain<Formula, Inputs>& source, const shape& extents) {
  return view_of_inputs<origin::graph>(source, [&](const graph_value& input) {
    return reshaped(broadcast(input, space_of(source)), extents);
  });
}

}  // namespace vkx::detail
