// A user's own op, written as a generic lambda.
#pragma once

#include <memory>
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
  return detail::map_chain(std::move(function), detail::map_operand<common>(std::forward<A>(operands))...);
}

}  // namespace vkx
