// Lists of indices on the host, where all work on patterns happens.
#pragma once

#include <algorithm>

#include <cstdint>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

#include "vkx/core/view.hpp"
#include "vkx/cpu/host_memory.hpp"

namespace vkx::detail {

using index_list = std::vector<std::int64_t, pool_allocator<std::int64_t>>;

inline index_list first_indices(std::int64_t count) {
  index_list list(static_cast<std::size_t>(count));
  std::iota(list.begin(), list.end(), 0);
  return list;
}

/// Places in a tensor of some shape, which may be far too large to count the elements of.
struct coordinates {
  shape extents;
  std::int64_t count = 0;
  index_list indices = index_list(extents.size() * static_cast<std::size_t>(count));  ///< [rank, count]

  int rank() const { return rank_of(extents); }
  std::int64_t& at(int axis, std::int64_t entry) { return indices.begin()[axis * count + entry]; }
  std::int64_t at(int axis, std::int64_t entry) const { return indices.begin()[axis * count + entry]; }

  /// Negative, zero or positive as an entry comes before, at or after one of `other`, in row-major order.
  std::int64_t compare(std::int64_t entry, const coordinates& other, std::int64_t others) const {
    for (int axis = 0; axis < rank(); ++axis) {
      if (const std::int64_t lead = at(axis, entry) - other.at(axis, others); lead != 0) return lead;
    }
    return 0;
  }

  /// Whether each place comes once, in row-major order.
  bool is_canonical() const {
    for (std::int64_t entry = 1; entry < count; ++entry) {
      if (compare(entry - 1, *this, entry) >= 0) return false;
    }
    return true;
  }

  /// Keeps the first of each run of equal places, and the matching items of `beside`.
  void drop_repeats(index_list& beside) {
    std::int64_t kept = 0;
    for (std::int64_t entry = 0; entry < count; ++entry) {
      if (kept > 0 && compare(kept - 1, *this, entry) == 0) continue;
      for (int axis = 0; axis < rank(); ++axis) at(axis, kept) = at(axis, entry);
      beside.begin()[kept++] = beside.begin()[entry];
    }
    for (int axis = rank(); axis > 0; --axis) {
      indices.erase(indices.begin() + (axis - 1) * count + kept, indices.begin() + axis * count);
    }
    count = kept;
    beside.resize(static_cast<std::size_t>(kept));
  }

  /// Where each place lies in the storage of a view that broadcasts to `extents`.
  index_list offsets_in(const view& elements) const {
    index_list offsets(static_cast<std::size_t>(count), elements.offset);
    for (int axis = 0; axis < rank(); ++axis) {
      const std::int64_t stride = elements.broadcast_stride(axis, rank());
      for (std::int64_t entry = 0; entry < count; ++entry) offsets.begin()[entry] += at(axis, entry) * stride;
    }
    return offsets;
  }
};

/// Entries of a list, as places in a vector of that length.
inline coordinates along_vector(std::int64_t length, index_list entries) {
  return {{length}, std::ssize(entries), std::move(entries)};
}

/// Two canonical lists merged. For each place, its entry in either list, or -1.
struct merged_coordinates {
  coordinates places;
  index_list in_first;
  index_list in_second;
};

VKX_OUTLINE merged_coordinates merge(const coordinates& a, const coordinates& b, bool needs_both) {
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

/// For each of the canonical `wanted`, its entry in the canonical `stored`, or -1.
inline index_list entries_in(const coordinates& stored, const coordinates& wanted) {
  const merged_coordinates both = merge(stored, wanted, true);
  index_list entries(static_cast<std::size_t>(wanted.count), -1);
  for (std::size_t i = 0; i < both.in_first.size(); ++i)
    entries.begin()[both.in_second[i]] = both.in_first[i];
  return entries;
}

inline void require_vector(const char* operation, const char* what, const shape& extents,
                           std::int64_t length) {
  if (extents != shape{length})
    fail<shape_error>(operation, what, " must have shape (", length, ",), not ", extents);
}

inline void require_matrix(const char* operation, const shape& extents) {
  if (extents.size() != 2) fail<shape_error>(operation, "shape ", extents, " is not that of a matrix");
}

inline void require_valid_extents(const char* operation, const shape& extents) {
  for (const std::int64_t extent : extents) {
    if (extent < 0 || extent > max_elements)
      fail<shape_error>(operation, "shape ", extents, " has an extent out of range");
  }
}

}  // namespace vkx::detail
