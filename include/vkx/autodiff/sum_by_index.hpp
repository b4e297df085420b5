// The reverse of `take`: adds up the slices that share an index.
#pragma once

#include "vkx/expr/evaluation.hpp"

namespace vkx::detail {

/// `slices` has the shape of a take's result, and is not empty; the sums have that of its operand.
view sum_by_index(evaluation& context, const view& slices, const view& indices, const domain& operand,
                  int axis, const reducer& adder);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/autodiff/sum_by_index.ipp")
