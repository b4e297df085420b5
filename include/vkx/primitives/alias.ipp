// Makes aliases.
#pragma once

#include <utility>

#include "vkx/primitives/alias.hpp"

namespace vkx::detail {

VKX_DEFINITION void pass_gradient_on(backward_step& turn) {
  for (const graph_value& input : turn.source->inputs) turn.send(input, turn.gradient);
}

VKX_DEFINITION graph_value broadcast(const graph_value& input, const domain& space) {
  if (input->extents == space.extents) return input;
  if (!input->source) return share(broadcast_view(*input, space));
  return result_of(make_node(alias{}, space, {&input, 1}, pass_gradient_on));
}

VKX_DEFINITION graph_value with_gradient(value_list inputs, gradient_rule rule,
                                         const gradient_code* gradients) {
  const graph_value elements = inputs[0] = stopped(inputs[0]);
  return result_of(make_node(alias{}, *elements, inputs, rule), 0, *elements, elements->type, gradients);
}

}  // namespace vkx::detail
