// Checks the parts, and finds the place of each in the result.
#pragma once

#include "vkx/expr/joining.hpp"

namespace vkx::detail {

VKX_DEFINITION small_vector<view> joined_views(joining how, array_ref<const domain> parts,
                                               std::int64_t named_axis, dtype type) {
  const bool stacks = how == joining::along_new_axis;
  const char* const operation = stacks ? "stack" : "concat";
  if (parts.empty()) fail<value_error>(operation, "there must be at least one tensor");
  const shape& first = parts[0].extents;
  if (stacks && rank_of(first) == max_rank)
    fail<shape_error>(operation, "shape ", first, " already has 8 axes");
  const int axis = checked_axis(operation, named_axis, rank_of(first) + (stacks ? 1 : 0));

  shape extents = stacks ? unsqueeze_map(first, axis).extents : first;
  extents[axis] = 0;
  for (const domain& part : parts) {
    require_same_device(operation, parts[0].device, part.device);
    shape alike = part.extents;
    if (!stacks && alike.size() == first.size()) alike[axis] = first[axis];
    if (alike != first) {
      fail<shape_error>(operation, "shapes ", first, " and ", part.extents, " differ",
                        stacks ? "" : join({" other than on axis ", axis}));
    }
    extents[axis] += stacks ? 1 : part.extents[axis];
    checked_size(operation, extents);  // before the sum can overflow
  }

  small_vector<view> views{allocate_view(checked_domain(operation, extents, parts[0].device), type)};
  small_vector<slice_item> items(static_cast<std::size_t>(axis) + 1, range{});
  std::int64_t start = 0;
  for (const domain& part : parts) {
    const std::int64_t stop = start + (stacks ? 1 : part.extents[axis]);
    items.back() = stacks ? slice_item(start) : slice_item(range{start, stop});
    views.push_back(mapped_view(views[0], slice_map(extents, items)));
    start = stop;
  }
  return views;
}

}  // namespace vkx::detail
