// A sparse matrix times a dense one, and sums along an axis.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/cpu/read_ahead.hpp"
#include "vkx/products/typed.hpp"
#include "vkx/sparse/segment_task.hpp"
#include "vkx/sparse/tensor.hpp"

namespace vkx {
namespace detail {

/// `where`, with those values, times `dense`. It sums over `axis` of that, and the matrix's rows take its
/// place.
graph_value sparse_product(const sparse_product_type& type, const shared_pattern& where,
                           const graph_value& values, const graph_value& dense, int axis);

/// The matrix whose row sums are the sums of `where` along `axis`. Its `entries` are null if they are in
/// order.
transposition flattened_for_sum(const shared_pattern& where, int axis);

inline namespace VKX_ISA {

/// Columns `j`, ... of one segment's sum.
template <class T, class Family>
VKX_INLINE void sum_segment(const segment_task& work, std::int64_t segment, std::int64_t j,
                            std::int64_t length) {
  using memory = in_memory<T, Family>;
  auto sum = memory::repeat(T{});
  const std::int64_t end = work.starts[segment + 1];
  if (work.columns == nullptr) {
    for (std::int64_t entry = work.starts[segment]; entry < end; ++entry)
      sum = sum + memory::load(work.dense, entry * length + j);
  } else {
    for (std::int64_t entry = work.starts[segment]; entry < end; ++entry) {
      sum = math::plus_product(sum, memory::repeat(reinterpret_cast<const T*>(work.values)[entry]),
                               memory::load(work.dense, work.columns[entry] * length + j));
    }
  }
  memory::store(work.result, segment * length + j, sum);
}

template <class T>
VKX_FLAT_OUTLINE void sum_segments(const segment_task& given) {
  using one_vector = typename panel_kernel<T>::family;
  using two_vectors = host_family<sizeof(real_t<T>)>;
  const segment_task work = given;  // no store can change a copy
  if (work.length == 1) {
    for (std::int64_t segment = work.first; segment < work.end; ++segment) {
      prefetch(work.columns, work.starts[segment] * std::int64_t{4} + read_ahead_bytes);
      prefetch(work.values, work.starts[segment] * std::int64_t{sizeof(T)} + read_ahead_bytes);
      sum_segment<T, single_family>(work, segment, 0, 1);
    }
    return;
  }
  for (std::int64_t segment = work.first; segment < work.end; ++segment) {
    std::int64_t j = 0;
    for (; j + two_vectors::width <= work.length; j += two_vectors::width)
      sum_segment<T, two_vectors>(work, segment, j, work.length);
    // A last vector may overlap the one before.
    for (; j < work.length && work.length >= one_vector::width; j += one_vector::width)
      sum_segment<T, one_vector>(work, segment, std::min(j, work.length - one_vector::width), work.length);
    for (; j < work.length; ++j) sum_segment<T, single_family>(work, segment, j, work.length);
  }
}

template <expression Values, expression Dense>
auto multiply_sparse(const shared_pattern& where, const Values& values, const Dense& dense, int axis) {
  using product = product_for<Values, Dense>;
  return product::result(sparse_product({product::type(), sum_segments<typename product::term>}, where,
                                        product::widened(values), product::widened(dense), axis));
}

}  // namespace VKX_ISA

/// The axis of `dense` that is summed over. `sparse_axis` is the one of `extents`.
int checked_sparse_product(const shape& extents, const shape& dense, int sparse_axis);

}  // namespace detail

/// `s` is a matrix, and `b` a vector or a batch of matrices. The result is dense.
template <detail::sparse S, expression B, class = detail::instruction_set>
auto matmul(const S& s, const B& b) {
  return detail::multiply_sparse(pattern_of(s), s.values(), b,
                                 detail::checked_sparse_product(s.shape(), b.shape(), 1));
}

template <expression A, detail::sparse S, class = detail::instruction_set>
auto matmul(const A& a, const S& s) {
  const int axis = detail::checked_sparse_product(s.shape(), a.shape(), 0);
  const auto turned = s.transpose();
  return detail::multiply_sparse(pattern_of(turned), turned.values(), a, axis);
}

template <detail::sparse A, detail::sparse B>
void matmul(const A& /*a*/, const B& /*b*/) {
  static_assert(!detail::sparse<A>, "one factor of matmul must be dense: use to_dense");
}

/// Dense, and of the type that `sum` gives.
template <detail::sparse S, class = detail::instruction_set>
auto sum(const S& s, std::int64_t axis) {
  using namespace detail;
  using T = value_type_t<decltype(vkx::sum(s.values()))>;
  const int own = checked_axis("sum", axis, s.rank());
  shape extents;
  for (int other = 0; other < s.rank(); ++other) {
    if (other != own) extents.push_back(s.shape()[other]);
  }
  const auto [matrix, entries] = flattened_for_sum(pattern_of(s), own);
  const auto values =
      chain_at_places(as_type<T>(s.values()), entries ? reshaped(entries, {1, s.nnz()}) : entries);
  return multiply_sparse(matrix, values, ones<T>({matrix->places.extents[1]}, s.device()), 0)
      .reshape(extents);
}

}  // namespace vkx

#include VKX_DEFINITIONS("vkx/sparse/product.ipp")
