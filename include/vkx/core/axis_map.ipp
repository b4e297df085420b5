// Checks the arguments of each view, and makes its map.
#pragma once

#include <algorithm>

#include "vkx/core/axis_map.hpp"

namespace vkx::detail {

/// Keeps every axis but the last two, which the caller adds.
inline axis_map batch_map(std::string_view operation, const shape& old) {
  if (old.size() < 2) fail<shape_error>(operation, "shape ", old, " has fewer than two axes");
  axis_map map;
  for (int axis = 0; axis < rank_of(old) - 2; ++axis) map.append(axis, old[axis]);
  return map;
}

inline void append_range(axis_map& map, int axis, std::int64_t extent, const range& chosen) {
  if (chosen.step == 0) fail<value_error>("slice", "the step on axis ", axis, " is zero");
  const std::int64_t step = std::clamp(chosen.step.value_or(1), -extent - 1, extent + 1);
  const std::int64_t lowest = step > 0 ? 0 : -1;
  const auto clamped = [&](std::int64_t index) {
    return std::clamp(index < 0 ? index + extent : index, lowest, lowest + extent);
  };
  const std::int64_t start = clamped(chosen.start.value_or(step > 0 ? 0 : extent));
  const std::int64_t stop = clamped(chosen.stop.value_or(step > 0 ? extent : -extent - 1));
  const std::int64_t count = std::max<std::int64_t>((stop - start + step - (step > 0 ? 1 : -1)) / step, 0);
  map.append(axis, count, start, count > 1 ? step : 1);
}

inline view mapped_strides(const view& old, const axis_map& map) {
  view result{checked_domain("view", map.extents, old.device), old.type, old.memory, map.extents, old.offset};
  std::fill(result.strides.begin(), result.strides.end(), 0);
  if (result.size == 0) return result;
  for (std::size_t axis = 0; axis < old.extents.size(); ++axis) {
    const axis_map::source& source = map.sources[axis];
    result.offset += source.start * old.strides[axis];
    result.strides[source.follows] += source.step * old.strides[axis];
  }
  return result;
}

VKX_DEFINITION view mapped_view(const view& old, const axis_map& map) {
  return along_with_gathers(old, [&](const view& each) { return mapped_strides(each, map); });
}

VKX_DEFINITION axis_map permute_map(const shape& old, const shape& order) {
  if (order.size() != old.size()) {
    fail<shape_error>("permute", "the order ", order, " must name each axis of shape ", old, " once");
  }
  axis_map map;
  for (const std::int64_t named : order) {
    const int axis = checked_axis("permute", named, rank_of(old));
    if (map.sources[static_cast<std::size_t>(axis)].step != 0) {
      fail<shape_error>("permute", "axis ", axis, " is repeated in ", order);
    }
    map.append(axis, old[axis]);
  }
  return map;
}

VKX_DEFINITION axis_map transpose_map(const shape& old) {
  axis_map map;
  for (int axis = rank_of(old) - 1; axis >= 0; --axis) map.append(axis, old[axis]);
  return map;
}

VKX_DEFINITION axis_map matrix_transpose_map(const shape& old) {
  axis_map map = batch_map("matrix_transpose", old);
  for (const int axis : {rank_of(old) - 1, rank_of(old) - 2}) map.append(axis, old[axis]);
  return map;
}

VKX_DEFINITION axis_map diagonal_map(const shape& old) {
  axis_map map = batch_map("diagonal", old);
  const std::size_t rows = old.size() - 2;
  map.append(static_cast<int>(rows), std::min(old[rows], old[rows + 1]));
  map.sources[rows + 1] = map.sources[rows];
  return map;
}

VKX_DEFINITION axis_map broadcast_map(const shape& old, const shape& extents) {
  checked_size("broadcast_to", extents);
  if (old.size() > extents.size() || !broadcasts_to(old, extents)) {
    fail<shape_error>("broadcast_to", "shape ", old, " does not broadcast to ", extents);
  }
  axis_map map{extents};
  for (std::size_t axis = 0; axis < old.size(); ++axis) {
    const auto follows = static_cast<int>(axis + extents.size() - old.size());
    if (old[axis] != 1) map.sources[axis] = {0, 1, follows};
  }
  return map;
}

VKX_DEFINITION axis_map unsqueeze_map(const shape& old, std::int64_t where) {
  const int inserted = checked_axis("unsqueeze", where, rank_of(old) + 1);
  axis_map map;
  for (int axis = 0; axis <= rank_of(old); ++axis) {
    if (axis == inserted) map.extents.push_back(1);
    if (axis < rank_of(old)) map.append(axis, old[axis]);
  }
  return map;
}

VKX_DEFINITION axis_map squeeze_map(const shape& old, std::int64_t where) {
  const int removed = checked_axis("squeeze", where, rank_of(old));
  if (old[removed] != 1)
    fail<shape_error>("squeeze", "axis ", where, " of shape ", old, " is not of extent 1");
  axis_map map;
  for (int axis = 0; axis < rank_of(old); ++axis) {
    if (axis != removed) map.append(axis, old[axis]);
  }
  return map;
}

VKX_DEFINITION axis_map slice_map(const shape& old, array_ref<const slice_item> items) {
  int indexed = 0;
  for (const slice_item& item : items) indexed += item.what == slice_item::form::ellipsis ? 0 : 1;
  if (std::ssize(items) - indexed > 1) fail<shape_error>("slice", "there may be only one ellipsis");
  if (indexed > rank_of(old)) fail<shape_error>("slice", indexed, " indices are too many for shape ", old);

  axis_map map;
  int axis = 0;
  const auto keep_until = [&](int end) {
    for (; axis < end; ++axis) map.append(axis, old[axis]);
  };
  for (const slice_item& item : items) {
    if (item.what == slice_item::form::index) {
      if (item.index < -old[axis] || item.index >= old[axis]) {
        fail<shape_error>("slice", "index ", item.index, " is out of range on axis ", axis, " of shape ",
                          old);
      }
      map.sources[static_cast<std::size_t>(axis)].start = (item.index + old[axis]) % old[axis];
      ++axis;
    } else if (item.what == slice_item::form::range) {
      append_range(map, axis, old[axis], item.chosen);
      ++axis;
    } else {
      keep_until(axis + rank_of(old) - indexed);
    }
  }
  keep_until(rank_of(old));
  return map;
}

VKX_DEFINITION shape reshaped_extents(const domain& old, const shape& wanted) {
  shape extents = wanted;
  std::int64_t* const unknown = std::find(extents.begin(), extents.end(), -1);
  if (std::count(unknown, extents.end(), -1) > 1) {
    fail<shape_error>("reshape", "only one extent of ", wanted, " may be -1");
  }
  if (unknown != extents.end()) {
    *unknown = 1;
    const std::int64_t known = checked_size("reshape", extents);
    if (known == 0) fail<shape_error>("reshape", "-1 beside a zero extent is ambiguous in ", wanted);
    *unknown = old.size / known;
  }
  if (checked_size("reshape", extents) != old.size) {
    fail<shape_error>("reshape", "the ", old.size, " elements of shape ", old.extents, " do not fit ",
                      wanted);
  }
  return extents;
}

VKX_DEFINITION axis_map range_map(const shape& old, int axis, const range& places) {
  small_vector<slice_item> items(static_cast<std::size_t>(axis), range{});
  items.push_back(places);
  return slice_map(old, items);
}

VKX_DEFINITION axis_map move_axis_map(const shape& old, int from, int to) {
  axis_map map;
  for (int place = 0, next = 0; place < rank_of(old); ++place) {
    if (next == from) ++next;
    const int axis = place == to ? from : next++;
    map.append(axis, old[axis]);
  }
  return map;
}

}  // namespace vkx::detail
