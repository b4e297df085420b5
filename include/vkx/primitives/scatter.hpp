// The adjoint of a gather: folds the slices that share an index, in a fixed order.
#pragma once

#include <cstdint>

#include "vkx/graph/node.hpp"

namespace vkx::detail {

enum class folding : std::uint8_t {
  sum,
  signed_sum,  ///< From -0, which changes nothing that it is added to.
  largest,     ///< Of unsigned words.
};

/// `slices` has the shape of a gather by `indices` along `axis` of a value of shape `whole`. A place that no
/// index names gets 0.
graph_value folded_by_index(const graph_value& slices, const graph_value& indices, const domain& whole,
                            int axis, const reducer& fold, folding how = folding::sum);

/// A value whose elements are their own offsets, in row-major order.
graph_value offsets_in(const domain& whole);

void gather_gradient(backward_step& turn);
void gather_along_gradient(backward_step& turn);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/scatter.ipp")
