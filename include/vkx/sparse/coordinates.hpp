// Lists of indices on the host, where all work on patterns happens.
#pragma once

#include <cstdint>
#include <vector>

#include "vkx/core/view.hpp"
#include "vkx/cpu/host_memory.hpp"

namespace vkx::detail {

using index_list = std::vector<std::int64_t, pool_allocator<std::int64_t>>;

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

  bool has_same_places(const coordinates& other) const;

  /// Whether each place comes once, in row-major order.
  bool is_canonical() const;

  /// Keeps the first of each run of equal places.
  void drop_repeats();

  /// Where each place lies in the storage of a view that broadcasts to `extents`.
  index_list offsets_in(const view& elements) const;
};

/// Two canonical lists merged. For each place, its entry in either list, or -1.
struct merged_coordinates {
  coordinates places;
  index_list in_first;
  index_list in_second;
};

merged_coordinates merge(const coordinates& a, const coordinates& b, bool needs_both);

/// For each of the canonical `wanted`, its entry in the canonical `stored`, or -1.
index_list entries_in(const coordinates& stored, const coordinates& wanted);

void require_vector(const char* operation, const char* what, const shape& extents, std::int64_t length);

void require_matrix(const char* operation, const shape& extents);

void require_valid_extents(const char* operation, const shape& extents);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/sparse/coordinates.ipp")
