// Windows are a view in which two axes have one stride. Their gradient adds up what overlaps.
#pragma once

#include <array>
#include <optional>
#include <utility>

#include "vkx/graph/view_node.hpp"
#include "vkx/primitives/reduce.hpp"
#include "vkx/primitives/reshape.hpp"
#include "vkx/primitives/strided.hpp"
#include "vkx/primitives/window.hpp"

namespace vkx::detail {

struct window_view {
  static constexpr auto name = "sliding_window";

  int axis;

  bool operator==(const window_view&) const = default;

  std::optional<view> apply(const view& input, const view_arguments& wanted) const {
    return along_with_gathers(input, [&](view each) {
      each.strides.push_back(each.strides[axis]);
      static_cast<domain&>(each) = wanted.space;
      return each;
    });
  }
};

VKX_DEFINITION shape window_extents(const shape& input, std::int64_t size, int axis) {
  if (size < 1 || size > input[axis])
    fail<shape_error>(window_view::name, "a window of ", size, " does not fit axis ", axis, " of shape ",
                      input);
  shape extents = input;
  extents[axis] -= size - 1;
  extents.push_back(size);
  return extents;
}

/// Rows that are padded to one more than the input's length, and then read with that length, each start one
/// place further on than the one before. So the sum of those rows is the sum of the overlaps.
VKX_DEFINITION void window_gradient(backward_step& turn) {
  const value_record& input = *turn.input(0);
  const shape& extents = turn.gradient->extents;
  if (input.size == 0) return;
  const int axis = primitive_of<window_view>(*turn.source).axis;
  const int last = rank_of(extents) - 1;
  const auto [fewer, more] = extents[axis] < extents[last] ? std::pair(axis, last) : std::pair(last, axis);
  shape order;
  shape others;
  for (int own = 0; own < last; ++own) {
    if (own == axis) continue;
    order.push_back(own);
    others.push_back(extents[own]);
  }
  order.push_back(fewer);
  order.push_back(more);

  const std::int64_t length = input.extents[axis];
  const std::int64_t count = input.size / length;
  const std::int64_t rows = extents[fewer];
  const auto first_of = [](const shape& whole, std::int64_t kept) {
    return slice_map(whole, std::array<slice_item, 2>{ellipsis, range{0, kept}});
  };
  const domain padded = checked_domain(window_view::name, {count, rows, length + 1}, input.device);
  const graph_value turned =
      reshaped(strided(turn.gradient, permute_map(extents, order)), {count, rows, extents[more]});
  const graph_value flat = reshaped(placed({padded, {first_of(padded.extents, extents[more])}}, {turned}),
                                    {count, rows * (length + 1)});
  const graph_value skewed =
      reshaped(strided(flat, first_of(flat->extents, rows * length)), {count, rows, length});
  others.push_back(length);
  const graph_value sums = reshaped(summed_to(skewed, {count, 1, length}, *input.gradients), others);
  shape undone;
  for (int own = 0; own < last; ++own) undone.push_back(own == axis ? last - 1 : own < axis ? own : own - 1);
  turn.send(turn.input(0), strided(sums, permute_map(others, undone)));
}

VKX_DEFINITION graph_value windows(const graph_value& input, std::int64_t size, int axis,
                                   gradient_rule rule) {
  return viewed(window_view{axis},
                checked_domain(window_view::name, window_extents(input->extents, size, axis), input->device),
                input, rule);
}

}  // namespace vkx::detail
