// Which elements a sparse tensor stores, and the checks on the indices that a user gives.
#pragma once

#include <algorithm>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "vkx/expr/creation.hpp"
#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

enum class sparse_format : std::uint8_t { coo, csr };

/// Canonical places, shared by every tensor with that pattern. The index tensors are made when first wanted.
class pattern {
 public:
  pattern(coordinates canonical, device on) : places(std::move(canonical)), home_(std::move(on)) {}

  const coordinates places;

  tensor<std::int64_t> indices() const {
    std::call_once(has_indices_, [&] {
      indices_ = read_only(places.indices, {places.rank(), places.count});
    });
    return indices_;
  }

  tensor<std::int64_t> row_offsets() const {
    std::call_once(has_offsets_, [&] {
      const tensor<std::int64_t> offsets = zeros<std::int64_t>({places.extents[0] + 1}, cpu());
      std::int64_t* const first = offsets.data();
      for (std::int64_t entry = 0; entry < places.count; ++entry) ++first[places.at(0, entry) + 1];
      std::partial_sum(first, first + offsets.size(), first);
      offsets_ = read_only(std::span(first, static_cast<std::size_t>(offsets.size())), offsets.shape());
    });
    return offsets_;
  }

 private:
  tensor<std::int64_t> read_only(std::span<const std::int64_t> values, const shape& extents) const {
    tensor<std::int64_t> made = from_host(values, extents, home_);
    elements_of(made).memory->read_only = true;
    return made;
  }

  device home_;
  mutable std::once_flag has_indices_;
  mutable std::once_flag has_offsets_;
  mutable tensor<std::int64_t> indices_;
  mutable tensor<std::int64_t> offsets_;
};

using shared_pattern = std::shared_ptr<const pattern>;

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

inline void require_in_range(const char* operation, const coordinates& places) {
  for (int axis = 0; axis < places.rank(); ++axis) {
    for (std::int64_t entry = 0; entry < places.count; ++entry) {
      if (places.at(axis, entry) >= 0 && places.at(axis, entry) < places.extents[axis]) continue;
      fail<value_error>(operation, "index ", places.at(axis, entry), " at position ", entry,
                        " is out of range on axis ", axis, " of shape ", places.extents);
    }
  }
}

VKX_OUTLINE coordinates checked_coo(const tensor<std::int64_t>& indices, const shape& values,
                                    const shape& extents) {
  require_valid_extents("coo", extents);
  if (indices.rank() != 2 || indices.shape()[0] != rank_of(extents)) {
    fail<shape_error>("coo", "for shape ", extents, " the indices must have shape (", extents.size(),
                      ", nnz), not ", indices.shape());
  }
  require_vector("coo", "with those indices, the values", values, indices.shape()[1]);
  coordinates places{extents, indices.shape()[1]};
  indices.copy_to(places.indices);
  require_in_range("coo", places);
  return places;
}

VKX_OUTLINE coordinates checked_csr(const tensor<std::int64_t>& row_offsets,
                                    const tensor<std::int64_t>& columns, const shape& values,
                                    const shape& extents) {
  require_matrix("csr", extents);
  require_valid_extents("csr", extents);
  require_vector("csr", "the row offsets", row_offsets.shape(), extents[0] + 1);
  require_vector("csr", "the columns", columns.shape(), columns.size());
  require_vector("csr", "with those columns, the values", values, columns.size());
  const std::vector<std::int64_t> offsets = row_offsets.to_vector();
  if (const auto fall = std::is_sorted_until(offsets.begin(), offsets.end()); fall != offsets.end()) {
    fail<value_error>("csr", "the row offsets fall from ", fall[-1], " to ", *fall, " at position ",
                      fall - offsets.begin());
  }
  if (offsets.front() != 0)
    fail<value_error>("csr", "the row offset at position 0 must be 0, not ", offsets.front());
  if (offsets.back() != columns.size()) {
    fail<value_error>("csr", "the row offset at position ", extents[0], " must be the number of values, ",
                      columns.size(), ", not ", offsets.back());
  }
  coordinates places{extents, columns.size()};
  for (std::int64_t row = 0; row < extents[0]; ++row) {
    std::fill(places.indices.begin() + offsets.begin()[row],
              places.indices.begin() + offsets.begin()[row + 1], row);
  }
  columns.copy_to(std::span(places.indices).last(static_cast<std::size_t>(places.count)));
  require_in_range("csr", places);
  return places;
}

}  // namespace vkx::detail
