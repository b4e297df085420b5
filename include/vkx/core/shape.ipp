// Counts and broadcasts extents.
#pragma once

#include "vkx/core/shape.hpp"

namespace vkx::detail {

VKX_DEFINITION void refuse_rank() { fail<shape_error>("shape", "a tensor has at most 8 axes"); }

VKX_DEFINITION std::int64_t checked_size(std::string_view operation, const shape& extents) {
  std::int64_t product = 1;
  bool is_empty = false;
  for (const std::int64_t extent : extents) {
    if (extent < 0) fail<shape_error>(operation, "shape ", extents, " has a negative extent");
    if (extent > max_elements / product) {
      fail<shape_error>(operation, "the size of shape ", extents, " overflows the limit of 2^58 elements");
    }
    is_empty = is_empty || extent == 0;
    product *= extent == 0 ? 1 : extent;
  }
  return is_empty ? 0 : product;
}

VKX_DEFINITION shape broadcast_shapes(std::string_view operation, const shape& a, const shape& b) {
  shape result = a.size() >= b.size() ? a : b;
  const shape& shorter = a.size() >= b.size() ? b : a;
  for (std::size_t axis = 0; axis < shorter.size(); ++axis) {
    std::int64_t& extent = result[axis + result.size() - shorter.size()];
    if (extent == 1) extent = shorter[axis];
    if (shorter[axis] != 1 && shorter[axis] != extent) {
      fail<shape_error>(operation, "shapes ", a, " and ", b, " do not broadcast");
    }
  }
  return result;
}

}  // namespace vkx::detail
