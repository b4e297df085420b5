// Checks a reduction's axes, and works out its shapes.
#pragma once

#include <algorithm>

#include "vkx/expr/axes.hpp"

namespace vkx::detail {

VKX_DEFINITION shape listed_axes(const char* operation, int rank, const axis_list* list) {
  shape axes;
  if (list == nullptr) {
    for (int axis = rank - 1; axis >= 0; --axis) axes.push_back(axis);
    return axes;
  }
  for (const std::int64_t named : list->axes) {
    const int axis = checked_axis(operation, named, rank);
    if (std::find(axes.begin(), axes.end(), axis) != axes.end())
      fail<shape_error>(operation, "axis ", axis, " is repeated in ", list->axes);
    axes.push_back(axis);
  }
  return axes;
}

VKX_DEFINITION reduction_shape plan_reduction(const char* operation, const domain& operand,
                                              const axis_list* list, bool keeps_axes) {
  const int rank = rank_of(operand.extents);
  unsigned folded = 0;
  for (const std::int64_t axis : listed_axes(operation, rank, list)) folded |= 1U << axis;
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
