// Sorting, and what rests on it. NaN comes last, and equal values keep their order.
#pragma once

#include <cmath>
#include <cstdint>

#include "vkx/cpu/sort.hpp"
#include "vkx/expr/index_words.hpp"
#include "vkx/expr/indexing.hpp"
#include "vkx/expr/rearranging.hpp"
#include "vkx/expr/reductions.hpp"
#include "vkx/primitives/order.hpp"

namespace vkx {

struct descending_t {};
inline constexpr descending_t descending;

enum class side : std::uint8_t { left, right };

template <class Values, class Indices>
struct topk_result {
  Values values;
  Indices indices;
};

namespace detail {

struct order_key_op : basic_op<takes::ordered> {
  static constexpr auto name = "order";
  static constexpr dtype result_dtype(dtype operand) {
    return facts(operand).bytes == 8 ? dtype::uint64 : dtype::uint32;
  }
  VKX_INLINE static auto formula(const auto& x) { return math::order_key(x); }
};

/// The type in which `T` is compared.
template <class T>
struct ordered {
  static_assert(!complex_element<T>, "complex numbers have no order: take abs, real or imag first");
  using type = number_t<T>;
};

template <class T>
using ordered_t = typename ordered<T>::type;

/// As constants of type `T`. A 16-bit formula is rounded first, so that the order is that of its stored
/// values.
template <class T, class E>
auto comparable(const E& values) {
  if constexpr (short_float_element<T>) {
    return as_type<ordered_t<T>>(vkx::cast<T>(stopped(as_chain(values))));
  } else {
    return as_type<ordered_t<T>>(as_type<T>(stopped(as_chain(values))));
  }
}

template <class T, class E>
auto order_keys(const E& values) {
  return apply_op<order_key_op>(comparable<T>(values));
}

inline namespace VKX_ISA {

template <class T, bool GivesPlaces>
inline constexpr sort_code sort_code_for{row_sorter<T, GivesPlaces>::run,
                                         &kernel_of<op_formula<order_key_op, input_formula<T>>>, GivesPlaces};

}  // namespace VKX_ISA

template <bool GivesPlaces, class E>
graph_value sorted_along(const char* operation, const E& source, int axis, std::int64_t kept,
                         bool is_descending) {
  using T = value_type_t<E>;
  require_word_indices(operation, source.shape()[axis]);
  const int last = source.rank() - 1;
  const graph_value values = forget(comparable<T>(source));
  return with_axis_moved(sorted_rows(sort_code_for<ordered_t<T>, GivesPlaces>,
                                     with_axis_moved(values, axis, last), kept, is_descending),
                         last, axis);
}

template <class E>
auto sorted_places(const char* operation, const E& source, std::int64_t named_axis, bool is_descending) {
  const int axis = checked_axis(operation, named_axis, source.rank());
  return words_of(sorted_along<true>(operation, source, axis, source.shape()[axis], is_descending));
}

/// Only a gradient needs the places.
template <class E>
auto sorted_values(const char* operation, const E& source, std::int64_t named_axis, bool is_descending) {
  using T = value_type_t<E>;
  using U = ordered_t<T>;
  const int axis = checked_axis(operation, named_axis, source.rank());
  graph_value values = sorted_along<false>(operation, source, axis, source.shape()[axis], is_descending);
  if constexpr (chain_t<const E&>::inputs::moves) {
    const auto taken = take_along_axis(source, sorted_places(operation, source, axis, is_descending), axis);
    values = with_gradient({values, forget(taken)}, pass_gradient_on, &gradient_code_for<U>);
  }
  return as_type<T>(result_chain<U, E>(values));
}

/// NumPy's linear rule, as a weighted mean, which neither overflows nor makes NaN of equal infinities.
template <class E>
auto quantile_along(const char* operation, const E& source, double fraction, std::int64_t named_axis) {
  using T = floating_t<E>;
  const int axis = checked_axis(operation, named_axis, source.rank());
  const std::int64_t length = source.shape()[axis];
  if (!(fraction >= 0 && fraction <= 1)) fail<value_error>(operation, "q must be from 0 to 1");
  if (length == 0) fail<value_error>(operation, "shape ", source.shape(), " has no elements along that axis");
  const auto sorted = as_type<compute_t<T>>(sorted_values(operation, source, axis, false));
  const auto at = [&](double place) {
    const auto index = static_cast<std::int64_t>(place);
    return range_of(sorted, axis, {index, index + 1}).squeeze(axis);
  };
  const auto last = static_cast<double>(length - 1);
  const double place = fraction * last;
  const double weight = place - std::floor(place);
  const auto below = at(std::floor(place));
  const auto above = at(std::ceil(place));
  const auto mean = where(below == above, below, below * (1 - weight) + above * weight);
  return as_type<T>(where(isnan(at(last)), at(last), mean));
}

}  // namespace detail

template <expression E, class = detail::instruction_set>
auto sort(const E& source, std::int64_t axis = -1) {
  return detail::sorted_values("sort", source, axis, false);
}

template <expression E, class = detail::instruction_set>
auto sort(const E& source, std::int64_t axis, descending_t /*tag*/) {
  return detail::sorted_values("sort", source, axis, true);
}

template <expression E, class = detail::instruction_set>
auto sort(const E& source, descending_t tag) {
  return vkx::sort(source, -1, tag);
}

template <expression E, class = detail::instruction_set>
auto argsort(const E& source, std::int64_t axis = -1) {
  return detail::as_indices(detail::sorted_places("argsort", source, axis, false));
}

template <expression E, class = detail::instruction_set>
auto argsort(const E& source, std::int64_t axis, descending_t /*tag*/) {
  return detail::as_indices(detail::sorted_places("argsort", source, axis, true));
}

template <expression E, class = detail::instruction_set>
auto argsort(const E& source, descending_t tag) {
  return vkx::argsort(source, -1, tag);
}

/// The first `k` of the descending sort.
template <expression E, class = detail::instruction_set>
auto topk(const E& source, std::int64_t k, std::int64_t axis = -1) {
  const int own = detail::checked_axis("topk", axis, source.rank());
  if (k < 0 || k > source.shape()[own])
    detail::fail<value_error>("topk", "k is ", k, ", but axis ", own, " of shape ", source.shape(), " has ",
                              source.shape()[own]);
  const auto places = detail::words_of(detail::sorted_along<true>("topk", source, own, k, true));
  auto values = take_along_axis(source, places, own);
  auto indices = detail::as_indices(places);
  return topk_result<decltype(values), decltype(indices)>{values, indices};
}

/// NaN if any element is.
template <expression E, class = detail::instruction_set>
auto quantile(const E& source, double q, std::int64_t axis) {
  return detail::quantile_along("quantile", source, q, axis);
}

template <expression E, class = detail::instruction_set>
auto quantile(const E& source, double q) {
  return vkx::quantile(as_chain(source).reshape({source.size()}), q, 0);
}

template <expression E, class = detail::instruction_set>
auto median(const E& source, std::int64_t axis) {
  return detail::quantile_along("median", source, 0.5, axis);
}

template <expression E, class = detail::instruction_set>
auto median(const E& source) {
  return vkx::median(as_chain(source).reshape({source.size()}), 0);
}

namespace detail {

template <class Sorted, class Values>
auto places_in(const Sorted& sorted, const Values& values, side which) {
  using T = typename signature_of<add_op, Sorted, Values>::result;
  return words_of(
      counts_before(forget(order_keys<T>(sorted)), forget(order_keys<T>(values)), which == side::right));
}

}  // namespace detail

/// Where each value would go in an ascending vector: before its equals, or with `side::right` after them.
template <expression Sorted, expression Values, class = detail::instruction_set>
auto searchsorted(const Sorted& sorted, const Values& values, side which = side::left) {
  if (sorted.rank() != 1)
    detail::fail<shape_error>("searchsorted", "shape ", sorted.shape(), " is not that of a vector");
  detail::require_same_device("searchsorted", sorted.device(), values.device());
  detail::require_word_indices("searchsorted", sorted.size());
  return detail::as_indices(detail::places_in(sorted, values, which));
}

/// Whether each element equals one of `wanted`.
template <expression E, expression Wanted, class = detail::instruction_set>
auto isin(const E& source, const Wanted& wanted) {
  detail::require_same_device("isin", source.device(), wanted.device());
  const auto sorted = vkx::sort(as_chain(wanted).reshape({wanted.size()}));
  return detail::places_in(sorted, source, side::left) != detail::places_in(sorted, source, side::right) &&
         !isnan(source);
}

}  // namespace vkx
