// The primitive that makes a sparse tensor dense.
#pragma once

#include "vkx/graph/node.hpp"
#include "vkx/sparse/pattern.hpp"

namespace vkx::detail {

/// A dense tensor of zeros, with `values` at the pattern's places.
view scattered(backend& executor, const view& values, const pattern& where);

/// The same as a node.
graph_value scattered(const graph_value& values, const shared_pattern& where);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/sparse/scatter.ipp")
