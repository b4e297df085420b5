// Functions that make tensors.
#pragma once

#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <type_traits>

#include "vkx/expr/tensor.hpp"

namespace vkx {
namespace detail {

/// In libc++, even a constant `std::vector<bool>` gives proxies.
template <class Range>
concept range_of_bools = std::same_as<typename Range::value_type, bool>;

template <class Range>
using range_item_t =
    std::conditional_t<range_of_bools<Range>, bool,
                       std::remove_cvref_t<decltype(*std::begin(std::declval<const Range&>()))>>;

template <class Range>
concept host_range = scalar<range_item_t<Range>> && requires(const Range& values) { std::size(values); };

/// Named by its members, so that no program pays for <mdspan>. Its accessor must be a plain pointer's.
template <class Span>
concept strided_span = Span::is_always_strided() && element<typename Span::value_type> &&
                       std::same_as<typename Span::data_handle_type, typename Span::element_type*> &&
                       std::same_as<typename Span::reference, typename Span::element_type&>;

struct deduced {};

/// `T` if the caller named it, and otherwise the element type that matches `S`.
template <class T, class S>
using chosen_or_t = std::conditional_t<std::same_as<T, deduced>, type_of<scalar_dtype<S>>, T>;

/// A tensor whose elements, in row-major order, come from successive calls of `next` on the host.
template <element T, class Next>
tensor<T> generate(const char* operation, const shape& extents, const device& target, Next next) {
  const view on_host = allocate_view(checked_domain(operation, extents, cpu()), dtype_of<T>);
  auto* const values = reinterpret_cast<T*>(on_host.host_address());
  for (std::int64_t i = 0; i < on_host.size; ++i) values[i] = next(i);
  return tensor<T>(share(moved_to(on_host, target)));
}

}  // namespace detail

/// Copies `values`, which are in row-major order.
template <class T = detail::deduced, detail::host_range Range>
auto from_host(const Range& values, const shape& extents, const device& target = default_device()) {
  using item = detail::range_item_t<Range>;
  using stored = detail::chosen_or_t<T, item>;
  const detail::domain space = detail::checked_domain("from_host", extents, target);
  if (std::cmp_not_equal(std::size(values), space.size)) {
    detail::fail<shape_error>("from_host", std::size(values), " values do not fill shape ", extents);
  }
  if constexpr (std::same_as<item, stored> && requires { std::data(values); }) {
    return tensor<stored>(detail::share(detail::upload(std::data(values), space, detail::dtype_of<stored>)));
  } else {
    return detail::generate<stored>("from_host", extents, target,
                                    [at = std::begin(values)](std::int64_t) mutable {
                                      return detail::element_from<stored, item>("from_host", *at++);
                                    });
  }
}

template <class T = detail::deduced, detail::host_range Range, std::same_as<device> Device>
auto from_host(const Range& values, const Device& target) {
  return from_host<T>(values, shape{std::size(values)}, target);
}

template <class T = detail::deduced, detail::host_range Range>
auto from_host(const Range& values) {
  return from_host<T>(values, default_device());
}

template <detail::scalar T>
auto from_host(std::initializer_list<T> values, const shape& extents,
               const device& target = default_device()) {
  return from_host<detail::deduced, std::initializer_list<T>>(values, extents, target);
}

template <detail::scalar T>
auto from_host(std::initializer_list<T> values, const device& target = default_device()) {
  return from_host(values, shape{values.size()}, target);
}

/// A CPU tensor over the caller's memory, which must outlive it. Strides count elements.
template <class T>
  requires element<std::remove_const_t<T>>
tensor<std::remove_const_t<T>> borrow(T* first, const shape& extents, const shape& strides) {
  using stored = std::remove_const_t<T>;
  return tensor<stored>(detail::share(detail::borrowed_view("borrow", first, std::is_const_v<T>, extents,
                                                            strides, detail::dtype_of<stored>)));
}

template <class T>
  requires element<std::remove_const_t<T>>
tensor<std::remove_const_t<T>> borrow(T* first, const shape& extents) {
  detail::checked_size("borrow", extents);
  return borrow(first, extents, detail::row_major_strides(extents));
}

/// The same for a `std::mdspan`, or a type like it, whose layout has strides.
template <detail::strided_span Span>
auto borrow(const Span& span) {
  shape extents;
  shape strides;
  if constexpr (Span::rank() > 0) {
    for (typename Span::rank_type axis = 0; axis < Span::rank(); ++axis) {
      extents.push_back(detail::any_integer(span.extent(axis)).value);
      strides.push_back(detail::any_integer(span.stride(axis)).value);
    }
  }
  return borrow(span.data_handle(), extents, strides);
}

/// Uninitialised elements.
template <element T>
tensor<T> empty(const shape& extents, const device& target = default_device()) {
  return tensor<T>(detail::share(
      detail::allocate_view(detail::checked_domain("empty", extents, target), detail::dtype_of<T>)));
}

template <element T, detail::scalar S = T>
tensor<T> full(const shape& extents, const S& value, const device& target = default_device()) {
  const T repeated = detail::element_from<T>("full", value);
  const detail::view result =
      detail::allocate_view(detail::checked_domain("full", extents, target), detail::dtype_of<T>);
  detail::fill(backend_of(target), result, &repeated);
  return tensor<T>(detail::share(result));
}

template <element T>
tensor<T> zeros(const shape& extents, const device& target = default_device()) {
  return full<T>(extents, 0, target);
}

template <element T>
tensor<T> ones(const shape& extents, const device& target = default_device()) {
  return full<T>(extents, 1, target);
}

template <element T>
tensor<T> eye(std::int64_t n, const device& target = default_device()) {
  tensor<T> identity = zeros<T>({n, n}, target);
  identity.diagonal().assign(ones<T>({}, target));
  return identity;
}

template <expression E>
tensor<value_type_t<E>> empty_like(const E& model) {
  return empty<value_type_t<E>>(model.shape(), model.device());
}

template <expression E>
tensor<value_type_t<E>> zeros_like(const E& model) {
  return zeros<value_type_t<E>>(model.shape(), model.device());
}

template <expression E>
tensor<value_type_t<E>> ones_like(const E& model) {
  return ones<value_type_t<E>>(model.shape(), model.device());
}

template <expression E>
tensor<value_type_t<E>> full_like(const E& model, const detail::scalar auto& value) {
  return full<value_type_t<E>>(model.shape(), value, model.device());
}

}  // namespace vkx
