// A user's own op, written as a generic lambda.
#pragma once

#include <array>
#include <cstddef>
#include <memory>
#include <tuple>
#include <type_traits>
#include <utility>

#include "vkx/expr/tensor.hpp"

namespace vkx {
namespace detail {

template <class Function, class... A>
auto map_chain(Function function, A&&... operands) {
  argument_pack<0, 0, 1> own{{}, {}, {std::make_shared<const Function>(std::move(function))}, {}};
  return apply_formula<map_formula<Function, typename chain_t<A>::formula...>, chain_t<A>...>(
      "map", own, as_chain(std::forward<A>(operands)).arguments...);
}

/// A lambda that returns a tuple, as one that returns element `I`.
template <std::size_t I, class Function>
struct one_result {
  Function function;

  VKX_INLINE auto operator()(auto... x) const { return std::get<I>(function(std::move(x)...)); }
};

/// A kernel body that calls such a lambda once, and stores each element in its own output.
template <class Results, class Function, class... Operands>
struct store_tuple;

template <class... Results, class Function, class... Operands>
struct store_tuple<std::tuple<Results...>, Function, Operands...> {
  using first = map_formula<one_result<0, Function>, Operands...>;
  static constexpr slots uses = (first::uses + ... + width_of<typename Results::value_type>);
  static constexpr std::size_t output_count = sizeof...(Results);
  static constexpr std::array<dtype, output_count> output_types{dtype_of<typename Results::value_type>...};

  static constexpr void name_ops(const char**& next) { first::name_ops(next); }

  VKX_INLINE static void run(const auto& port) {
    const auto store = [&](const auto&... values) VKX_INLINE_LAMBDA {
      std::size_t output = 0;
      (store_element<typename Results::value_type>(port, output++, values.lanes), ...);
    };
    const auto call = [&](auto... x) VKX_INLINE_LAMBDA {
      std::apply(store, first::function(port, {}).function(std::move(x)...));
    };
    with_values<Operands...>(port, first::own, call, std::index_sequence_for<Operands...>{});
  }
};

/// The values are the results of one node. Each one's gradient is that of a `map` which gives it alone.
template <class Results, class Function, std::size_t... I, class... A>
auto map_tuple(const Function& function, std::index_sequence<I...> /*positions*/, const A&... operands) {
  using body = store_tuple<Results, Function, typename chain_t<const A&>::formula...>;
  using inputs = joined_inputs<typename chain_t<const A&>::inputs...>;
  const argument_pack<0, 0, 1> own{
      {}, {}, {std::make_shared<const one_result<0, Function>>(one_result<0, Function>{function})}, {}};
  const auto all = stopped(chain<typename body::first, inputs>("map", own, as_chain(operands).arguments...));
  const shared_node made = elementwise_node(kernel_for<body>, space_of(all), {all.arguments});
  const auto result = [&]<std::size_t K>(std::integral_constant<std::size_t, K>) {
    using T = typename std::tuple_element_t<K, Results>::value_type;
    graph_value elements = result_of(made, K, space_of(all), dtype_of<T>, nullptr);
    if constexpr (inputs::template result<T>::moves) {
      elements = with_gradient({elements, forget(map_chain(one_result<K, Function>{function}, operands...))},
                               pass_gradient_on, &gradient_code_for<compute_t<T>>);
    }
    return leaf<typename inputs::template result<T>>(std::move(elements));
  };
  return std::tuple{result(std::integral_constant<std::size_t, I>{})...};
}

template <class Function, class... A>
auto map_any(Function function, A&&... operands) {
  using result = std::remove_cvref_t<
      std::invoke_result_t<const Function&, lane_value<typename chain_t<A>::value_type, trace_family>...>>;
  if constexpr (requires { std::tuple_size<result>::value; }) {
    return map_tuple<result>(function, std::make_index_sequence<std::tuple_size_v<result>>{}, operands...);
  } else {
    return map_chain(std::move(function), std::forward<A>(operands)...);
  }
}

/// A scalar operand of `map` takes the type that it would have in a sum of them all.
template <class Common, class A>
decltype(auto) map_operand(A&& given) {
  return strengthen<expression_algebra, Common>("map", std::forward<A>(given));
}

}  // namespace detail

/// `function` is pure and generic, and is written with vkx's ops: `where`, not `if`. If it returns a
/// `std::tuple`, so does this, of expressions that one kernel computes.
template <class Function, class... A>
  requires((expression<A> || detail::scalar<A>) && ...) && (expression<A> || ...)
auto map(Function function, A&&... operands) {
  using common = typename detail::signature_of<detail::basic_op<detail::takes::all>, A...>::result;
  return detail::map_any(std::move(function), detail::map_operand<common>(std::forward<A>(operands))...);
}

}  // namespace vkx
