// Applies a view to a value that is being differentiated. The gradient of a view has the size of the view's
// input, which for an outer product may be far more than memory holds. So the view moves below the kernels
// and broadcasts that are larger than what they are made from, and the gradient stays as small as what was
// selected.
#pragma once

#include <utility>

#include "vkx/graph/elementwise.hpp"

namespace vkx::detail {

/// `Change` applies the view to any value that broadcasts to the view's input.
template <class Change>
class selection {
 public:
  explicit selection(const Change& change) : change_(change) {}

  graph_value from(const graph_value& whole) {
    for (std::size_t i = 0; i < done_.size(); i += 2) {
      if (done_[i].get() == whole.get()) return done_[i + 1];
    }
    graph_value selected = is_expansion(whole) && --budget_ >= 0 ? from_inputs(whole) : change_(whole);
    done_.push_back(whole);
    return done_.push_back(std::move(selected));
  }

 private:
  static bool is_expansion(const graph_value& given) {
    if (given->gradients == nullptr) return false;
    const node& source = *given->source;
    if (source.kind.role == node_role::alias) return source.inputs[0]->extents != given->extents;
    return source.kind.role == node_role::elementwise && source.footprint < given->size;
  }

  graph_value from_inputs(const graph_value& whole) {
    const node& source = *whole->source;
    if (source.kind.role == node_role::alias) return from(source.inputs[0]);
    value_list inputs;
    shape extents;
    for (const graph_value& input : source.inputs)
      extents = broadcast_shapes("view", extents, inputs.push_back(from(input))->extents);
    const kernel_arguments old = arguments_of(source);
    return elementwise_value(*primitive_of<elementwise>(source).code,
                             checked_domain("view", extents, whole->device),
                             {inputs, old.scalars, old.functions}, source.rule, whole->gradients);
  }

  const Change& change_;
  value_list done_;   // each value is followed by its selection
  int budget_ = 256;  // of nodes to copy, which keeps a loop of views linear
};

}  // namespace vkx::detail
