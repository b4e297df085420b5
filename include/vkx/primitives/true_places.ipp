// Lists the true elements of a mask, on the host.
#pragma once

#include <algorithm>
#include <cstring>

#include "vkx/primitives/true_places.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

VKX_DEFINITION view true_places(const view& mask) {
  view flags = moved_to(mask, cpu());
  if (!flags.is_dense()) flags = dense_copy(backend_of(cpu()), flags);
  const auto* const first = reinterpret_cast<const bool*>(flags.host_address());
  const int rank = rank_of(mask.extents);
  const std::int64_t count = std::count(first, first + mask.size, true);
  const view places = allocate_view(checked_domain("nonzero", {rank, count}, cpu()), dtype::int64);
  if (places.size == 0) return moved_to(places, mask.device);

  auto* const coordinates = reinterpret_cast<std::int64_t*>(places.host_address());
  const std::int64_t row_length = mask.extents[rank - 1];
  std::int64_t row_start = -row_length;
  shape index;
  std::int64_t at = 0;
  for (std::int64_t found = 0; found < count; ++found, ++at) {
    if (!first[at])
      at = static_cast<const bool*>(std::memchr(first + at, 1, static_cast<std::size_t>(mask.size - at))) -
           first;
    if (at - row_start >= row_length) {  // only a new row costs divisions
      index = index_at(at, mask.extents);
      row_start = at - index[rank - 1];
    }
    index[rank - 1] = at - row_start;
    for (int axis = 0; axis < rank; ++axis) coordinates[axis * count + found] = index[axis];
  }
  return moved_to(places, mask.device);
}

}  // namespace vkx::detail
