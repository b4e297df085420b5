// Applies a view to a value: at once if the value is in memory and needs no copy, and otherwise as a node.
#pragma once

#include <optional>
#include <utility>

#include "vkx/graph/node.hpp"

namespace vkx::detail {

template <view_primitive P>
graph_value viewed(P own, const domain& space, const graph_value& input, gradient_rule rule,
                   array_ref<const graph_value> indices = {}) {
  bool is_in_memory = !input->source;
  small_vector<view> listed;
  for (const graph_value& each : indices) {
    is_in_memory = is_in_memory && !each->source && !each->gathers;
    if (is_in_memory) listed.push_back(*each);
  }
  if (std::optional<view> result = is_in_memory ? own.apply(*input, {space, listed}) : std::nullopt)
    return share(*std::move(result));
  stack_vector<graph_value, 4> inputs;
  inputs.push_back(input);
  inputs.append(indices.data(), indices.size());
  return result_of(make_node(std::move(own), space, inputs, rule));
}

}  // namespace vkx::detail
