// Evaluating, converting, summing and differentiating sparse expressions.
#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <tuple>
#include <utility>

#include "vkx/autodiff/grad.hpp"
#include "vkx/expr/nonzero.hpp"
#include "vkx/sparse/algebra.hpp"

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

/// What a gradient is taken of: the stored values of a sparse operand, or all of a dense one.
template <any_tensor A>
auto stored_values(const A& a) {
  if constexpr (sparse<A>) {
    return a.values();
  } else {
    return a;
  }
}

/// The reverse of that.
template <any_tensor A, expression E>
auto shaped_like(const A& model, const E& values) {
  if constexpr (sparse<A>) {
    return model.with_values(values);
  } else {
    return values;
  }
}

/// `function` as a function from stored values to stored values.
template <class Function, class... A>
auto over_stored_values(Function& function, const A&... arguments) {
  return [&](auto... values) { return stored_values(function(shaped_like(arguments, values)...)); };
}

template <std::size_t Skipped = 0, class Results, class... A>
auto gradients_like(const Results& results, const A&... arguments) {
  return [&]<std::size_t... I>(std::index_sequence<I...>) {
    return std::make_tuple(shaped_like(arguments, std::get<Skipped + I>(results))...);
  }(std::index_sequence_for<A...>{});
}

template <class... A>
concept some_sparse = (any_tensor<A> && ...) && (sparse<A> || ...);

}  // namespace detail

template <detail::sparse S>
auto eval(const S& s) {
  return detail::to_format<detail::format_of<S>>(s);
}

template <detail::sparse S>
tensor<typename S::value_type> to_dense(const S& s) {
  const tensor<typename S::value_type> values = s.values();
  return tensor<typename S::value_type>(
      detail::share(detail::scattered("to_dense", elements_of(values), pattern_of(s)->places)));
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

template <detail::sparse S>
auto sum(const S& s) {
  return sum(s.values());
}

/// The gradient of a sparse argument has that argument's pattern.
template <class Function, class... A, class = detail::instruction_set>
  requires detail::some_sparse<A...>
auto grad(Function function, const A&... arguments) {
  return detail::gradients_like(
      grad(detail::over_stored_values(function, arguments...), detail::stored_values(arguments)...),
      arguments...);
}

template <class Function, class... A, class = detail::instruction_set>
  requires detail::some_sparse<A...>
auto value_and_grad(Function function, const A&... arguments) {
  const auto results =
      value_and_grad(detail::over_stored_values(function, arguments...), detail::stored_values(arguments)...);
  return std::tuple_cat(std::make_tuple(detail::shaped_like(function(arguments...), std::get<0>(results))),
                        detail::gradients_like<1>(results, arguments...));
}

/// `upstream` is dense, or sparse with any pattern.
template <class Function, class Upstream, class... A, class = detail::instruction_set>
  requires detail::some_sparse<Upstream, A...>
auto vjp(Function function, const Upstream& upstream, const A&... arguments) {
  const auto result = function(arguments...);  // lazy: it is needed for its pattern
  detail::require_upstream_shape(upstream.shape(), result.shape());
  const auto matching_upstream = [&] {
    if constexpr (detail::sparse<decltype(result)> && detail::sparse<Upstream>) {
      if (detail::same_places(pattern_of(result), pattern_of(upstream)))
        return detail::aligned(upstream.values(), nullptr);
      detail::index_list entries =
          detail::entries_in(pattern_of(upstream)->places, pattern_of(result)->places);
      return detail::aligned(upstream.values(), &entries);
    } else if constexpr (detail::sparse<decltype(result)>) {
      return detail::at_pattern("vjp", upstream, pattern_of(result));
    } else if constexpr (detail::sparse<Upstream>) {
      return to_dense(upstream);
    } else {
      return upstream;
    }
  };
  return detail::gradients_like(vjp(detail::over_stored_values(function, arguments...), matching_upstream(),
                                    detail::stored_values(arguments)...),
                                arguments...);
}

}  // namespace vkx
