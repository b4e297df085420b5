// A user's own op, written as a generic lambda.
#pragma once

#include <memory>
#include <type_traits>
#include <utility>

#include "vkx/expr/nodes.hpp"

namespace vkx {
namespace detail {

template <class Function, class... Operands>
struct map_formula {
  template <class Family>
  using result = std::remove_cvref_t<
      std::invoke_result_t<const Function&, lane_value<typename Operands::value_type, Family>...>>;
  static_assert(operand<result<trace_family>> && !expression<result<trace_family>>,
                "map's lambda must return one value made from its arguments");

  using value_type = typename result<trace_family>::value_type;
  static constexpr slots own{.functions = 1};
  static constexpr slots uses = ((own + width_of<value_type>)+... + Operands::uses);

  template <class Port>
  VKX_INLINE static const Function& function(const Port& port, slots at) {
    return *static_cast<const Function*>(port.function(at.functions));
  }

  template <class Port>
  VKX_INLINE static auto evaluate(const Port& port, slots at) {
    const auto call = [&](auto... x) VKX_INLINE_LAMBDA { return function(port, at)(std::move(x)...); };
    return with_values<Operands...>(port, at + own, call, std::index_sequence_for<Operands...>{});
  }
};

template <class Function, class... Operands>
struct map_node
    : expression_members<map_node<Function, Operands...>,
                         typename map_formula<Function, typename Operands::formula...>::value_type> {
  using formula = map_formula<Function, typename Operands::formula...>;

  static constexpr bool is_differentiated = passes_gradient<typename formula::value_type, Operands...>;

  std::shared_ptr<const Function> function;  // copies of the node are then known to be the same
  children<Operands...> operands;

  template <class... Given>
  map_node(Function own, Given&&... given)
      : function(std::make_shared<const Function>(std::move(own))),
        operands("map", std::forward<Given>(given)...) {}

  const domain* space() const { return operands.joint.get(); }
  void bind(auto& next) const {
    *next.functions++ = function.get();
    operands.bind(next);
  }
};

/// A scalar operand of `map` takes the type that it would have in a sum of them all.
template <class Common, class A>
decltype(auto) map_operand(A&& given) {
  return strengthen<expression_algebra, Common>("map", std::forward<A>(given));
}

}  // namespace detail

/// `function` is pure and generic, and is written with vkx's ops: `where`, not `if`.
template <class Function, class... A>
  requires((expression<A> || detail::scalar<A>) && ...) && (expression<A> || ...)
auto map(Function function, A&&... operands) {
  using common = typename detail::signature_of<detail::basic_op<detail::takes::all>, A...>::result;
  return detail::map_node<Function,
                          detail::node_t<decltype(detail::map_operand<common>(std::declval<A>()))>...>(
      std::move(function), detail::map_operand<common>(std::forward<A>(operands))...);
}

}  // namespace vkx
