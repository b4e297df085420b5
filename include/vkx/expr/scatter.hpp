// Adding or putting values at indices, and counting with that.
#pragma once

#include <cmath>
#include <cstdint>

#include "vkx/expr/index_words.hpp"
#include "vkx/expr/indexing.hpp"
#include "vkx/expr/lazy.hpp"
#include "vkx/expr/reductions.hpp"
#include "vkx/expr/sequences.hpp"

namespace vkx {
namespace detail {

/// An expression or a scalar, as elements of `T` in that shape.
template <class T, assignable E>
auto spread_over(const char* operation, const E& given, const domain& space) {
  if constexpr (scalar<E>) {
    return as_chain(full<T>({}, given, space.device).broadcast_to(space.extents));
  } else {
    require_same_device(operation, space.device, given.device());
    if (!broadcasts_to(given.shape(), space.extents))
      fail<shape_error>(operation, "the updates' shape ", given.shape(), " does not broadcast to ",
                        space.extents);
    return source_chain<T>(given).broadcast_to(space.extents);
  }
}

template <expression Indices>
auto count_each(const char* operation, const Indices& indices, std::int64_t length) {
  require_word_indices(operation, indices.size());
  const domain bins = checked_domain(operation, {length}, indices.device());
  const auto ones = spread_over<std::uint32_t>(operation, 1, gather_domain(bins, space_of(indices), 0));
  return words_of(
      folded_by_index(forget(ones), index_operand(indices), bins, 0, reducer_for<add_op, std::uint32_t>));
}

}  // namespace detail

/// `source`, with slice `k` of `updates` added at `indices[k]`: the adjoint of `take`.
template <expression E, expression Indices, detail::assignable Updates, class = detail::instruction_set>
auto index_add(const E& source, const Indices& indices, const Updates& updates, std::int64_t axis) {
  using namespace detail;
  using T = value_type_t<E>;
  using U = number_t<T>;
  const int own = checked_axis("index_add", axis, source.rank());
  const auto slices = as_type<U>(
      spread_over<T>("index_add", updates, gather_domain(space_of(source), space_of(indices), own)));
  return as_type<T>(source + result_chain<U, decltype(slices)>(
                                 folded_by_index(forget(slices), index_operand(indices), space_of(source),
                                                 own, reducer_for<add_op, U>, folding::signed_sum)));
}

/// A new value, with `updates` at the places from which `take_along_axis` would take. Of repeats, the last
/// wins.
template <expression E, expression Indices, detail::assignable Updates, class = detail::instruction_set>
auto put_along_axis(const E& source, const Indices& indices, const Updates& updates, std::int64_t axis = -1) {
  using namespace detail;
  constexpr auto name = "put_along_axis";
  const domain& whole = space_of(source);
  const graph_value offsets = gathered_along(name, offsets_in(whole), index_operand(indices),
                                             checked_axis(name, axis, source.rank()), nullptr);
  require_word_indices(name, offsets->size);
  // Each place learns the number of its last update, from 1 on, and fetches that.
  const auto winners = words_of(reshaped(
      folded_by_index(forget(counting(*offsets) + 1), offsets, {{whole.size}, whole.size, whole.device}, 0,
                      reducer_for<maximum_op, std::uint32_t>, folding::largest),
      whole.extents));
  const auto given = spread_over<value_type_t<E>>(name, updates, *offsets);
  const graph_value listed =
      offsets->size > 0 ? forget(given) : value_of(zeros<value_type_t<E>>({1}, whole.device));
  return where(winners == 0, source,
               take(result_chain<value_type_t<E>, decltype(given)>(listed), maximum(winners, 1) - 1));
}

/// How often each index below `length` occurs.
template <expression Indices, class = detail::instruction_set>
auto bincount(const Indices& indices, std::int64_t length) {
  return detail::as_indices(detail::count_each("bincount", indices, length));
}

/// Counts in equal bins. The last includes `high`; NaN and what lies outside are left out.
template <expression E, class = detail::instruction_set>
auto histogram(const E& source, std::int64_t bins, double low, double high) {
  using namespace detail;
  using F = compute_t<floating_t<E>>;
  if (bins < 1 || bins > 1 << 24)
    fail<value_error>("histogram", "there must be from 1 to 2^24 bins, not ", bins);
  if (!(static_cast<F>(low) < static_cast<F>(high)) || !std::isfinite(static_cast<F>(low)) ||
      !std::isfinite(static_cast<F>(high)))
    fail<value_error>("histogram", "the range must be finite, with low below high");
  const auto x = as_type<F>(stop_gradient(source));
  const auto edges = linspace<F>(low, high, bins + 1, source.device());
  // Rounding may put a value near an edge one bin off, which the edges themselves put right.
  const auto guess = leaf<input<std::int32_t, origin::graph>>(in_storage(
      forget(clip(cast<std::int32_t>((x * 0.5 - low * 0.5) / (high * 0.5 - low * 0.5) * static_cast<F>(bins)),
                  0, bins - 1))));
  const auto bin =
      minimum(guess - (x < take(edges, guess)) + (x >= take(edges.slice(range{1}), guess)), bins - 1);
  return as_indices(
      count_each("histogram", where(x >= low && x <= high, bin, bins), bins + 1).slice(range{0, bins}));
}

}  // namespace vkx
