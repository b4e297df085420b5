// Adds the terms of a roll or a gather to a view. Two terms along one axis do not compose, except for rolls.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "vkx/core/axis_map.hpp"
#include "vkx/cpu/stencil.hpp"
#include "vkx/graph/view_node.hpp"
#include "vkx/primitives/gather.hpp"

namespace vkx::detail {

inline constexpr cpu_gather gathers_on_cpu{read_gathered, check_indices, run_stencil};

/// Whether a gather's term changes along an axis.
inline bool follows(const gather_term& path, int axis) {
  return path.indices.broadcast_stride(axis, rank_of(path.indices.extents)) != 0;
}

inline bool gathers_along(const view& input, int axis) {
  const auto gathers = gathers_of(input);
  return std::any_of(gathers.begin(), gathers.end(),
                     [&](const gather_term& each) { return follows(each, axis); });
}

/// `changed`, which was made from `input`, with one more gather.
VKX_OUTLINE view with_gather(view changed, const view& input, gather_term added) {
  gather_list list = changed.gathers ? *changed.gathers : gather_list{input, {}, &gathers_on_cpu};
  list.each.push_back(std::move(added));
  set_gathers(changed, std::move(list));
  return changed;
}

/// The wrap of an earlier roll along all of `axis`, if no other gather follows that axis.
inline std::optional<std::size_t> whole_wrap(const view& input, int axis) {
  const auto gathers = gathers_of(input);
  const auto along = [&](const gather_term& each) { return follows(each, axis); };
  if (std::count_if(gathers.begin(), gathers.end(), along) != 1) return std::nullopt;
  const auto found = std::find_if(gathers.begin(), gathers.end(), along);
  const bool is_whole = found->wraps() && found->extent == input.extents[axis] &&
                        found->stride == input.strides[axis] && found->indices.strides[axis] == 1;
  return is_whole ? std::optional(static_cast<std::size_t>(found - gathers.begin())) : std::nullopt;
}

/// A shift of 0 gets its wrap too, so that all shifts share one shader.
VKX_DEFINITION std::optional<view> roll_view::apply(const view& input,
                                                    const view_arguments& /*wanted*/) const {
  if (input.size == 0) return input;
  const std::int64_t extent = input.extents[axis];
  const std::int64_t stride = input.strides[axis];
  const std::int64_t places = (shift % extent + extent) % extent;
  view shifted = input;
  if (const auto earlier = whole_wrap(input, axis)) {
    gather_list list = *input.gathers;
    std::int64_t& start = list.each[*earlier].indices.offset;
    const std::int64_t new_start = -((places - start) % extent);
    shifted.offset += (new_start - std::exchange(start, new_start)) * stride;
    set_gathers(shifted, std::move(list));
    return shifted;
  }
  if (gathers_along(input, axis)) return std::nullopt;
  if (stride == 0) return input;

  view positions{input, dtype::position, nullptr, input.extents, -places};
  for (int other = 0; other < rank_of(input.extents); ++other)
    positions.strides[other] = other == axis ? 1 : 0;
  shifted.offset -= places * stride;
  return with_gather(std::move(shifted), input, {std::move(positions), extent, stride});
}

VKX_DEFINITION void roll_gradient(backward_step& turn) {
  const auto& own = primitive_of<roll_view>(*turn.source);
  if (turn.gradient->size == 0) return;
  turn.send(turn.input(0),
            rolled(turn.gradient, {own.axis, -(own.shift % turn.gradient->extents[own.axis])}));
}

VKX_DEFINITION graph_value rolled(const graph_value& input, const roll_view& how, gradient_rule rule) {
  return viewed(how, *input, input, rule);
}

VKX_DEFINITION domain gather_domain(const domain& input, const domain& indices, int axis, int axis_count) {
  require_same_device("take", input.device, indices.device);
  if (rank_of(input.extents) - axis_count + rank_of(indices.extents) > max_rank) {
    fail<shape_error>("take", "shape ", input.extents, " with indices of shape ", indices.extents,
                      " gives more than 8 axes");
  }
  shape extents = array_ref(input.extents.data(), static_cast<std::size_t>(axis));
  for (const std::int64_t extent : indices.extents) extents.push_back(extent);
  for (int after = axis + axis_count; after < rank_of(input.extents); ++after)
    extents.push_back(input.extents[after]);
  domain result = checked_domain("take", extents, input.device);
  if (input.size == 0 && result.size > 0)
    fail<value_error>("take", "every index is out of range on axis ", axis, " of shape ", input.extents);
  return result;
}

VKX_DEFINITION std::optional<view> gather::apply(const view& input, const view_arguments& wanted) const {
  const int end = axis + static_cast<int>(wanted.indices.size());
  const int index_rank = rank_of(wanted.indices[0].extents);
  axis_map to_input{wanted.space.extents};
  axis_map to_indices{wanted.space.extents};
  for (int own = 0; own < rank_of(input.extents); ++own) {
    if (own < axis || own >= end) {
      to_input.sources.begin()[own] = {0, 1, own < axis ? own : own - end + axis + index_rank};
    } else if (wanted.space.size > 0 && gathers_along(input, own)) {
      return std::nullopt;
    }
  }
  for (int own = 0; own < index_rank; ++own) to_indices.sources.begin()[own] = {0, 1, axis + own};

  view result = mapped_view(input, to_input);
  for (int own = axis; own < end && result.size > 0; ++own) {
    result = with_gather(std::move(result), input,
                         {mapped_view(wanted.indices.begin()[own - axis], to_indices), input.extents[own],
                          input.strides[own]});
  }
  return result;
}

VKX_DEFINITION std::optional<view> gather_along::apply(const view& input,
                                                       const view_arguments& wanted) const {
  if (wanted.space.size > 0 && gathers_along(input, axis)) return std::nullopt;
  axis_map to_input{wanted.space.extents};
  for (int own = 0; own < rank_of(input.extents); ++own) {
    if (own != axis && input.extents[own] != 1) to_input.sources.begin()[own] = {0, 1, own};
  }
  view result = mapped_view(input, to_input);
  if (result.size == 0) return result;
  return with_gather(
      std::move(result), input,
      {broadcast_view(wanted.indices[0], wanted.space), input.extents[axis], input.strides[axis]});
}

VKX_DEFINITION graph_value gathered_along(const char* operation, const graph_value& input,
                                          const graph_value& indices, int axis, gradient_rule rule) {
  require_same_device(operation, input->device, indices->device);
  if (input->extents.size() != indices->extents.size())
    fail<shape_error>(operation, "shape ", input->extents, " and the indices' ", indices->extents,
                      " must have as many axes");
  const domain result = checked_domain(
      operation, broadcast_shapes(operation, with_extent(input->extents, axis, 1), indices->extents),
      input->device);
  if (input->size == 0 && result.size > 0)
    fail<value_error>(operation, "every index is out of range on axis ", axis, " of shape ", input->extents);
  return viewed(gather_along{axis}, result, input, rule, {&indices, 1});
}

VKX_DEFINITION graph_value gathered(const graph_value& input, array_ref<const graph_value> indices, int axis,
                                    gradient_rule rule) {
  return viewed(gather{axis}, gather_domain(*input, *indices[0], axis, static_cast<int>(indices.size())),
                input, rule, indices);
}

}  // namespace vkx::detail
