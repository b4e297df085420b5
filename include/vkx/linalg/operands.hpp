// What all of linear algebra asks of its operands.
#pragma once

#include <cstdint>

#include "vkx/linalg/factored.hpp"

namespace vkx::detail {

template <class T>
void check_matrices(const char* operation, const shape& extents, bool must_be_square) {
  static_assert(kind_of<T> >= kind::floating,
                "linear algebra needs floating or complex elements: cast the matrix first");
  if (extents.size() < 2) fail<shape_error>(operation, "shape ", extents, " has fewer than two axes");
  if (must_be_square && extents[extents.size() - 1] != extents[extents.size() - 2])
    fail<shape_error>(operation, "the matrices of shape ", extents, " are not square");
}

/// The shape of the solutions, with a vector as one column.
VKX_OUTLINE shape solution_extents(const char* operation, const shape& a, const shape& b) {
  const std::int64_t m = a[a.size() - 2];
  const std::int64_t n = a[a.size() - 1];
  if (b.empty() || b[b.size() == 1 ? 0 : b.size() - 2] != m) {
    fail<shape_error>(operation, "with matrices of shape ", a, ", b must be (", m, ",) or (..., ", m,
                      ", k), not ", b);
  }
  if (b.size() == 1) return followed_by(batch_extents(a), {n, 1});
  return followed_by(broadcast_shapes(operation, batch_extents(a), batch_extents(b)), {n, b[b.size() - 1]});
}

}  // namespace vkx::detail
