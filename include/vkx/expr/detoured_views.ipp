// Views of a launch's inputs that strides alone cannot express. What cannot be composed is stored first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "vkx/cpu/stencil.hpp"
#include "vkx/expr/detoured_views.hpp"

namespace vkx::detail {

inline constexpr detour_code cpu_detour_code{read_detoured, check_indices, run_stencil};

/// Whether a detour's term changes along an axis.
inline bool follows(const detour& path, int axis) {
  return path.indices.broadcast_stride(axis, rank_of(path.indices.extents)) != 0;
}

inline bool has_detour_along(const view& input, int axis) {
  const auto detours = detours_of(input);
  return std::any_of(detours.begin(), detours.end(), [&](const detour& each) { return follows(each, axis); });
}

/// `changed`, which was made from `input`, with one more detour.
VKX_OUTLINE view with_detour(view changed, const view& input, detour added) {
  detour_list list = changed.detours ? *changed.detours : detour_list{input, {}, &cpu_detour_code};
  list.each.push_back(std::move(added));
  set_detours(changed, std::move(list));
  return changed;
}

/// The wrap of an earlier roll along all of `axis`, if no other detour follows that axis.
inline std::optional<std::size_t> whole_wrap(const view& input, int axis) {
  const auto detours = detours_of(input);
  const auto along = [&](const detour& each) { return follows(each, axis); };
  if (std::count_if(detours.begin(), detours.end(), along) != 1) return std::nullopt;
  const auto found = std::find_if(detours.begin(), detours.end(), along);
  const bool is_whole = found->wraps() && found->extent == input.extents[axis] &&
                        found->stride == input.strides[axis] && found->indices.strides[axis] == 1;
  return is_whole ? std::optional(static_cast<std::size_t>(found - detours.begin())) : std::nullopt;
}

VKX_DEFINITION view rolled_view(evaluation& context, view input, std::int64_t shift, int axis) {
  if (input.size == 0) return input;
  const std::int64_t extent = input.extents[axis];
  if (const auto earlier = whole_wrap(input, axis)) {
    detour_list list = *input.detours;
    std::int64_t& start = list.each[*earlier].indices.offset;
    const std::int64_t new_start = -((shift - start) % extent);
    input.offset += (new_start - std::exchange(start, new_start)) * input.strides[axis];
    set_detours(input, std::move(list));
    return input;
  }
  if (has_detour_along(input, axis)) input = context.without_detours(input);
  const std::int64_t stride = input.strides[axis];
  if (stride == 0) return input;

  view positions{input, dtype::position, nullptr, input.extents, -shift};
  for (int other = 0; other < rank_of(input.extents); ++other)
    positions.strides[other] = other == axis ? 1 : 0;
  view shifted = input;
  shifted.offset -= shift * stride;
  return with_detour(std::move(shifted), input, {std::move(positions), extent, stride});
}

VKX_DEFINITION take_shape plan_take(const domain& operand, const domain& indices, std::int64_t named_axis) {
  require_same_device("take", operand.device, indices.device);
  const int rank = rank_of(operand.extents);
  const int axis = checked_axis("take", named_axis, rank);
  if (rank - 1 + rank_of(indices.extents) > max_rank) {
    fail<shape_error>("take", "shape ", operand.extents, " with indices of shape ", indices.extents,
                      " gives more than 8 axes");
  }
  axis_map to_operand;
  axis_map to_indices;
  for (int before = 0; before < axis; ++before) to_operand.append(before, operand.extents[before]);
  to_indices.extents = to_operand.extents;
  for (int own = 0; own < rank_of(indices.extents); ++own) to_indices.append(own, indices.extents[own]);
  to_operand.extents = to_indices.extents;
  for (int after = axis + 1; after < rank; ++after) to_operand.append(after, operand.extents[after]);
  to_indices.extents = to_operand.extents;

  const domain result = checked_domain("take", to_operand.extents, operand.device);
  if (operand.size == 0 && result.size > 0) {
    fail<value_error>("take", "every index is out of range on axis ", axis, " of shape ", operand.extents);
  }
  return {result, axis, to_operand, to_indices};
}

VKX_DEFINITION view taken_view(evaluation& context, view input, const view& indices, const take_shape& how,
                               bool checks) {
  if (how.result.size > 0 && has_detour_along(input, how.axis)) input = context.without_detours(input);
  view first = mapped_input(input, how.to_operand);
  const std::int64_t stride = input.strides[how.axis];
  if (how.result.size == 0 || (stride == 0 && !checks)) return first;
  return with_detour(std::move(first), input,
                     {mapped_view(indices, how.to_indices), input.extents[how.axis], stride});
}

}  // namespace vkx::detail
