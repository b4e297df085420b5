// The adjoint of a gather: folds the slices that share an index, in a fixed order.
#pragma once

#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// `slices` has the shape of a gather by `indices` along `axis` of a value of shape `whole`. A place that no
/// index names gets 0. `fold` adds up, or else keeps the largest of unsigned words.
graph_value folded_by_index(const graph_value& slices, const graph_value& indices, const domain& whole,
                            int axis, const reducer& fold, bool keeps_largest = false);

/// A value whose elements are their own offsets, in row-major order.
graph_value offsets_in(const domain& whole);

void gather_gradient(backward_step& turn);
void gather_along_gradient(backward_step& turn);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/scatter.ipp")
