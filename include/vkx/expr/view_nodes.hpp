// Lazy views of an expression. They cost nothing at run time: each is passed down to the inputs.
#pragma once

#include <memory>
#include <optional>
#include <utility>

#include "vkx/expr/expression.hpp"

namespace vkx::detail {

/// Views of an input that may have detours.
VKX_OUTLINE view mapped_input(const view& input, const axis_map& map) {
  return along_with_detours(input, [&](const view& each) { return mapped_view(each, map); });
}

VKX_OUTLINE view broadcast_input(const view& input, const domain& space) {
  return along_with_detours(input, [&](const view& each) { return broadcast_view(each, space); });
}

VKX_OUTLINE view reshaped_input(evaluation& context, const view& input, const shape& extents) {
  if (!input.detours) return reshaped(context.executor, input, extents);
  bool keeps_detours = true;
  view result = along_with_detours(input, [&](const view& each) {
    const std::optional<view> shared = reshape_view(each, extents);
    keeps_detours = keeps_detours && shared;
    return shared.value_or(each);
  });
  return keeps_detours ? result : reshaped(context.executor, context.without_detours(input), extents);
}

/// Binds `operand`, then replaces each of its inputs by `change(input broadcast to the operand's shape)`.
template <class Node, purpose Purpose, class Change>
void bind_through(const Node& operand, binder<Purpose>& next, const Change& change) {
  const view** input = next.inputs;
  operand.bind(next);
  next.context.settle();  // a change may copy an input
  for (; input != next.inputs; ++input)
    *input = next.context.keep(change(broadcast_input(**input, *operand.space())));
}

template <class Operand>
class view_node : public expression_members<view_node<Operand>, typename Operand::value_type> {
 public:
  using formula = typename Operand::formula;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  view_node(const Operand& viewed, const axis_map& how)
      : operand(viewed),
        layout_(std::make_shared<const layout>(
            layout{checked_domain("view", how.extents, viewed.device()), how})) {}

  Operand operand;

  const axis_map& map() const { return layout_->map; }
  const domain* space() const { return &layout_->space; }
  void bind(auto& next) const {
    bind_through(operand, next, [&](const view& input) { return mapped_input(input, map()); });
  }

 private:
  struct layout {
    domain space;
    axis_map map;
  };
  std::shared_ptr<const layout> layout_;
};

/// Copies those inputs whose strides cannot express the new shape, and stays fused.
template <class Operand>
class reshape_node : public expression_members<reshape_node<Operand>, typename Operand::value_type> {
 public:
  using formula = typename Operand::formula;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  reshape_node(const Operand& viewed, const domain& space)
      : operand(viewed), space_(std::make_shared<domain>(space)) {}

  Operand operand;

  const domain* space() const { return space_.get(); }
  void bind(auto& next) const {
    bind_through(operand, next,
                 [&](const view& input) { return reshaped_input(next.context, input, space_->extents); });
  }

 private:
  std::shared_ptr<const domain> space_;
};

}  // namespace vkx::detail
