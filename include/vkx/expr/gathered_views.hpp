// What `roll` and `take` do to a launch's inputs.
#pragma once

#include <cstdint>

#include "vkx/expr/view_nodes.hpp"

namespace vkx::detail {

/// `shift` is in [0, extent). A shift of 0 gets its wrap too, so that all shifts share one shader.
view rolled_view(evaluation& context, view input, std::int64_t shift, int axis);

take_shape plan_take(const domain& operand, const domain& indices, std::int64_t named_axis);

/// An input that repeats along the axis needs no look-up, unless it is the one that `checks` the indices.
view taken_view(evaluation& context, view input, const view& indices, const take_shape& how, bool checks);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/expr/gathered_views.ipp")
