// Gradients of a generic lambda from expressions to an expression.
#pragma once

#include <cstddef>
#include <tuple>
#include <utility>

#include "vkx/autodiff/rules.hpp"
#include "vkx/expr/creation.hpp"

namespace vkx {
namespace detail {

inline namespace VKX_ISA {

/// The gradient of an argument, once the pass is over.
template <class T>
VKX_OUTLINE tensor<T> gradient_of(const tensor<T>& argument, gradient_totals& pass, std::size_t variable) {
  const shared_view& total = pass.totals[variable];
  if (!total) return zeros_like(argument);
  return tensor<T>(share(materialise<purpose::run>(pass.context, as_type<T>(leaf_of<compute_t<T>>(*total)))));
}

/// A function's arguments, evaluated, and its result as an expression over them.
template <class Function, class Positions, class... T>
class differentiation;

template <class Function, std::size_t... I, class... T>
class differentiation<Function, std::index_sequence<I...>, T...> {
  static_assert(((kind_of<T> >= kind::floating) && ...),
                "an integer or bool argument has no gradient: cast it to a floating type, or capture it");

  using returned = std::invoke_result_t<Function&, variable_node<T, I, Function>...>;
  static_assert(expression<returned>, "the function to differentiate must return an expression");

 public:
  using root_node = node_t<returned>;
  using result_type = typename root_node::value_type;

  explicit differentiation(Function& function, const tensor<T>&... given)
      : root(as_node(function(variable_node<T, I, Function>(as_node(given).elements)...))),
        arguments_(given...),
        pass_(backend_of(root.space()->device), sizeof...(T)) {
    (reserve(given), ...);
  }

  const root_node root;

  /// Keeps a result from being a view of this tensor.
  void reserve(const auto& input) { pass_.context.reserve(elements_of(input)); }

  static auto unit_upstream() {
    static_assert(floating_element<result_type>,
                  "grad needs a function with real floating values: for others, use vjp");
    return scalar_node<compute_t<result_type>>{1};
  }

  std::tuple<tensor<T>...> gradients(const auto& upstream) {
    pass_.send(root, upstream);
    return {gradient_of(std::get<I>(arguments_), pass_, I)...};
  }

  std::tuple<tensor<result_type>, tensor<T>...> value_and_gradients() {
    if constexpr (chain_node<root_node>) {
      const tensor<result_type> value(share(pass_.template sweep<true>(root, unit_upstream())));
      return {value, gradient_of(std::get<I>(arguments_), pass_, I)...};
    } else {
      const tensor<result_type> value(share(materialise<purpose::run>(pass_.context, detached(root))));
      return std::tuple_cat(std::tuple(value), gradients(unit_upstream()));
    }
  }

 private:
  std::tuple<tensor<T>...> arguments_;
  backward_pass<Function> pass_;
};

}  // namespace VKX_ISA

template <class Function, expression... E>
using differentiation_of = differentiation<Function, std::index_sequence_for<E...>, value_type_t<E>...>;

VKX_OUTLINE void require_upstream_shape(const shape& upstream, const shape& result) {
  if (upstream != result) {
    fail<shape_error>("vjp", "upstream has shape ", upstream, ", but the function's result has shape ",
                      result);
  }
}

}  // namespace detail

/// A tuple of the gradients of the sum of `function`'s values, one for each argument.
template <class Function, expression... E, class = detail::instruction_set>
auto grad(Function function, const E&... arguments) {
  detail::differentiation_of<Function, E...> problem(function, arguments...);
  return problem.gradients(problem.unit_upstream());
}

/// The function's values, and then what `grad` gives.
template <class Function, expression... E, class = detail::instruction_set>
auto value_and_grad(Function function, const E&... arguments) {
  return detail::differentiation_of<Function, E...>(function, arguments...).value_and_gradients();
}

/// The gradients, given `upstream`: that of some later result with respect to `function`'s values.
template <class Function, expression Upstream, expression... E, class = detail::instruction_set>
auto vjp(Function function, const Upstream& upstream, const E&... arguments) {
  detail::differentiation_of<Function, E...> problem(function, arguments...);
  using T = typename decltype(problem)::result_type;
  static_assert(std::same_as<value_type_t<Upstream>, T>,
                "upstream must have the function's element type: cast it");
  detail::refuse_if_differentiated<Upstream>();
  detail::require_upstream_shape(upstream.shape(), problem.root.shape());
  detail::require_same_device("vjp", upstream.device(), problem.root.space()->device);
  if constexpr (detail::is_tensor<Upstream>) problem.reserve(upstream);
  return problem.gradients(detail::as_type<detail::compute_t<T>>(upstream));
}

}  // namespace vkx
