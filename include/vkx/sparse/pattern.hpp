// Which elements a sparse tensor stores.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

enum class sparse_format : std::uint8_t { coo, csr };

/// Canonical places, shared by every tensor with that pattern. The index tensors are made when first wanted.
class pattern {
 public:
  pattern(coordinates canonical, device on) : places(std::move(canonical)), home_(std::move(on)) {}

  const coordinates places;

  // Of 64-bit integers.
  const shared_view& indices() const;
  const shared_view& row_offsets() const;

 private:
  shared_view read_only(const index_list& values, const shape& extents) const;

  device home_;
  mutable std::mutex guard_;
  mutable shared_view indices_;
  mutable shared_view offsets_;
};

using shared_pattern = std::shared_ptr<const pattern>;

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/sparse/pattern.ipp")
