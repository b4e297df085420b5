// concat and stack.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <iterator>

#include "vkx/expr/creation.hpp"
#include "vkx/expr/lazy.hpp"

namespace vkx {
namespace detail {

template <class Range>
concept expression_range = expression<range_item_t<Range>>;

/// Each part is evaluated straight into its place.
template <expression_range Parts, class = instruction_set>
auto join_parts(joining how, const Parts& parts, std::int64_t axis) {
  using E = range_item_t<Parts>;
  using T = value_type_t<E>;
  if constexpr (stays_lazy<E>) {
    value_list values;
    for (const auto& part : parts) values.push_back(forget(as_chain(part)));
    return result_chain<T, E>(joined(how, values, axis));
  } else {
    small_vector<domain> spaces;
    for (const auto& part : parts) spaces.push_back(space_of(part));
    const placement where = plan_join(how, spaces, axis);
    const graph_value whole = share(allocate_view(where.whole, dtype_of<T>));
    const axis_map* map = where.parts.data();
    for (const auto& part : parts) {
      const view target = mapped_view(*whole, *map++);
      if (target.size != 0) assign_chains({&target}, as_chain(part));
    }
    return tensor<T>(whole);
  }
}

/// Stands for any part of a list whose parts differ in type.
struct unlike_part {
  template <expression E>
  unlike_part(const E& /*part*/) {
    static_assert(
        never<E>,
        "the parts differ in type, so name their elements': concat<T>({a, b * 2}) or stack<T>({a, b * 2}); "
        "or for a gradient, make each a vkx::lazy<T>");
  }
};

}  // namespace detail

/// The parts, end to end along `axis`. Their other extents must agree. The result is a new tensor, unless the
/// parts are lazy values or are being differentiated.
template <detail::expression_range Parts>
auto concat(const Parts& parts, std::int64_t axis = 0) {
  return detail::join_parts(detail::joining::along_axis, parts, axis);
}

/// `concat<T>({...})` takes any mix of expressions of `T`.
template <element T>
tensor<T> concat(std::initializer_list<tensor<T>> parts, std::int64_t axis = 0) {
  return detail::join_parts(detail::joining::along_axis, parts, axis);
}

template <expression E>
auto concat(std::initializer_list<E> parts, std::int64_t axis = 0) {
  return detail::join_parts(detail::joining::along_axis, parts, axis);
}

/// The same for parts of one shape, side by side along a new `axis`.
template <detail::expression_range Parts>
auto stack(const Parts& parts, std::int64_t axis = 0) {
  return detail::join_parts(detail::joining::along_new_axis, parts, axis);
}

template <element T>
tensor<T> stack(std::initializer_list<tensor<T>> parts, std::int64_t axis = 0) {
  return detail::join_parts(detail::joining::along_new_axis, parts, axis);
}

template <expression E>
auto stack(std::initializer_list<E> parts, std::int64_t axis = 0) {
  return detail::join_parts(detail::joining::along_new_axis, parts, axis);
}

// These are here for the message alone.
tensor<float> concat(std::initializer_list<detail::unlike_part> parts, std::int64_t axis = 0);
tensor<float> stack(std::initializer_list<detail::unlike_part> parts, std::int64_t axis = 0);

}  // namespace vkx
