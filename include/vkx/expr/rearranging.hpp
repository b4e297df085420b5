// NumPy's ways to rearrange elements. Each is a view or a gather, and so stays in the kernel that uses it.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>
#include <tuple>
#include <utility>
#include <vector>

#include "vkx/expr/indexing.hpp"

namespace vkx {

enum class pad_mode : std::uint8_t {
  edge,       ///< a a | a b c | c c
  reflect,    ///< c b | a b c | b a
  symmetric,  ///< b a | a b c | c b
  wrap,       ///< b c | a b c | a b
};

struct pad_width {
  std::int64_t before;
  std::int64_t after;
};

namespace detail {

/// That of a tensor is a tensor.
template <expression E>
auto with_map(const E& source, const axis_map& map) {
  if constexpr (is_tensor<E>) {
    return E(share(mapped_view(elements_of(source), map)));
  } else {
    return strided_chain(as_chain(source), map);
  }
}

template <expression E>
auto range_of(const E& source, int axis, const range& places) {
  return with_map(source, range_map(source.shape(), axis, places));
}

/// The same chain, under the type that a gather gives.
template <expression E>
auto gatherable(const E& source) {
  return view_of_inputs<origin::graph>(as_chain(source), space_of(source),
                                       [](const graph_value& input) { return input; });
}

/// Makes an axis `length` long, with the old element `rule(i)` at place `i`.
template <class Chain>
Chain respaced(const char* operation, const Chain& source, int axis, std::int64_t length, const auto& rule) {
  if (source.shape()[axis] > INT32_MAX)
    fail<shape_error>(operation, "axis ", axis, " of shape ", source.shape(), " is longer than 2^31 - 1");
  checked_size(operation, with_extent(source.shape(), axis, length));
  const auto places = generate<std::int32_t>(operation, {length}, source.device(), [&](std::int64_t i) {
    return static_cast<std::int32_t>(rule(i));
  });
  return taken_chain(source, value_of(places), axis);
}

/// The place that stands for one outside an axis of that extent.
inline std::int64_t place_within(std::int64_t place, std::int64_t extent, pad_mode mode) {
  if (mode == pad_mode::edge || extent == 1) return std::clamp<std::int64_t>(place, 0, extent - 1);
  const std::int64_t period =
      mode == pad_mode::wrap ? extent : 2 * extent - (mode == pad_mode::reflect ? 2 : 0);
  const std::int64_t phase = (place % period + period) % period;
  return phase < extent ? phase : period - phase - (mode == pad_mode::symmetric ? 1 : 0);
}

VKX_OUTLINE shape padded_extents(shape extents, array_ref<const pad_width> widths) {
  if (widths.size() != extents.size())
    fail<shape_error>("pad", "shape ", extents, " needs ", extents.size(), " pairs of widths, not ",
                      widths.size());
  for (std::size_t axis = 0; axis < widths.size(); ++axis) {
    for (const std::int64_t width : {widths[axis].before, widths[axis].after}) {
      if (width < 0 || width > INT32_MAX)
        fail<value_error>("pad", "a width must be from 0 to 2^31 - 1, not ", width);
      extents[axis] += width;
    }
  }
  checked_size("pad", extents);
  return extents;
}

inline std::int64_t times_repeated(const char* operation, std::int64_t extent, std::int64_t count) {
  if (count < 0) fail<value_error>(operation, "a count must not be negative, and is ", count);
  return checked_size(operation, {extent, count});
}

}  // namespace detail

template <expression E>
auto flip(const E& source, std::int64_t axis) {
  return detail::range_of(source, detail::checked_axis("flip", axis, source.rank()), {.step = -1});
}

/// Along every axis.
template <expression E>
auto flip(const E& source) {
  const detail::small_vector<detail::slice_item> backwards(source.shape().size(), range{.step = -1});
  return detail::with_map(source, detail::slice_map(source.shape(), backwards));
}

template <expression E>
auto moveaxis(const E& source, std::int64_t from, std::int64_t to) {
  return detail::with_map(
      source, detail::move_axis_map(source.shape(), detail::checked_axis("moveaxis", from, source.rank()),
                                    detail::checked_axis("moveaxis", to, source.rank())));
}

/// The slices along an axis.
template <expression E>
auto unstack(const E& source, std::int64_t axis = 0) {
  const auto leading = moveaxis(source, detail::checked_axis("unstack", axis, source.rank()), 0);
  std::vector<decltype(leading.slice(0))> slices;
  slices.reserve(static_cast<std::size_t>(leading.shape()[0]));
  for (std::int64_t i = 0; i < leading.shape()[0]; ++i) slices.push_back(leading.slice(i));
  return slices;
}

/// A tuple of the vectors, broadcast to a grid. As in NumPy, the first runs along axis 1 and the second along
/// axis 0.
template <expression... E>
  requires(sizeof...(E) > 0 && sizeof...(E) <= detail::max_rank)
auto meshgrid(const E&... vectors) {
  if (((vectors.rank() != 1) || ...))
    detail::fail<shape_error>("meshgrid", "each operand must have one axis");
  shape extents{vectors.size()...};
  const auto axis_of = [](int number) { return number < 2 && sizeof...(E) > 1 ? 1 - number : number; };
  std::swap(extents[0], extents[axis_of(0)]);
  int next = 0;
  const auto spread = [&](const auto& each) {
    shape line = extents;
    std::fill(line.begin(), line.end(), 1);
    return each.reshape(detail::with_extent(line, axis_of(next++), each.size())).broadcast_to(extents);
  };
  return std::tuple<decltype(spread(vectors))...>{spread(vectors)...};
}

/// The whole, `counts[axis]` times along each axis. The shorter of the two shapes gains leading ones.
template <expression E>
auto tile(const E& source, const shape& counts) {
  auto tiled = detail::gatherable(source);
  while (tiled.shape().size() < counts.size()) tiled = tiled.unsqueeze(0);
  for (int axis = tiled.rank() - detail::rank_of(counts); const std::int64_t count : counts) {
    const std::int64_t extent = tiled.shape()[axis];
    if (count != 1)
      tiled = detail::respaced("tile", tiled, axis, detail::times_repeated("tile", extent, count),
                               [&](std::int64_t i) { return i % extent; });
    ++axis;
  }
  return tiled;
}

/// Each element, `count` times in a row.
template <expression E>
auto repeat(const E& source, std::int64_t count, std::int64_t axis) {
  const int own = detail::checked_axis("repeat", axis, source.rank());
  return detail::respaced("repeat", detail::gatherable(source), own,
                          detail::times_repeated("repeat", source.shape()[own], count),
                          [&](std::int64_t i) { return i / count; });
}

template <expression E>
auto repeat(const E& source, std::int64_t count) {
  return vkx::repeat(as_chain(source).reshape({source.size()}), count, 0);
}

/// `widths` has a pair for each axis.
template <expression E>
auto pad(const E& source, const std::vector<pad_width>& widths, pad_mode mode) {
  const shape extents = detail::padded_extents(source.shape(), widths);
  auto padded = detail::gatherable(source);
  for (int axis = 0; axis < source.rank(); ++axis) {
    const std::int64_t extent = source.shape()[axis];
    if (extents[axis] == extent) continue;
    if (extent == 0)
      detail::fail<value_error>("pad", "axis ", axis, " of shape ", source.shape(), " has nothing to repeat");
    padded = detail::respaced("pad", padded, axis, extents[axis], [&](std::int64_t i) {
      return detail::place_within(i - widths.begin()[axis].before, extent, mode);
    });
  }
  return padded;
}

template <expression E, detail::scalar Value = value_type_t<E>, class = detail::instruction_set>
auto pad(const E& source, const std::vector<pad_width>& widths, const Value& value = {}) {
  using namespace detail;
  using T = value_type_t<E>;
  const shape extents = padded_extents(source.shape(), widths);
  const auto flags = [](graph_value elements) {
    return leaf<input<bool, origin::graph>>(std::move(elements));
  };
  graph_value is_inside;
  shape line = extents;
  std::fill(line.begin(), line.end(), 1);
  for (int axis = 0; axis < source.rank(); ++axis) {
    if (extents[axis] == source.shape()[axis]) continue;
    const graph_value own = value_of(
        generate<bool>("pad", with_extent(line, axis, extents[axis]), source.device(), [&](std::int64_t i) {
          return i >= widths.begin()[axis].before && i < extents[axis] - widths.begin()[axis].after;
        }));
    is_inside = is_inside ? forget(flags(is_inside) && flags(own)) : own;
  }
  if (!is_inside) is_inside = value_of(ones<bool>({}, source.device()));
  const graph_value inside = source.size() > 0
                                 ? forget(vkx::pad(source, widths, pad_mode::edge))
                                 : value_of(zeros<T>({}, source.device()).broadcast_to(extents));
  return where(flags(is_inside), result_chain<T, E>(inside), element_from<T>("pad", value));
}

}  // namespace vkx
