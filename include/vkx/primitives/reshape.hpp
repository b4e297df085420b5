// The same elements, in row-major order, under other extents.
#pragma once

#include "vkx/graph/node.hpp"

namespace vkx::detail {

graph_value reshaped(const graph_value& input, const shape& extents);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/reshape.ipp")
