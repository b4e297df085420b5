// Slices, permutations and the other views, each as a map from new indices to old ones.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <optional>

#include "vkx/core/view.hpp"

namespace vkx {

/// NumPy's `start:stop:step`.
struct range {
  std::optional<std::int64_t> start = std::nullopt;
  std::optional<std::int64_t> stop = std::nullopt;
  std::optional<std::int64_t> step = std::nullopt;
};

/// NumPy's `...`.
struct ellipsis_t {};
inline constexpr ellipsis_t ellipsis{};

namespace detail {

/// Old index `a` is `sources[a].start + sources[a].step * (new index sources[a].follows)`.
struct axis_map {
  struct source {
    std::int64_t start = 0;
    std::int64_t step = 0;
    int follows = 0;

    friend bool operator==(const source&, const source&) = default;
  };

  shape extents;
  std::array<source, max_rank> sources{};

  /// Adds a new axis that walks along `old_axis`.
  void append(int old_axis, std::int64_t extent, std::int64_t start = 0, std::int64_t step = 1) {
    sources[static_cast<std::size_t>(old_axis)] = {start, step, rank_of(extents)};
    extents.push_back(extent);
  }

  friend bool operator==(const axis_map&, const axis_map&) = default;
};

view mapped_view(const view& old, const axis_map& map);

axis_map permute_map(const shape& old, const shape& order);

axis_map transpose_map(const shape& old);

axis_map matrix_transpose_map(const shape& old);

axis_map diagonal_map(const shape& old);

axis_map broadcast_map(const shape& old, const shape& extents);

axis_map unsqueeze_map(const shape& old, std::int64_t where);

axis_map squeeze_map(const shape& old, std::int64_t where);

/// One argument of `slice`.
struct slice_item {
  enum class form : std::uint8_t { index, range, ellipsis };

  form what;
  std::int64_t index = 0;
  vkx::range chosen;

  slice_item(std::integral auto place) : what(form::index), index(any_integer(place).value) {}
  slice_item(const std::convertible_to<vkx::range> auto& places) : what(form::range), chosen(places) {}
  slice_item(ellipsis_t /*tag*/) : what(form::ellipsis) {}
};

axis_map slice_map(const shape& old, array_ref<const slice_item> items);

/// A range of one axis.
axis_map range_map(const shape& old, int axis, const range& places);

/// The other axes keep their order.
axis_map move_axis_map(const shape& old, int from, int to);

/// `wanted` with its one -1, if any, replaced by what makes the sizes agree.
shape reshaped_extents(const domain& old, const shape& wanted);

}  // namespace detail
}  // namespace vkx

#include VKX_DEFINITIONS("vkx/core/axis_map.ipp")
