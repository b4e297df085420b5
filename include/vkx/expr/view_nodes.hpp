// Lazy views of an expression. They cost nothing at run time: each is passed down to the inputs.
#pragma once

#include <memory>
#include <utility>

#include "vkx/expr/expression.hpp"

namespace vkx::detail {

/// Views of an input that may have gathers.
view mapped_input(const view& input, const axis_map& map);

view broadcast_input(const view& input, const domain& space);

view reshaped_input(evaluation& context, const view& input, const shape& extents);

/// Binds `operand`, then replaces each of its inputs by `change(input broadcast to the operand's shape)`.
template <class Node, purpose Purpose, class Change>
void bind_through(const Node& operand, binder<Purpose>& next, const Change& change) {
  const view** input = next.inputs;
  operand.bind(next);
  next.context.settle();  // a change may copy an input
  for (; input != next.inputs; ++input)
    *input = next.context.keep(change(broadcast_input(**input, *operand.space())));
}

struct view_layout {
  domain space;
  axis_map map;
};

std::shared_ptr<const view_layout> lay_out_view(const axis_map& map, const device& on);

template <class Operand>
class view_node : public expression_members<view_node<Operand>, typename Operand::value_type> {
 public:
  using formula = typename Operand::formula;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  view_node(const Operand& viewed, const axis_map& how)
      : operand(viewed), layout_(lay_out_view(how, viewed.space()->device)) {}

  Operand operand;

  const axis_map& map() const { return layout_->map; }
  const domain* space() const { return &layout_->space; }
  void bind(auto& next) const {
    bind_through(operand, next, [&](const view& input) { return mapped_input(input, map()); });
  }

 private:
  std::shared_ptr<const view_layout> layout_;
};

/// Copies those inputs whose strides cannot express the new shape, and stays fused.
template <class Operand>
class reshape_node : public expression_members<reshape_node<Operand>, typename Operand::value_type> {
 public:
  using formula = typename Operand::formula;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  reshape_node(const Operand& viewed, const domain& space) : operand(viewed), space_(share_domain(space)) {}

  Operand operand;

  const domain* space() const { return space_.get(); }
  void bind(auto& next) const {
    bind_through(operand, next,
                 [&](const view& input) { return reshaped_input(next.context, input, space_->extents); });
  }

 private:
  shared_view space_;
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/expr/view_nodes.ipp")
