// The elements of an expression at a list of places, and the sum of the values that share a place.
#pragma once

#include <memory>
#include <utility>

#include "vkx/autodiff/backward_pass.hpp"
#include "vkx/expr/tensor.hpp"
#include "vkx/sparse/move_elements.hpp"
#include "vkx/sparse/sort_places.hpp"

namespace vkx::detail {

/// Gathers the operand's inputs rather than its values, so the operand is computed only where it is wanted.
template <class Operand>
struct gather_node : expression_members<gather_node<Operand>, typename Operand::value_type> {
  using formula = typename Operand::formula;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  Operand operand;
  std::shared_ptr<const coordinates> places;  ///< Null for all the elements of a vector, in order.
  shared_view vector;

  gather_node(Operand given, std::shared_ptr<const coordinates> wanted)
      : operand(std::move(given)), places(std::move(wanted)) {
    if (places) vector = share_domain({{places->count}, places->count, operand.device()});
  }

  const domain* space() const { return places ? vector.get() : operand.space(); }

  void bind(auto& next) const {
    if (!places) return operand.bind(next);
    bind_through(operand, next, [&](const view& input) {
      return gathered(next.context.executor, next.context.without_gathers(input), *places);
    });
  }
};

template <element T>
tensor<T> take_entries(const tensor<T>& values, index_list entries) {
  return tensor<T>(share(gathered(backend_of(values.device()), elements_of(values),
                                  along_vector(values.size(), std::move(entries)))));
}

/// Adds the values of each run of equal places into its first, in pairs. `order` gives each place's value.
template <element T>
void add_up_repeats(const coordinates& sorted, const index_list& order, const tensor<T>& values) {
  small_vector<offset_range> runs;
  for (std::int64_t entry = 1; entry < sorted.count; ++entry) {
    if (sorted.compare(entry - 1, sorted, entry) != 0) continue;
    if (runs.empty() || runs.back().last != entry - 1) runs.push_back({entry - 1, entry});
    runs.back().last = entry;
  }
  for (std::int64_t gap = 1; !runs.empty(); gap *= 2) {
    index_list firsts;
    index_list seconds;
    for (const offset_range run : runs) {
      for (std::int64_t entry = run.first; entry + gap <= run.last; entry += 2 * gap) {
        firsts.push_back(order.begin()[entry]);
        seconds.push_back(order.begin()[entry + gap]);
      }
    }
    const tensor<T> sums = take_entries(values, firsts) + take_entries(values, seconds);
    move_elements(backend_of(values.device()), elements_of(values), firsts, elements_of(sums),
                  first_indices(sums.size()));
    runs.erase_if([&](const offset_range& run) { return run.length() <= 2 * gap; });
  }
}

/// Sorts the places, and adds up the values of equal ones, on the values' device.
template <element T>
tensor<T> make_canonical(coordinates& places, tensor<T> values) {
  if (places.is_canonical()) return values;
  index_list order = sort_places(places);
  if (!places.is_canonical()) {
    values = values.clone();
    add_up_repeats(places, order, values);
    places.drop_repeats(order);
  }
  return take_entries(values, std::move(order));
}

/// Each gradient goes back to the element that was gathered, which broadcasting may have given out often.
template <class Operand, class Owner>
void pull_back(const gather_node<Operand>& node, backward_pass<Owner>& pass, const view& gradient) {
  using T = gradient_t<Operand>;
  if (!node.places) return pass.send(node.operand, leaf_of<T>(gradient));
  if (node.operand.size() == 0) return;
  const view flat = dense_view(*node.operand.space(), dtype_of<T>, nullptr);
  coordinates elements = along_vector(flat.size, node.places->offsets_in(flat));
  const tensor<T> sums = make_canonical(elements, tensor<T>(share(gradient)));
  pass.send(node.operand,
            leaf_of<T>(dense_view(flat, flat.type, scattered("grad", elements_of(sums), elements).memory)));
}

}  // namespace vkx::detail
