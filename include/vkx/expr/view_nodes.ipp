// Applies a lazy view to one input of a launch.
#pragma once

#include <memory>
#include <optional>

#include "vkx/expr/view_nodes.hpp"

namespace vkx::detail {

VKX_DEFINITION view mapped_input(const view& input, const axis_map& map) {
  return along_with_gathers(input, [&](const view& each) { return mapped_view(each, map); });
}

VKX_DEFINITION view broadcast_input(const view& input, const domain& space) {
  return along_with_gathers(input, [&](const view& each) { return broadcast_view(each, space); });
}

VKX_DEFINITION view reshaped_input(evaluation& context, const view& input, const shape& extents) {
  if (!input.gathers) return reshaped(context.executor, input, extents);
  bool keeps_gathers = true;
  view result = along_with_gathers(input, [&](const view& each) {
    const std::optional<view> shared = reshape_view(each, extents);
    keeps_gathers = keeps_gathers && shared;
    return shared.value_or(each);
  });
  return keeps_gathers ? result : reshaped(context.executor, context.without_gathers(input), extents);
}

VKX_DEFINITION std::shared_ptr<const view_layout> lay_out_view(const axis_map& map, const device& on) {
  return std::make_shared<const view_layout>(view_layout{checked_domain("view", map.extents, on), map});
}

}  // namespace vkx::detail
