// Evaluating, converting, summing and differentiating sparse expressions.
#pragma once

#include <memory>
#include <utility>

#include "vkx/autodiff/grad.hpp"
#include "vkx/expr/nonzero.hpp"
#include "vkx/sparse/algebra.hpp"
#include "vkx/sparse/product.hpp"
#include "vkx/sparse/scatter.hpp"

namespace vkx {
namespace detail {

template <class A>
concept any_tensor = sparse<A> || expression<A>;

template <sparse_format Format, sparse S>
sparse_tensor<Format, typename S::value_type> to_format(const S& s) {
  return {pattern_of(s), s.values()};
}

template <sparse_format Format, expression E>
sparse_tensor<Format, value_type_t<E>> to_format(const E& dense) {
  const tensor<value_type_t<E>>& elements = dense;
  const tensor<std::int64_t> indices = vkx::nonzero(vkx::cast<bool>(elements).to(cpu()));
  coordinates listed{dense.shape(), indices.shape()[1]};
  indices.copy_to(listed.indices);
  const auto places = std::make_shared<const pattern>(std::move(listed), dense.device());
  return {places, at_pattern("to_coo", elements, places)};
}

// With these, `grad` takes and returns sparse tensors.

template <sparse S>
decltype(auto) stored_values(const S& s) {
  return s.values();
}

template <sparse S, expression Values>
auto shaped_like(const S& model, const Values& values) {
  return model.with_values(values);
}

/// `upstream` is dense, or sparse with any pattern.
template <any_tensor Result, any_tensor Upstream>
  requires sparse<Result> || sparse<Upstream>
auto upstream_for(const Result& result, const Upstream& upstream) {
  if constexpr (!sparse<Result>) {
    return to_dense(upstream);
  } else if constexpr (!sparse<Upstream>) {
    return at_pattern("vjp", upstream, pattern_of(result));
  } else {
    if (same_places(pattern_of(result), pattern_of(upstream))) return aligned(upstream.values(), nullptr);
    index_list entries = entries_in(pattern_of(upstream)->places, pattern_of(result)->places);
    return aligned(upstream.values(), &entries);
  }
}

}  // namespace detail

template <detail::sparse S>
auto eval(const S& s) {
  return detail::to_format<detail::format_of<S>>(s);
}

/// A tensor, unless the values are lazy or are being differentiated.
template <detail::sparse S, class = detail::instruction_set>
auto to_dense(const S& s) {
  using T = typename S::value_type;
  using E = detail::values_t<S>;
  if constexpr (detail::stays_lazy<E>) {
    return detail::result_chain<T, E>(detail::scattered(detail::forget(as_chain(s.values())), pattern_of(s)));
  } else {
    const tensor<T>& values = s.values();
    return tensor<T>(
        detail::share(detail::scattered(backend_of(s.device()), elements_of(values), *pattern_of(s))));
  }
}

/// Of a dense expression, this stores the elements that are not zero.
template <detail::any_tensor A>
auto to_coo(const A& a) {
  return detail::to_format<detail::sparse_format::coo>(a);
}

template <detail::any_tensor A>
auto to_csr(const A& a) {
  detail::require_matrix("to_csr", a.shape());
  return detail::to_format<detail::sparse_format::csr>(a);
}

template <detail::sparse S, class = detail::instruction_set>
auto sum(const S& s) {
  return sum(s.values());
}

}  // namespace vkx
