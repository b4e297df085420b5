// Nodes that compute nothing: a value under a larger shape, or with a gradient of its own.
#pragma once

#include "vkx/graph/node.hpp"

namespace vkx::detail {

struct alias {
  static constexpr auto name = "broadcast";
  static constexpr auto role = node_role::alias;

  bool operator==(const alias&) const = default;
};

/// The rule of a sum of its inputs, or of a broadcast of its one.
void pass_gradient_on(backward_step& turn);

graph_value broadcast(const graph_value& input, const domain& space);

/// The elements of `inputs[0]`, whose gradient `rule` sends to the other inputs.
graph_value with_gradient(value_list inputs, gradient_rule rule, const gradient_code* gradients);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/alias.ipp")
