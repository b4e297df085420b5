// concat and stack.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "vkx/expr/creation.hpp"

namespace vkx {
namespace detail {

template <class Range>
concept expression_range = expression<range_item_t<Range>>;

enum class joining : std::uint8_t { along_axis, along_new_axis };

/// New storage for all the parts, and then the view of it that each one fills.
small_vector<view> joined_views(joining how, array_ref<const domain> parts, std::int64_t named_axis,
                                dtype type);

/// Each part is evaluated straight into its place.
template <expression_range Parts>
auto joined(joining how, const Parts& parts, std::int64_t axis) {
  using T = value_type_t<range_item_t<Parts>>;
  small_vector<domain> spaces;
  for (const auto& part : parts) spaces.push_back(*as_node(part).space());
  const small_vector<view> views = joined_views(how, spaces, axis, dtype_of<T>);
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

#include VKX_DEFINITIONS("vkx/expr/joining.ipp")
