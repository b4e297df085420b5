// Which elements a sparse tensor stores.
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

// The places that a user gives, as they are, for values of the shape `values`.
coordinates checked_coo(const tensor<std::int64_t>& indices, const shape& values, const shape& extents);
coordinates checked_csr(const tensor<std::int64_t>& row_offsets, const tensor<std::int64_t>& columns,
                        const shape& values, const shape& extents);

}  // namespace vkx::detail

#ifndef VKX_DECLARES_ONLY
#include "vkx/sparse/given_indices.hpp"
#endif
