// The elements of an expression at a list of places, and the sum of the values that share a place.
#pragma once

#include <memory>
#include <utility>

#include "vkx/autodiff/backward_pass.hpp"
#include "vkx/expr/tensor.hpp"
#include "vkx/sparse/move_elements.hpp"

namespace vkx::detail {

/// Gathers the operand's inputs rather than its values, so the operand is computed only where it is wanted.
template <class Operand>
struct gather_node : expression_members<gather_node<Operand>, typename Operand::value_type> {
  using formula = typename Operand::formula;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  Operand operand;
  std::shared_ptr<const coordinates> places;  ///< Null for all the elements of a vector, in order.
  std::shared_ptr<const domain> vector;

  gather_node(Operand given, std::shared_ptr<const coordinates> wanted)
      : operand(std::move(given)), places(std::move(wanted)) {
    if (places) vector = std::make_shared<domain>(domain{{places->count}, places->count, operand.device()});
  }

  const domain* space() const { return places ? vector.get() : operand.space(); }

  void bind(auto& next) const {
    if (!places) return operand.bind(next);
    bind_through(operand, next,
                 [&](const view& input) { return gathered(next.context.executor, input, *places); });
  }
};

template <element T>
tensor<T> take_entries(const tensor<T>& values, index_list entries) {
  return tensor<T>(share(gathered(backend_of(values.device()), elements_of(values),
                                  along_vector(values.size(), std::move(entries)))));
}

/// Sorts the places, and adds up the values of equal ones in pairs, on the values' device.
template <element T>
tensor<T> make_canonical(coordinates& places, tensor<T> values) {
  if (places.is_canonical()) return values;
  const index_list order = sorted_entries(places);
  places = places.picked(order);
  values = take_entries(values, order);
  while (!places.is_canonical()) {
    index_list kept;
    index_list paired;  // among those kept
    index_list partners;
    for (std::int64_t entry = 0; entry < places.count; ++entry) {
      kept.push_back(entry);
      if (entry + 1 == places.count || places.compare(entry, places, entry + 1) != 0) continue;
      paired.push_back(std::ssize(kept) - 1);
      partners.push_back(++entry);
    }
    const tensor<T> fewer = take_entries(values, kept);
    const tensor<T> sums = take_entries(fewer, paired) + take_entries(values, partners);
    move_elements(backend_of(values.device()), elements_of(fewer), paired, elements_of(sums),
                  first_indices(sums.size()));
    places = places.picked(kept);
    values = fewer;
  }
  return values;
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
