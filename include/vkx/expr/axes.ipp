// Checks a reduction's axes, and works out its shapes.
#pragma once

#include "vkx/expr/axes.hpp"

namespace vkx::detail {

VKX_DEFINITION reduction_shape plan_reduction(const char* operation, const domain& operand,
                                              const axis_list* list, bool keeps_axes) {
  const int rank = rank_of(operand.extents);
  unsigned folded = list == nullptr ? ~0U : 0U;
  for (const std::int64_t named : list == nullptr ? shape{} : list->axes) {
    const int axis = checked_axis(operation, named, rank);
    if ((folded >> axis & 1U) != 0)
      fail<shape_error>(operation, "axis ", axis, " is repeated in ", list->axes);
    folded |= 1U << axis;
  }
  shape result;
  shape kept;
  std::int64_t count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    const bool folds = (folded >> axis & 1U) != 0;
    count *= folds ? operand.extents[axis] : 1;
    kept.push_back(folds ? 1 : operand.extents[axis]);
    if (!folds || keeps_axes) result.push_back(kept[axis]);
  }
  return {result, kept, count};
}

}  // namespace vkx::detail
