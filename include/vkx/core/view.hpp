// A tensor without its static type: which elements of which storage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "vkx/core/device.hpp"
#include "vkx/core/dtype.hpp"
#include "vkx/core/shape.hpp"

namespace vkx::detail {

/// The index space of an expression, and where it runs.
struct domain {
  shape extents;
  std::int64_t size;
  vkx::device device;
};

inline domain checked_domain(std::string_view operation, const shape& extents, const device& on) {
  return {extents, checked_size(operation, extents), on};
}

inline void require_same_device(std::string_view operation, const device& a, const device& b) {
  if (a != b) {
    fail<device_error>(operation, "the operands are on different devices, '", a.name(), "' and '", b.name(),
                       "'; move one with .to(device)");
  }
}

inline shape row_major_strides(const shape& extents) {
  shape strides = extents;
  std::int64_t stride = 1;
  for (int axis = rank_of(extents) - 1; axis >= 0; --axis) {
    strides[axis] = stride;
    stride *= std::max<std::int64_t>(extents[axis], 1);
  }
  return strides;
}

/// The lowest and the highest offset that some elements occupy.
struct offset_range {
  std::int64_t first;
  std::int64_t last;

  std::int64_t length() const { return last - first + 1; }
  bool meets(const offset_range& other) const { return last >= other.first && other.last >= first; }
};

inline offset_range offsets_reached(std::int64_t offset, const shape& extents, const shape& strides) {
  offset_range reached{offset, offset};
  for (int axis = 0; axis < rank_of(extents); ++axis) {
    (strides[axis] < 0 ? reached.first : reached.last) += strides[axis] * (extents[axis] - 1);
  }
  return reached;
}

struct detour_code;
struct detour_list;

struct view : domain {
  dtype type;
  std::shared_ptr<storage> memory;  ///< Null when the elements are their own positions.
  shape strides;                    ///< In elements, like the offset.
  std::int64_t offset = 0;
  /// What `roll` and `take` add to the offsets. Only a launch's inputs have any; a tensor never does.
  std::shared_ptr<const detour_list> detours = nullptr;

  int element_bytes() const { return facts(type).bytes; }
  std::size_t bytes() const { return static_cast<std::size_t>(size * element_bytes()); }
  offset_range reach() const { return offsets_reached(offset, extents, strides); }
  std::byte* host_address() const { return memory->host + offset * element_bytes(); }

  /// Whether the elements lie in row-major order with no gaps.
  bool is_dense() const {
    std::int64_t expected = 1;
    for (int axis = rank_of(extents) - 1; axis >= 0; --axis) {
      if (extents[axis] != 1 && strides[axis] != expected) return size == 0;
      expected *= extents[axis];
    }
    return !detours;
  }

  /// The stride along `axis` of a space of `rank` axes that this view is broadcast to.
  std::int64_t broadcast_stride(int axis, int rank) const {
    const int own = axis - rank + rank_of(extents);
    return own < 0 || extents[own] == 1 ? 0 : strides[own];
  }

  /// The offset at an index of a space that this view is broadcast to.
  std::int64_t broadcast_offset(const shape& index) const {
    std::int64_t at = offset;
    for (int axis = 0; axis < rank_of(index); ++axis)
      at += index[axis] * broadcast_stride(axis, rank_of(index));
    return at;
  }
};

/// A term of an element's offset that strides cannot express. It depends on the element's entry in `indices`,
/// which counts from the end of an axis of `extent` if it is negative.
///  - A look-up, for `take`, reads its indices from memory, and adds `stride` times the place on that axis.
///  - A wrap, for `roll`, has positions for indices. The view's strides already follow those, so it only
///    adds a whole turn where they are negative.
struct detour {
  view indices;  ///< Laid out over the same axes as its view, and with no detours of its own.
  std::int64_t extent;
  std::int64_t stride;

  bool wraps() const { return !indices.memory; }
  std::int64_t turn() const { return extent * stride; }
};

struct detour_list {
  view source;  ///< Has every element that the detours can reach, and none of its own.
  std::vector<detour> each;
  const detour_code* on_cpu;
};

inline std::span<const detour> detours_of(const view& v) {
  return v.detours ? std::span(v.detours->each) : std::span<const detour>();
}

/// Applies a change of layout to a view and to the indices of its detours alike.
template <class Change>
view along_with_detours(const view& input, const Change& change) {
  view changed = change(input);
  if (!input.detours) return changed;
  detour_list list = *input.detours;
  for (detour& each : list.each) each.indices = change(each.indices);
  changed.detours = std::make_shared<const detour_list>(std::move(list));
  return changed;
}

using shared_view = std::shared_ptr<const view>;

VKX_OUTLINE shared_view share(view elements) { return std::make_shared<const view>(std::move(elements)); }

inline view dense_view(const domain& space, dtype type, std::shared_ptr<storage> memory) {
  return {space, type, std::move(memory), row_major_strides(space.extents)};
}

/// A dense view of new, uninitialised storage.
VKX_OUTLINE view allocate_view(backend& allocator, const domain& space, dtype type) {
  view fresh = dense_view(space, type, nullptr);
  fresh.memory = allocator.allocate(fresh.bytes());
  return fresh;
}

inline view allocate_view(const domain& space, dtype type) {
  return allocate_view(backend_of(space.device), space, type);
}

VKX_OUTLINE view broadcast_view(const view& source, const domain& space) {
  view result{space, source.type, source.memory, space.extents, source.offset};
  const int rank = rank_of(space.extents);
  for (int axis = 0; axis < rank; ++axis) result.strides[axis] = source.broadcast_stride(axis, rank);
  return result;
}

/// The view with an extent of 1 wherever it only repeats itself.
VKX_OUTLINE view without_repeats(const view& source) {
  view distinct = source;
  for (int axis = 0; axis < rank_of(source.extents); ++axis) {
    bool repeats = source.strides[axis] == 0 && source.extents[axis] > 1;
    for (const detour& each : detours_of(source)) repeats = repeats && each.indices.strides[axis] == 0;
    if (repeats) distinct.extents[axis] = 1;
  }
  distinct.size = checked_size("eval", distinct.extents);
  return distinct;
}

/// The same elements in row-major order under other extents, if strides can express that.
VKX_OUTLINE std::optional<view> reshape_view(const view& source, const shape& extents) {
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
