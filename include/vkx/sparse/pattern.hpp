// Which elements a sparse tensor stores.
#pragma once

#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "vkx/graph/value.hpp"
#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

enum class sparse_format : std::uint8_t { coo, csr };

class pattern;
struct row_segments;
using shared_pattern = std::shared_ptr<const pattern>;

/// A matrix pattern's transpose, and for each of its entries the one that it was.
struct transposition {
  shared_pattern where;
  graph_value entries;
};

/// Canonical places, shared by every tensor with that pattern. The index tensors are made when first wanted.
class pattern {
 public:
  pattern(coordinates canonical, device on) : places(std::move(canonical)), home(std::move(on)) {}

  const coordinates places;
  const device home;

  // Of 64-bit integers.
  const graph_value& indices() const;
  const graph_value& row_offsets() const;

  // Of a matrix.
  const transposition& transposed() const;
  const row_segments& segments() const;

 private:
  graph_value read_only(const index_list& values, const shape& extents) const;

  mutable std::mutex guard_;
  mutable graph_value indices_;
  mutable graph_value offsets_;
  mutable transposition transposed_;
  mutable std::shared_ptr<const row_segments> segments_;
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/sparse/pattern.ipp")
