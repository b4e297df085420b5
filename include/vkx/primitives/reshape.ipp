// A reshape is a view wherever strides can express it.
#pragma once

#include <optional>

#include "vkx/graph/view_node.hpp"
#include "vkx/primitives/reshape.hpp"

namespace vkx::detail {

struct reshape {
  static constexpr auto name = "reshape";

  bool operator==(const reshape&) const = default;

  static std::optional<view> apply(const view& input, const view_arguments& wanted) {
    bool is_possible = true;
    const view result = along_with_gathers(input, [&](const view& each) {
      const std::optional<view> shared = reshape_view(each, wanted.space.extents);
      is_possible = is_possible && shared;
      return shared.value_or(each);
    });
    return is_possible ? std::optional(result) : std::nullopt;
  }

  static void gradient(backward_step& turn) {
    turn.send(turn.input(0), reshaped(turn.gradient, turn.input(0)->extents));
  }
};

VKX_DEFINITION graph_value reshaped(const graph_value& input, const shape& extents) {
  if (input->extents == extents) return input;
  return viewed(reshape{}, {extents, input->size, input->device}, input, reshape::gradient);
}

}  // namespace vkx::detail
