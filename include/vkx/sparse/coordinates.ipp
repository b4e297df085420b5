// Checks, merges and looks up lists of places.
#pragma once

#include <utility>

#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

VKX_DEFINITION bool coordinates::has_same_places(const coordinates& other) const {
  return count == other.count && indices == other.indices;
}

VKX_DEFINITION bool coordinates::is_canonical() const {
  for (std::int64_t entry = 1; entry < count; ++entry) {
    if (compare(entry - 1, *this, entry) >= 0) return false;
  }
  return true;
}

VKX_DEFINITION void coordinates::drop_repeats() {
  std::int64_t kept = 0;
  for (std::int64_t entry = 0; entry < count; ++entry) {
    if (kept > 0 && compare(kept - 1, *this, entry) == 0) continue;
    for (int axis = 0; axis < rank(); ++axis) at(axis, kept) = at(axis, entry);
    ++kept;
  }
  for (int axis = rank(); axis > 0; --axis) {
    indices.erase(indices.begin() + (axis - 1) * count + kept, indices.begin() + axis * count);
  }
  count = kept;
}

VKX_DEFINITION index_list coordinates::offsets_in(const view& elements) const {
  index_list offsets(static_cast<std::size_t>(count), elements.offset);
  for (int axis = 0; axis < rank(); ++axis) {
    const std::int64_t stride = elements.broadcast_stride(axis, rank());
    for (std::int64_t entry = 0; entry < count; ++entry) offsets.begin()[entry] += at(axis, entry) * stride;
  }
  return offsets;
}

VKX_DEFINITION merged_coordinates merge(const coordinates& a, const coordinates& b, bool needs_both) {
  index_list in_first;
  index_list in_second;
  for (std::int64_t i = 0, j = 0; i < a.count || j < b.count;) {
    const std::int64_t lead = i == a.count ? 1 : j == b.count ? -1 : a.compare(i, b, j);
    if (lead == 0 || !needs_both) {
      in_first.push_back(lead <= 0 ? i : -1);
      in_second.push_back(lead >= 0 ? j : -1);
    }
    i += lead <= 0 ? 1 : 0;
    j += lead >= 0 ? 1 : 0;
  }
  coordinates places{a.extents, std::ssize(in_first)};
  for (int axis = 0; axis < a.rank(); ++axis) {
    for (std::int64_t entry = 0; entry < places.count; ++entry) {
      const std::int64_t own = in_first.begin()[entry];
      places.at(axis, entry) = own >= 0 ? a.at(axis, own) : b.at(axis, in_second.begin()[entry]);
    }
  }
  return {std::move(places), std::move(in_first), std::move(in_second)};
}

VKX_DEFINITION index_list entries_in(const coordinates& stored, const coordinates& wanted) {
  const merged_coordinates both = merge(stored, wanted, true);
  index_list entries(static_cast<std::size_t>(wanted.count), -1);
  for (std::size_t i = 0; i < both.in_first.size(); ++i)
    entries.begin()[both.in_second[i]] = both.in_first[i];
  return entries;
}

VKX_DEFINITION void require_vector(const char* operation, const char* what, const shape& extents,
                                   std::int64_t length) {
  if (extents != shape{length})
    fail<shape_error>(operation, what, " must have shape (", length, ",), not ", extents);
}

VKX_DEFINITION void require_matrix(const char* operation, const shape& extents) {
  if (extents.size() != 2) fail<shape_error>(operation, "shape ", extents, " is not that of a matrix");
}

VKX_DEFINITION void require_valid_extents(const char* operation, const shape& extents) {
  for (const std::int64_t extent : extents) {
    if (extent < 0 || extent > max_elements)
      fail<shape_error>(operation, "shape ", extents, " has an extent out of range");
  }
}

}  // namespace vkx::detail
