// Views of a launch's inputs that strides alone cannot express. What cannot be composed is stored first.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "vkx/cpu/stencil.hpp"
#include "vkx/expr/gathered_views.hpp"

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

VKX_DEFINITION view rolled_view(evaluation& context, view input, std::int64_t shift, int axis) {
  if (input.size == 0) return input;
  const std::int64_t extent = input.extents[axis];
  if (const auto earlier = whole_wrap(input, axis)) {
    gather_list list = *input.gathers;
    std::int64_t& start = list.each[*earlier].indices.offset;
    const std::int64_t new_start = -((shift - start) % extent);
    input.offset += (new_start - std::exchange(start, new_start)) * input.strides[axis];
    set_gathers(input, std::move(list));
    return input;
  }
  if (gathers_along(input, axis)) input = context.without_gathers(input);
  const std::int64_t stride = input.strides[axis];
  if (stride == 0) return input;

  view positions{input, dtype::position, nullptr, input.extents, -shift};
  for (int other = 0; other < rank_of(input.extents); ++other)
    positions.strides[other] = other == axis ? 1 : 0;
  view shifted = input;
  shifted.offset -= shift * stride;
  return with_gather(std::move(shifted), input, {std::move(positions), extent, stride});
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
  if (how.result.size > 0 && gathers_along(input, how.axis)) input = context.without_gathers(input);
  view first = mapped_input(input, how.to_operand);
  const std::int64_t stride = input.strides[how.axis];
  if (how.result.size == 0 || (stride == 0 && !checks)) return first;
  return with_gather(std::move(first), input,
                     {mapped_view(indices, how.to_indices), input.extents[how.axis], stride});
}

}  // namespace vkx::detail
