// Slices, permutations and the other views that an `axis_map` describes; and their adjoint, which puts values
// into such views of a new tensor. `concat` and `stack` are that too.
#pragma once

#include <cstdint>

#include "vkx/core/axis_map.hpp"
#include "vkx/graph/node.hpp"

namespace vkx::detail {

void strided_gradient(backward_step& turn);

/// The map must not repeat elements: that is a `broadcast`.
graph_value strided(const graph_value& input, const axis_map& map, gradient_rule rule = strided_gradient);

inline graph_value sliced(const graph_value& input, int axis, const range& places) {
  return strided(input, range_map(input->extents, axis, places));
}

inline graph_value with_axis_moved(const graph_value& input, int from, int to) {
  return from == to ? input : strided(input, move_axis_map(input->extents, from, to));
}

/// What a view of shape `whole` does to an input that broadcasts to it. The result broadcasts to the view's.
axis_map map_for_input(const shape& input, const shape& whole, const axis_map& map);

/// A tensor, and the views of it that some parts fill. They do not overlap.
struct placement {
  domain whole;
  small_vector<axis_map> parts;
};

enum class joining : std::uint8_t { along_axis, along_new_axis };

placement plan_join(joining how, array_ref<const domain> parts, std::int64_t named_axis);

/// Zeros where there is no part.
graph_value placed(placement where, const value_list& parts);

/// The same elements in memory, so that whatever uses them sees the same bits and does not compute them
/// again.
graph_value in_storage(const graph_value& input);

graph_value joined(joining how, const value_list& parts, std::int64_t axis);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/strided.ipp")
