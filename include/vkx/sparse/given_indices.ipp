// The checks on the indices that a user gives.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/runtime/transfer.hpp"
#include "vkx/sparse/given_indices.hpp"

namespace vkx::detail {

inline void require_in_range(const char* operation, const coordinates& places) {
  for (int axis = 0; axis < places.rank(); ++axis) {
    for (std::int64_t entry = 0; entry < places.count; ++entry) {
      if (places.at(axis, entry) >= 0 && places.at(axis, entry) < places.extents[axis]) continue;
      fail<value_error>(operation, "index ", places.at(axis, entry), " at position ", entry,
                        " is out of range on axis ", axis, " of shape ", places.extents);
    }
  }
}

VKX_DEFINITION coordinates checked_coo(const view& indices, const shape& values, const shape& extents) {
  require_valid_extents("coo", extents);
  if (rank_of(indices.extents) != 2 || indices.extents[0] != rank_of(extents)) {
    fail<shape_error>("coo", "for shape ", extents, " the indices must have shape (", extents.size(),
                      ", nnz), not ", indices.extents);
  }
  require_vector("coo", "with those indices, the values", values, indices.extents[1]);
  coordinates places{extents, indices.extents[1]};
  download(indices, places.indices.data());
  require_in_range("coo", places);
  return places;
}

VKX_DEFINITION coordinates checked_csr(const view& row_offsets, const view& columns, const shape& values,
                                       const shape& extents) {
  require_matrix("csr", extents);
  require_valid_extents("csr", extents);
  require_vector("csr", "the row offsets", row_offsets.extents, extents[0] + 1);
  require_vector("csr", "the columns", columns.extents, columns.size);
  require_vector("csr", "with those columns, the values", values, columns.size);
  index_list offsets(static_cast<std::size_t>(row_offsets.size));
  download(row_offsets, offsets.data());
  if (const auto fall = std::is_sorted_until(offsets.begin(), offsets.end()); fall != offsets.end()) {
    fail<value_error>("csr", "the row offsets fall from ", fall[-1], " to ", *fall, " at position ",
                      fall - offsets.begin());
  }
  if (offsets.front() != 0)
    fail<value_error>("csr", "the row offset at position 0 must be 0, not ", offsets.front());
  if (offsets.back() != columns.size) {
    fail<value_error>("csr", "the row offset at position ", extents[0], " must be the number of values, ",
                      columns.size, ", not ", offsets.back());
  }
  coordinates places{extents, columns.size};
  for (std::int64_t row = 0; row < extents[0]; ++row) {
    std::fill(places.indices.begin() + offsets.begin()[row],
              places.indices.begin() + offsets.begin()[row + 1], row);
  }
  download(columns, places.indices.data() + places.count);
  require_in_range("csr", places);
  return places;
}

}  // namespace vkx::detail
