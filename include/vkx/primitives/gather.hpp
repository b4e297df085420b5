// Views that strides alone cannot express: a roll, and a gather by indices. Each adds terms to the offsets of
// a kernel's inputs, and so stays in that kernel.
#pragma once

#include <cstdint>
#include <optional>

#include "vkx/graph/node.hpp"

namespace vkx::detail {

struct roll_view {
  static constexpr auto name = "roll";

  int axis;
  std::int64_t shift;

  bool operator==(const roll_view&) const = default;

  std::optional<view> apply(const view& input, const view_arguments& wanted) const;
};

void roll_gradient(backward_step& turn);

graph_value rolled(const graph_value& input, const roll_view& how, gradient_rule rule = roll_gradient);

/// Each of the indices, which have one shape, picks the place on one axis, from `axis` on. Their own axes
/// take the place of those.
struct gather {
  static constexpr auto name = "take";

  int axis;

  bool operator==(const gather&) const = default;

  std::optional<view> apply(const view& input, const view_arguments& wanted) const;
};

/// Each element has an index of its own, which picks its place on `axis`. The input and the indices broadcast
/// along the other axes.
struct gather_along {
  static constexpr auto name = "take_along_axis";

  int axis;

  bool operator==(const gather_along&) const = default;

  std::optional<view> apply(const view& input, const view_arguments& wanted) const;
};

graph_value gathered_along(const char* operation, const graph_value& input, const graph_value& indices,
                           int axis, gradient_rule rule);

/// Checks the shapes, and gives that of the result.
domain gather_domain(const domain& input, const domain& indices, int axis, int axis_count = 1);

graph_value gathered(const graph_value& input, array_ref<const graph_value> indices, int axis,
                     gradient_rule rule);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/gather.ipp")
