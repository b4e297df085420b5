// concat and stack.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <span>
#include <vector>

#include "vkx/expr/creation.hpp"

namespace vkx {
namespace detail {

template <class Range>
concept expression_range = expression<range_item_t<Range>>;

enum class joining : std::uint8_t { along_axis, along_new_axis };

/// New storage for all the parts, and then the view of it that each one fills.
std::vector<view> joined_views(joining how, std::span<const domain> parts, std::int64_t named_axis,
                               dtype type);

#ifndef VKX_DECLARES_ONLY
VKX_DEFINITION std::vector<view> joined_views(joining how, std::span<const domain> parts,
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

  std::vector<view> views{allocate_view(checked_domain(operation, extents, parts[0].device), type)};
  std::vector<slice_item> items(static_cast<std::size_t>(axis) + 1, range{});
  std::int64_t start = 0;
  for (const domain& part : parts) {
    const std::int64_t stop = start + (stacks ? 1 : part.extents[axis]);
    items.back() = stacks ? slice_item(start) : slice_item(range{start, stop});
    views.push_back(mapped_view(views[0], slice_map(extents, items)));
    start = stop;
  }
  return views;
}
#endif

/// Each part is evaluated straight into its place.
template <expression_range Parts>
auto joined(joining how, const Parts& parts, std::int64_t axis) {
  using T = value_type_t<range_item_t<Parts>>;
  std::vector<domain> spaces;
  // NOLINTNEXTLINE(performance-inefficient-vector-operation): a range need not know its size
  for (const auto& part : parts) spaces.push_back(*as_node(part).space());
  const std::vector<view> views = joined_views(how, spaces, axis, dtype_of<T>);
  const view* place = views.data();
  for (const auto& part : parts) assign_nodes({++place}, as_node(part));
  return tensor<T>(share(views[0]));
}

}  // namespace detail

/// A new tensor of the parts, end to end along `axis`. Their other extents must agree.
template <detail::expression_range Parts>
auto concat(const Parts& parts, std::int64_t axis = 0) {
  return detail::joined(detail::joining::along_axis, parts, axis);
}

/// `concat<T>({...})` takes any mix of expressions of `T`.
template <element T>
tensor<T> concat(std::initializer_list<tensor<T>> parts, std::int64_t axis = 0) {
  return detail::joined(detail::joining::along_axis, parts, axis);
}

template <expression E>
auto concat(std::initializer_list<E> parts, std::int64_t axis = 0) {
  return detail::joined(detail::joining::along_axis, parts, axis);
}

/// A new tensor of the parts, which have one shape, side by side along a new `axis`.
template <detail::expression_range Parts>
auto stack(const Parts& parts, std::int64_t axis = 0) {
  return detail::joined(detail::joining::along_new_axis, parts, axis);
}

template <element T>
tensor<T> stack(std::initializer_list<tensor<T>> parts, std::int64_t axis = 0) {
  return detail::joined(detail::joining::along_new_axis, parts, axis);
}

template <expression E>
auto stack(std::initializer_list<E> parts, std::int64_t axis = 0) {
  return detail::joined(detail::joining::along_new_axis, parts, axis);
}

}  // namespace vkx
