// The elements of a value at a list of places, and the sum of the values that share a place.
#pragma once

#include <utility>

#include "vkx/expr/indexing.hpp"
#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

/// `indices` is [rank, count], and `input` broadcasts to the shape that they index. An empty one gives zeros.
graph_value at_places(const graph_value& input, const graph_value& indices, gradient_rule rule);

/// A list of entries, as the indices of places in a vector.
graph_value uploaded_entries(const index_list& entries, const device& on);

/// Gathers the chain's inputs rather than its values, so it is computed only where it is wanted.
template <class Chain>
auto chain_at_places(const Chain& source, const graph_value& indices) {
  const std::int64_t count = indices ? indices->extents[1] : source.size();
  return selection_of_inputs<origin::graph>(
      source, {{count}, count, source.device()}, [&](const graph_value& input) {
        return indices ? at_places(input, indices, rule_if_needed<Chain, gather_gradient>) : input;
      });
}

/// Sorts the places, and keeps each once. The result says where the value of each place is, or if some
/// repeat, where each value belongs.
struct canonical_order {
  index_list entries;
  bool adds_up;
};

canonical_order put_in_order(coordinates& places);

view in_order(const view& values, const index_list& entries);

/// Sorts the places, and adds up the values of equal ones, on the values' device.
template <element T, class = instruction_set>
tensor<T> make_canonical(coordinates& places, const tensor<T>& values) {
  if (places.is_canonical()) return values;
  const canonical_order order = put_in_order(places);
  if (!order.adds_up) return tensor<T>(share(in_order(elements_of(values), order.entries)));
  using wide = number_t<T>;
  const graph_value targets = share(upload(order.entries.data(), space_of(values), dtype::int64));
  return as_type<T>(rule_operand<wide, origin::graph>(
      folded_by_index(forget(as_type<wide>(values)), targets, {{places.count}, places.count, values.device()},
                      0, reducer_for<add_op, wide>, folding::signed_sum)));
}

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/sparse/gather.ipp")
