// The adjoint of a gather: adds up the slices that share an index.
#pragma once

#include "vkx/graph/node.hpp"

namespace vkx::detail {

void gather_gradient(backward_step& turn);

/// `slices` has the shape of a gather by `indices` from a value of shape `whole`, and is not empty.
view sum_by_index(backend& executor, const view& slices, array_ref<const view> indices, const domain& whole,
                  int axis, const reducer& sum);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/scatter_add.ipp")
