// A tensor without its static type: which elements of which storage.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "vkx/core/device.hpp"
#include "vkx/core/dtype.hpp"
#include "vkx/core/shape.hpp"
#include "vkx/core/small_vector.hpp"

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

[[noreturn]] VKX_RARE void refuse_devices(std::string_view operation, const device& a, const device& b);

inline void require_same_device(std::string_view operation, const device& a, const device& b) {
  if (a != b) refuse_devices(operation, a, b);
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

struct cpu_gather;
struct gather_list;

struct view : domain {
  dtype type;
  std::shared_ptr<storage> memory;  ///< Null when the elements are their own positions.
  shape strides;                    ///< In elements, like the offset.
  std::int64_t offset;
  /// What `roll` and `take` add to the offsets. Only a launch's inputs have any; a tensor never does.
  std::shared_ptr<const gather_list> gathers;

  // Each of these counts up to three references, which is too much code to inline wherever a view is used.
  VKX_OUTLINE view(const domain& space, dtype element, std::shared_ptr<storage> home, const shape& steps,
                   std::int64_t first = 0)
      : domain(space), type(element), memory(std::move(home)), strides(steps), offset(first) {}
  VKX_OUTLINE view(const view&) = default;
  VKX_OUTLINE view(view&&) noexcept = default;
  VKX_OUTLINE view& operator=(const view&) = default;
  VKX_OUTLINE view& operator=(view&&) noexcept = default;
  VKX_OUTLINE ~view() = default;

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
    return !gathers;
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

/// Whether two views without gathers are alike.
inline bool has_same_elements(const view& a, const view& b) {
  return a.memory == b.memory && a.offset == b.offset && a.type == b.type && a.extents == b.extents &&
         a.strides == b.strides && !a.gathers && !b.gathers;
}

/// A term of an element's offset that strides cannot express. It depends on the element's entry in `indices`,
/// which counts from the end of an axis of `extent` if it is negative.
///  - A look-up, for `take`, reads its indices from memory, and adds `stride` times the place on that axis.
///  - A wrap, for `roll`, has positions for indices. The view's strides already follow those, so it only
///    adds a whole turn where they are negative.
struct gather_term {
  view indices;  ///< Laid out over the same axes as its view, and with no gathers of its own.
  std::int64_t extent;
  std::int64_t stride;

  bool wraps() const { return !indices.memory; }
  std::int64_t turn() const { return extent * stride; }
};

struct gather_list {
  view source;  ///< Has every element that the gathers can reach, and none of its own.
  small_vector<gather_term> each;
  const cpu_gather* on_cpu;
};

inline array_ref<const gather_term> gathers_of(const view& v) {
  if (!v.gathers) return {};
  return {v.gathers->each.data(), v.gathers->each.size()};
}

/// Replaces the gathers of a view.
void set_gathers(view& input, gather_list list);

/// Applies a change of layout to a view and to the indices of its gathers alike.
template <class Change>
view along_with_gathers(const view& input, const Change& change) {
  view changed = change(input);
  if (!input.gathers) return changed;
  gather_list list = *input.gathers;
  for (gather_term& each : list.each) each.indices = change(each.indices);
  set_gathers(changed, std::move(list));
  return changed;
}

view dense_view(const domain& space, dtype type, std::shared_ptr<storage> memory);

/// A dense view of new, uninitialised storage.
view allocate_view(backend& allocator, const domain& space, dtype type);

inline view allocate_view(const domain& space, dtype type) {
  return allocate_view(backend_of(space.device), space, type);
}

view broadcast_view(const view& source, const domain& space);

/// The view with an extent of 1 wherever it only repeats itself.
view without_repeats(const view& source);

/// The same elements in row-major order under other extents, if strides can express that.
std::optional<view> reshape_view(const view& source, const shape& extents);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/core/view.ipp")
