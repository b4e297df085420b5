// Makes, copies and reshapes views.
#pragma once

#include <memory>
#include <utility>

#include "vkx/core/view.hpp"

namespace vkx::detail {

VKX_DEFINITION void refuse_devices(std::string_view operation, const device& a, const device& b) {
  fail<device_error>(operation, "the operands are on different devices, '", a.name(), "' and '", b.name(),
                     "'; move one with .to(device)");
}

VKX_DEFINITION void set_gathers(view& input, gather_list list) {
  input.gathers = std::make_shared<const gather_list>(std::move(list));
}

VKX_DEFINITION view dense_view(const domain& space, dtype type, std::shared_ptr<storage> memory) {
  return {space, type, std::move(memory), row_major_strides(space.extents)};
}

VKX_DEFINITION view allocate_view(backend& allocator, const domain& space, dtype type) {
  view fresh = dense_view(space, type, nullptr);
  fresh.memory = allocator.allocate(fresh.bytes());
  return fresh;
}

VKX_DEFINITION view broadcast_view(const view& source, const domain& space) {
  return along_with_gathers(source, [&](const view& each) {
    view result{space, each.type, each.memory, space.extents, each.offset};
    const int rank = rank_of(space.extents);
    for (int axis = 0; axis < rank; ++axis) result.strides[axis] = each.broadcast_stride(axis, rank);
    return result;
  });
}

VKX_DEFINITION view without_repeats(const view& source) {
  view distinct = source;
  for (int axis = 0; axis < rank_of(source.extents); ++axis) {
    bool repeats = source.strides[axis] == 0 && source.extents[axis] > 1;
    for (const gather_term& each : gathers_of(source)) repeats = repeats && each.indices.strides[axis] == 0;
    if (repeats) distinct.extents[axis] = 1;
  }
  distinct.size = checked_size("eval", distinct.extents);
  return distinct;
}

VKX_DEFINITION std::optional<view> reshape_view(const view& source, const shape& extents) {
  view result = source;
  result.extents = extents;
  result.strides = row_major_strides(extents);
  if (source.size == 0 || source.is_dense()) return result;

  // Deal the new axes, innermost first, out of runs of old axes that step evenly.
  int next_old = rank_of(source.extents) - 1;
  std::int64_t run_length = 1;
  std::int64_t stride = 0;
  for (int axis = rank_of(extents) - 1; axis >= 0; --axis) {
    while (run_length % extents[axis] != 0) {
      const int old = next_old--;
      if (source.extents[old] == 1) continue;
      if (run_length == 1) stride = source.strides[old];
      if (source.strides[old] != stride * run_length) return std::nullopt;
      run_length *= source.extents[old];
    }
    result.strides[axis] = stride;
    stride *= extents[axis];
    run_length /= extents[axis];
  }
  return result;
}

}  // namespace vkx::detail
