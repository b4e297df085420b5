// The derivative of a chain to any order. Its formula runs once more, on values for which each op makes a
// node of its own. The rule of such a node runs the op's slopes on the same values, so its results have rules
// too. A program thus compiles one small loop for each op that it meets, however high the order.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "vkx/chain/arguments.hpp"
#include "vkx/chain/chain_rule.hpp"
#include "vkx/chain/reducers.hpp"
#include "vkx/primitives/alias.hpp"

namespace vkx::detail {

/// The nodes hold a 16-bit float as a float, so that it is rounded no more often than in its chain.
template <class T>
using unrounded_t = std::conditional_t<short_float_element<T>, float, T>;

template <class To, class Formula>
using retyped_formula = std::conditional_t<std::same_as<To, typename Formula::value_type>, Formula,
                                           op_formula<promote_op<To>, Formula>>;

inline namespace VKX_ISA {

struct node_algebra;

template <class T>
struct node_value : in_place_operators<node_value<T>> {
  using value_type = T;
  using algebra = node_algebra;

  graph_value held;

  explicit node_value(graph_value given) : held(std::move(given)) {}

  template <class Value>
  node_value<typename Value::value_type> variable(const Value& start) const {
    return node_value<typename Value::value_type>(Value::node_on(start, held->device));
  }
  static graph_value node_on(const node_value& x, const device& /*on*/) { return x.held; }
};

template <class T>
graph_value scalar_value(const scalar_argument& number, const device& on) {
  return elementwise_value(kernel_of<scalar_formula<unrounded_t<T>>>, {{}, 1, on}, {.scalars = {&number, 1}});
}

/// A scalar that has yet to learn its device.
template <class T>
struct pending_scalar {
  using value_type = T;

  scalar_argument number;

  static graph_value node_on(const pending_scalar& x, const device& on) {
    return scalar_value<T>(x.number, on);
  }
};

template <class Op, class... T>
void op_rule(backward_step& turn);

template <class Op, class... T>
using result_type_of = typename op_formula<Op, input_formula<T>...>::value_type;

struct node_algebra {
  static constexpr int priority = 10;
  template <class A>
  static constexpr bool admits = true;

  template <class T>
  static pending_scalar<T> lift(const compute_t<T>& number) {
    return {scalar_argument_of(number)};
  }

  template <class Op, class... A>
  static node_value<result_type_of<Op, typename A::value_type...>> apply(const A&... x) {
    joint_domain space;
    (space.add(Op::name, joint_domain(domain_of(x))), ...);
    return make<Op, typename A::value_type...>(*space.get(), {A::node_on(x, space.get()->device)...});
  }

 private:
  template <class Op, class... T>
  VKX_OUTLINE static node_value<result_type_of<Op, T...>> make(
      const domain& space, const std::array<graph_value, sizeof...(T)>& inputs) {
    using R = result_type_of<Op, T...>;
    using formula =
        retyped_formula<unrounded_t<R>, op_formula<Op, retyped_formula<T, input_formula<unrounded_t<T>>>...>>;
    if constexpr (kind_of<R> >= kind::floating && ((kind_of<T> >= kind::floating) || ...)) {
      return node_value<R>(elementwise_value(kernel_of<formula>, space, {inputs}, op_rule<Op, T...>,
                                             &gradient_code_for<compute_t<R>>));
    } else {
      return node_value<R>(elementwise_value(kernel_of<formula>, space, {inputs}));
    }
  }

  template <class T>
  static const domain* domain_of(const node_value<T>& x) {
    return x.held.get();
  }
  template <class T>
  static const domain* domain_of(const pending_scalar<T>& /*x*/) {
    return nullptr;
  }
};

template <std::size_t I, class T>
void send_to_operand(backward_step& turn, const auto& slopes, const auto& gradient) {
  const auto& own = slope::of_operand<I>(slopes);
  if constexpr (kind_of<T> >= kind::floating && !flat<decltype(own)>) {
    if (turn.wants(turn.input(I))) turn.send(turn.input(I), gradient_for<T>(slope::pull(own, gradient)).held);
  }
}

template <class Op, class... T>
void op_rule(backward_step& turn) {
  using R = result_type_of<Op, T...>;
  if constexpr (has_slopes<Op>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) {
      const auto slopes = slopes_of<Op>(node_value<R>(turn.result), node_value<T>(turn.input(I))...);
      (send_to_operand<I, T>(turn, slopes, node_value<compute_t<R>>(turn.gradient)), ...);
    }(std::index_sequence_for<T...>{});
  } else {
    fail<value_error>(Op::name, "this op has no gradient: use stop_gradient on its operands");
  }
}

/// Runs a formula on the arguments of its node.
class expansion {
 public:
  explicit expansion(const node& chain) : arguments_(arguments_of(chain)), device_(chain.space.device) {}

  template <class T>
  node_value<T> of(input_formula<T> /*formula*/, slots at) const {
    const graph_value& input = arguments_.inputs[at.inputs];
    if constexpr (short_float_element<T>) {
      return node_value<T>(elementwise_value(kernel_of<retyped_formula<compute_t<T>, input_formula<T>>>,
                                             *input, {{&input, 1}}, pass_gradient_on,
                                             &gradient_code_for<compute_t<T>>));
    } else {
      return node_value<T>(input);
    }
  }

  template <class T>
  node_value<T> of(scalar_formula<T> /*formula*/, slots at) const {
    return node_value<T>(scalar_value<T>(arguments_.scalars[at.scalars], device_));
  }

  template <class Op, class... Operands>
  auto of(op_formula<Op, Operands...> /*formula*/, slots at) const {
    return with_operands<Operands...>(at, [](const auto&... x) { return node_algebra::apply<Op>(x...); });
  }

  template <class Function, class... Operands>
  auto of(map_formula<Function, Operands...> formula, slots at) const {
    return with_operands<Operands...>(
        at + formula.own, *static_cast<const Function*>(arguments_.functions[at.functions].get()));
  }

 private:
  /// The operands run from left to right, so that the nodes have one order with any compiler.
  template <class... Operands>
  auto with_operands(slots at, const auto& use) const {
    return std::apply(use, std::tuple{of(Operands{}, std::exchange(at, at + Operands::uses))...});
  }

  kernel_arguments arguments_;
  const device& device_;
};

template <class Formula>
void op_by_op_rule(backward_step& turn) {
  turn.send(expansion(*turn.source).of(Formula{}, {}).held, turn.gradient);
}

}  // namespace VKX_ISA
}  // namespace vkx::detail
