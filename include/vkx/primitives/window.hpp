// Each run of neighbours along an axis, as a new last axis.
#pragma once

#include <cstdint>

#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// Checks the arguments, and gives the result's extents.
shape window_extents(const shape& input, std::int64_t size, int axis);

void window_gradient(backward_step& turn);

graph_value windows(const graph_value& input, std::int64_t size, int axis,
                    gradient_rule rule = window_gradient);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/window.ipp")
