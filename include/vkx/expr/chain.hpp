// A chain: elementwise ops over some inputs, as a formula and its arguments. It compiles to one inlined loop.
// To forget a chain is to make it a node of the graph, after which its formula is no part of any type.
#pragma once

#include <cstring>
#include <utility>

#include "vkx/chain/arguments.hpp"
#include "vkx/chain/inputs.hpp"
#include "vkx/chain/op_by_op.hpp"
#include "vkx/chain/sweep.hpp"
#include "vkx/expr/expression.hpp"

namespace vkx::detail {

template <class Formula>
using pack_for = argument_pack<Formula::uses.inputs, Formula::uses.scalars, Formula::uses.functions>;

// An implicit conversion could say this, but would make overloads ambiguous. So the name says it, in the
// compiler's own message for `float f = sum(x)`.
namespace use_item_for_a_number {

template <class Formula, class Inputs>
struct chain : expression_members<chain<Formula, Inputs>, typename Formula::value_type> {
  using formula = Formula;
  using inputs = Inputs;

  pack_for<Formula> arguments;

  explicit chain(pack_for<Formula> given) : arguments(std::move(given)) {}

  /// Of the parts' arguments, in order.
  template <class... Parts>
  explicit chain(const char* operation, Parts&&... parts) {
    join_packs(arguments, operation, std::forward<Parts>(parts)...);
  }

  template <operand Other>
    requires(!std::same_as<Other, chain>)
  void operator=(const Other& /*other*/) {
    static_assert(
        never<Other>,
        "each expression has a type of its own: to reassign a variable, declare it as vkx::lazy<T>");
  }
};

}  // namespace use_item_for_a_number

using use_item_for_a_number::chain;

template <class Formula, class Inputs>
const domain& space_of(const chain<Formula, Inputs>& source) {
  return *source.arguments.space.get();
}

template <class Chain>
  requires requires { typename std::remove_cvref_t<Chain>::formula; }
Chain&& as_chain(Chain&& source) {
  return std::forward<Chain>(source);
}

/// A scalar as an operand. It has no shape, and so is no expression.
template <class T>
struct scalar_chain {
  using value_type = T;
  using formula = scalar_formula<T>;
  using inputs = input_list<>;

  argument_pack<0, 1, 0> arguments;

  explicit scalar_chain(const compute_t<T>& number) : arguments{{}, {scalar_argument_of(number)}, {}, {}} {}

  compute_t<T> number() const {
    compute_t<T> held;
    std::memcpy(static_cast<void*>(&held), arguments.scalars[0].words.data(), sizeof held);
    return held;
  }
};

template <class Input, class Formula = input_formula<typename Input::value_type>>
chain<Formula, input_list<Input>> leaf(graph_value elements) {
  const joint_domain space(elements.get());
  return chain<Formula, input_list<Input>>({{std::move(elements)}, {}, {}, space});
}

/// The result of a primitive as an expression. Its type knows what those of the `Operands` know about
/// gradients.
template <class T, class... Operands>
auto result_chain(graph_value result) {
  return leaf<typename joined_inputs<typename chain_t<const Operands&>::inputs...>::template result<T>>(
      std::move(result));
}

/// A rule's view of a value. Unless the rule's results are to be differentiated in turn, it is a constant.
template <class T, origin From>
auto rule_operand(const graph_value& elements) {
  return leaf<input<T, From>>(From == origin::lazy ? elements : stopped(elements));
}

inline namespace VKX_ISA {

/// An operand without storage, each of whose elements is its own offset.
struct position_chain : expression_base {
  using value_type = position;
  using formula = input_formula<position>;
  using inputs = input_list<input<position, origin::tensor>>;

  argument_pack<1, 0, 0> arguments;

  explicit position_chain(const domain& space)
      : arguments{{share(dense_view(space, dtype::position, nullptr))}, {}, {}, {}} {
    arguments.space = joint_domain(arguments.inputs[0].get());
  }
};

}  // namespace VKX_ISA

template <class Chain>
concept bare_chain = bare_input<typename Chain::formula>;

template <class Formula, class Inputs>
graph_value forget(const chain<Formula, Inputs>& source) {
  using T = compute_t<typename Formula::value_type>;
  if constexpr (bare_input<Formula>) {
    return broadcast(source.arguments.inputs[0], space_of(source));
  } else if constexpr (Inputs::from == origin::lazy) {
    return elementwise_value(kernel_of<Formula>, space_of(source), source.arguments, op_by_op_rule<Formula>,
                             &gradient_code_for<T>);
  } else if constexpr (Inputs::moves) {
    return elementwise_value(kernel_of<Formula>, space_of(source), source.arguments,
                             sweep_rule<Formula, sweep_inputs_for<Inputs>>, &gradient_code_for<T>);
  } else {
    return elementwise_value(kernel_of<Formula>, space_of(source), source.arguments);
  }
}

/// The same values, as a constant.
template <class Formula, class Inputs>
auto stopped(const chain<Formula, Inputs>& source) {
  if constexpr (Inputs::moves) {
    return chain<Formula, typename Inputs::stopped>(with_each_input(
        source.arguments, space_of(source), [](const graph_value& input) { return stopped(input); }));
  } else {
    return source;
  }
}

/// The chain of an expression, with elements of type `T`. A 16-bit float is not rounded by this.
template <class T, class E>
auto as_type(const E& source) {
  using own = chain_t<const E&>;
  if constexpr (std::same_as<typename own::value_type, T>) {
    return own(as_chain(source));
  } else {
    chain<op_formula<promote_op<T>, typename own::formula>, typename own::inputs> converted(
        as_chain(source).arguments);
    if constexpr (kind_of<T> >= kind::floating) {
      return converted;
    } else {
      return stopped(converted);
    }
  }
}

/// Whether a chain ends itself, and becomes a node. With `auto`, `h = h + f(h)` would otherwise double its
/// type at each step; that shows as two sizeable operands, or as the same reductions over and over.
template <class... Operands>
inline constexpr bool ends_chain = [] {
  constexpr slots all = (Operands::uses + ...);
  constexpr int sizeable = ((Operands::uses.ops >= 8 ? 1 : 0) + ...);
  return all.ops >= 96 || (all.ops >= 32 && sizeable > 1) || all.folded_count() > 4;
}();

/// The chain of `Formula`, which applies one op or lambda to the operands.
template <class Formula, class... Operands, class... Parts>
auto apply_formula(const char* operation, Parts&&... parts) {
  using T = typename Formula::value_type;
  using inputs = joined_inputs<typename Operands::inputs...>;
  using whole = chain<Formula, inputs>;
  if constexpr (kind_of<T> < kind::floating && inputs::moves) {
    return stopped(whole(operation, std::forward<Parts>(parts)...));
  } else if constexpr (ends_chain<typename Operands::formula...>) {
    return as_type<T>(leaf<typename inputs::template result<unrounded_t<T>>>(
        forget(as_type<unrounded_t<T>>(whole(operation, std::forward<Parts>(parts)...)))));
  } else {
    return whole(operation, std::forward<Parts>(parts)...);
  }
}

/// On expressions, an op makes a longer chain.
struct expression_algebra {
  static constexpr int priority = 0;
  template <class A>
  static constexpr bool admits = true;

  template <class T>
  static scalar_chain<T> lift(const compute_t<T>& number) {
    return scalar_chain<T>(number);
  }

  template <class Op, class... A>
  static auto apply(A&&... operands) {
    return apply_formula<op_formula<Op, typename chain_t<A>::formula...>, chain_t<A>...>(
        Op::name, as_chain(std::forward<A>(operands)).arguments...);
  }
};

}  // namespace vkx::detail
