// Sparse tensors and expressions: a pattern, and a dense expression for the values that it stores.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <type_traits>
#include <utility>

#include "vkx/expr/creation.hpp"
#include "vkx/expr/lazy.hpp"
#include "vkx/expr/map.hpp"
#include "vkx/expr/reductions.hpp"
#include "vkx/sparse/gather.hpp"
#include "vkx/sparse/given_indices.hpp"
#include "vkx/sparse/pattern.hpp"

namespace vkx {
namespace detail {

struct sparse_algebra;

struct sparse_base : operand_base {
  using algebra = sparse_algebra;
};

template <class S>
concept sparse = std::derived_from<std::remove_cvref_t<S>, sparse_base>;

template <sparse_format Format, element T>
class sparse_tensor;

template <sparse_format Format, expression Values>
class sparse_expression : public sparse_base {
 public:
  using value_type = value_type_t<Values>;

  sparse_expression(shared_pattern places, Values stored)
      : pattern_(std::move(places)), values_(std::move(stored)) {}

  const Values& values() const& { return values_; }
  Values values() && { return std::move(values_); }
  std::int64_t nnz() const { return pattern_->places.count; }
  vkx::shape shape() const { return pattern_->places.extents; }
  int rank() const { return pattern_->places.rank(); }
  vkx::device device() const { return values_.device(); }

  // The index tensors are read-only.
  tensor<std::int64_t> indices() const { return tensor<std::int64_t>(pattern_->indices()); }
  tensor<std::int64_t> row_offsets() const
    requires(Format == sparse_format::csr)
  {
    return tensor<std::int64_t>(pattern_->row_offsets());
  }
  tensor<std::int64_t> columns() const
    requires(Format == sparse_format::csr)
  {
    return indices().slice(1);
  }

  /// Of a matrix. The pattern is sorted once, and kept.
  auto transpose() const {
    require_matrix("transpose", shape());
    const auto& [turned, entries] = pattern_->transposed();
    auto moved = taken_chain(as_chain(values_), entries, 0);
    return sparse_expression<Format, decltype(moved)>(turned, std::move(moved));
  }

  sparse_tensor<Format, value_type> to(const vkx::device& target) const {
    return {target == device() ? pattern_ : std::make_shared<const pattern>(pattern_->places, target),
            values_.to(target)};
  }

  /// Evaluates `replacement`, unless it is a lazy value or is being differentiated.
  template <expression E>
  auto with_values(const E& replacement) const {
    require_vector("with_values", "the values", replacement.shape(), nnz());
    require_same_device("with_values", device(), replacement.device());
    if constexpr (stays_lazy<E>) {
      return sparse_expression<Format, E>(pattern_, replacement);
    } else {
      return sparse_tensor<Format, value_type_t<E>>(pattern_, replacement);
    }
  }

  friend const shared_pattern& pattern_of(const sparse_expression& s) { return s.pattern_; }
  friend std::integral_constant<sparse_format, Format> format_tag(const sparse_expression& /*s*/) {
    return {};
  }

 private:
  shared_pattern pattern_;
  Values values_;
};

template <sparse S>
inline constexpr sparse_format format_of = decltype(format_tag(std::declval<S>()))::value;

template <sparse_format Format, element T>
class sparse_tensor : public sparse_expression<Format, tensor<T>> {
  using base = sparse_expression<Format, tensor<T>>;

 public:
  sparse_tensor() : sparse_tensor(coordinates{{0, 0}}, tensor<T>()) {}
  sparse_tensor(shared_pattern places, tensor<T> values) : base(std::move(places), std::move(values)) {}
  /// The places are in range, but may come in any order and may repeat.
  sparse_tensor(coordinates places, tensor<T> values)
      : base(canonical(std::move(places), std::move(values))) {}

  template <class Values>
  sparse_tensor(const sparse_expression<Format, Values>& lazy) : base(pattern_of(lazy), lazy.values()) {}

  /// `indices` is [rank, nnz].
  sparse_tensor(const tensor<std::int64_t>& indices, const tensor<T>& values, const shape& extents)
    requires(Format == sparse_format::coo)
      : sparse_tensor(checked_coo(elements_of(indices), values.shape(), extents), values) {}

  sparse_tensor(const tensor<std::int64_t>& row_offsets, const tensor<std::int64_t>& columns,
                const tensor<T>& values, const shape& extents)
    requires(Format == sparse_format::csr)
      : sparse_tensor(checked_csr(elements_of(row_offsets), elements_of(columns), values.shape(), extents),
                      values) {}

 private:
  static base canonical(coordinates places, tensor<T> values) {
    values = make_canonical(places, values);
    return {std::make_shared<const pattern>(std::move(places), values.device()), values};
  }
};

}  // namespace detail

template <element T>
using coo = detail::sparse_tensor<detail::sparse_format::coo, T>;
template <element T>
using csr = detail::sparse_tensor<detail::sparse_format::csr, T>;

}  // namespace vkx
