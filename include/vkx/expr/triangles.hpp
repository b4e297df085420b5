// The lower and upper triangles of matrices.
#pragma once

#include <cstdint>

#include "vkx/expr/creation.hpp"
#include "vkx/ops/all.hpp"

namespace vkx {
namespace detail {

/// A mask of the last two axes, which holds on diagonal `k` and to one side of it. It is a view of one list
/// of diagonals.
VKX_OUTLINE tensor<bool> triangle_mask(const char* operation, const domain& space, std::int64_t k,
                                       bool is_lower) {
  const int rank = rank_of(space.extents);
  if (rank < 2) fail<shape_error>(operation, "shape ", space.extents, " has fewer than two axes");
  const std::int64_t rows = space.extents[rank - 2];
  const std::int64_t columns = space.extents[rank - 1];
  view mask = elements_of(generate<bool>(operation, {rows + columns}, space.device, [&](std::int64_t i) {
    return is_lower ? i - rows <= k : i - rows >= k;
  }));
  mask.extents = {rows, columns};
  mask.size = rows * columns;
  mask.strides = {-1, 1};
  mask.offset = rows;
  return tensor<bool>(share(std::move(mask)));
}

}  // namespace detail

/// Zeros above diagonal `k` of the last two axes.
template <expression E>
auto tril(const E& a, std::int64_t k = 0) {
  return where(detail::triangle_mask("tril", space_of(a), k, true), a, value_type_t<E>{});
}

/// Zeros below it.
template <expression E>
auto triu(const E& a, std::int64_t k = 0) {
  return where(detail::triangle_mask("triu", space_of(a), k, false), a, value_type_t<E>{});
}

}  // namespace vkx
