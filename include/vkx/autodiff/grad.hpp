// Gradients of a function from expressions to an expression. Given tensors, the results are tensors. Given a
// lazy value, or one that is being differentiated, they are lazy values, which can be differentiated again.
#pragma once

#include <cstddef>
#include <tuple>
#include <type_traits>
#include <utility>

#include "vkx/autodiff/arguments.hpp"
#include "vkx/autodiff/backward_pass.hpp"
#include "vkx/expr/creation.hpp"
#include "vkx/expr/indexing.hpp"
#include "vkx/expr/map.hpp"
#include "vkx/expr/reductions.hpp"

namespace vkx {
namespace detail {

template <class... A>
concept any_stays_lazy = (stays_lazy<values_t<A>> || ...);

inline namespace VKX_ISA {

/// One call of a function on variables that stand for its arguments, and the walk back from its result.
template <bool IsLazy, class Function, class Positions, class... A>
class differentiation;

template <bool IsLazy, class Function, std::size_t... I, class... A>
class differentiation<IsLazy, Function, std::index_sequence<I...>, A...> {
  static_assert(((kind_of<value_type_t<values_t<A>>> >= kind::floating) && ...),
                "an integer or bool argument has no gradient: cast it to a floating type, or capture it");

  template <class E>
  using result_for = std::conditional_t<IsLazy, lazy<value_type_t<E>>, tensor<value_type_t<E>>>;

  template <int Index, class Argument>
  static auto variable_for(backward_pass& pass, const Argument& argument) {
    using T = value_type_t<values_t<Argument>>;
    return with_each_value<lazy<T>>(argument, [&](const auto& values) {
      graph_value variable =
          pass.add_variable(value_of(result_for<decltype(values)>(values)), gradient_code_for<compute_t<T>>);
      if constexpr (IsLazy || value_vector<Argument>) {
        return lazy<T>(std::move(variable));
      } else {
        return leaf<input<T, origin::graph, Function, Index>>(std::move(variable));
      }
    });
  }

  using variables =
      std::tuple<decltype(variable_for<I>(std::declval<backward_pass&>(), std::declval<A>()))...>;
  static_assert(std::is_invocable_v<Function&, std::tuple_element_t<I, variables>...>,
                "the function cannot take these arguments: each parameter must be auto, or a lazy<T> of its "
                "argument's element type");
  using returned =
      std::remove_cvref_t<std::invoke_result_t<Function&, std::tuple_element_t<I, variables>...>>;
  static_assert(has_values<returned>, "the function to differentiate must return an expression");

  using root_chain = chain_t<const values_t<returned>&>;
  using inputs = typename root_chain::inputs;
  static_assert(IsLazy || std::is_void_v<typename inputs::owner> ||
                    std::same_as<typename inputs::owner, Function>,
                "this inner grad would drop the gradient of the outer variable that it captures: pass "
                "lazy<T>(x) as its argument");

  backward_pass pass_;
  std::tuple<const A&...> arguments_;
  variables variables_;  // a member, so that they are made in order

 public:
  using result_type = typename root_chain::value_type;

  const returned result;

  explicit differentiation(Function& function, const A&... given)
      : arguments_(given...),
        variables_{variable_for<I>(pass_, given)...},
        result(function(std::get<I>(std::move(variables_))...)) {}

  static auto unit_upstream() {
    static_assert(floating_element<result_type>,
                  "grad needs a function with real floating values: for others, use vjp");
    return scalar_chain<compute_t<result_type>>(1);
  }

  /// The function's values if `KeepsValue`, and then the gradients.
  template <bool KeepsValue>
  auto finish(const auto& upstream) {
    const graph_value value = start<KeepsValue>(as_chain(stored_values(result)), upstream);
    value_list found = pass_.gradients();
    graph_value* next = found.data();
    const auto round = [&]<class E>(const E& /*argument*/) {
      using T = value_type_t<E>;
      *next =
          forget(as_type<T>(rule_operand < compute_t<T>, IsLazy ? origin::lazy : origin::graph > (*next)));
      ++next;
    };
    (for_each_value(std::get<I>(arguments_), round), ...);
    if constexpr (KeepsValue) found.push_back(value);
    if constexpr (!IsLazy) found = compute(found);

    next = found.data();
    const auto take = [&]<class E>(const E& /*argument*/) { return result_for<E>(std::move(*next++)); };
    std::tuple<decltype(with_each_value<result_for<values_t<A>>>(std::declval<A>(), take))...> gradients{
        with_each_value<result_for<values_t<A>>>(std::get<I>(arguments_), take)...};
    if constexpr (KeepsValue) {
      return std::make_tuple(shaped_like(result, result_for<root_chain>(found.back())),
                             std::move(std::get<I>(gradients))...);
    } else {
      return gradients;
    }
  }

 private:
  /// Sends `upstream` to the inputs of the last chain, and returns that chain's value if `KeepsValue`.
  template <bool KeepsValue, class Upstream>
  graph_value start(const root_chain& root, const Upstream& upstream) {
    backward_step& turn = pass_.close();
    const domain& space = space_of(root);
    if (!IsLazy && is_being_differentiated(root.arguments.inputs)) {
      fail<value_error>("grad",
                        "this inner grad would drop the gradient of the outer variable that it captures: "
                        "pass lazy<T>(x) as its argument");
    }
    if constexpr (!IsLazy && !bare_chain<root_chain> && inputs::moves && inputs::from != origin::lazy) {
      using planned = sweep_inputs_for<inputs>;
      const shared_node sweep = add_sweep(
          turn, sweep_for<typename root_chain::formula, planned, typename Upstream::formula, KeepsValue>,
          space, root.arguments, upstream.arguments);
      return KeepsValue ? result_of(sweep, planned::gradient_count, space, dtype_of<result_type>, nullptr)
                        : graph_value();
    } else {
      graph_value value = forget(root);
      if (!turn.wants(value)) return value;
      if constexpr (expression<Upstream>) {
        turn.send(value, forget(upstream));
      } else {
        turn.send(value, constant_value(*value->gradients, space, upstream.arguments.scalars[0]));
      }
      return value;
    }
  }
};

}  // namespace VKX_ISA

template <bool IsLazy, class Function, class... A>
using differentiation_of = differentiation<IsLazy, Function, std::index_sequence_for<A...>, A...>;

}  // namespace detail

/// A tuple of the gradients of the sum of `function`'s values, one for each argument. That of a vector is a
/// vector, and that of a sparse tensor has its pattern.
template <class Function, detail::differentiable... A, class = detail::instruction_set>
auto grad(Function function, const A&... arguments) {
  detail::differentiation_of<detail::any_stays_lazy<A...>, Function, A...> problem(function, arguments...);
  return problem.template finish<false>(problem.unit_upstream());
}

/// The function's values, and then what `grad` gives.
template <class Function, detail::differentiable... A, class = detail::instruction_set>
auto value_and_grad(Function function, const A&... arguments) {
  detail::differentiation_of<detail::any_stays_lazy<A...>, Function, A...> problem(function, arguments...);
  return problem.template finish<true>(problem.unit_upstream());
}

/// The gradients, given `upstream`: that of some later result with respect to `function`'s values.
template <class Function, detail::has_values Upstream, detail::differentiable... A,
          class = detail::instruction_set>
auto vjp(Function function, const Upstream& upstream, const A&... arguments) {
  detail::differentiation_of<detail::any_stays_lazy<Upstream, A...>, Function, A...> problem(function,
                                                                                             arguments...);
  using T = typename decltype(problem)::result_type;
  static_assert(std::same_as<typename Upstream::value_type, T>,
                "upstream must have the function's element type: cast it");
  if (upstream.shape() != problem.result.shape()) {
    detail::fail<shape_error>("vjp", "upstream has shape ", upstream.shape(),
                              ", but the function's result has shape ", problem.result.shape());
  }
  detail::require_same_device("vjp", upstream.device(), problem.result.device());
  return problem.template finish<false>(
      detail::as_type<detail::compute_t<T>>(upstream_for(problem.result, upstream)));
}

}  // namespace vkx
