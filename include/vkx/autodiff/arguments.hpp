// What `grad` can take as an argument or get as a result: an expression, a vector of them, or anything else
// that overloads `stored_values`, `shaped_like` and `upstream_for`, as sparse tensors do.
#pragma once

#include <concepts>
#include <vector>

#include "vkx/expr/lazy.hpp"

namespace vkx::detail {

/// What a gradient is taken of.
template <expression E>
const E& stored_values(const E& source) {
  return source;
}

/// The reverse of that.
template <expression E, expression Values>
Values shaped_like(const E& /*model*/, const Values& values) {
  return values;
}

/// The gradient of the stored values of `result`, given that of all of it.
template <expression E, expression Upstream>
const Upstream& upstream_for(const E& /*result*/, const Upstream& upstream) {
  return upstream;
}

template <class A>
concept has_values = requires(const A& given) { stored_values(given); };

template <class A>
concept value_vector =
    std::same_as<A, std::vector<typename A::value_type>> && expression<typename A::value_type>;

template <class A>
concept differentiable = has_values<A> || value_vector<A>;

template <class A>
struct values_in {
  using type = std::remove_cvref_t<decltype(stored_values(std::declval<const A&>()))>;
};

template <value_vector A>
struct values_in<A> {
  using type = typename A::value_type;
};

/// The expression, or each expression, that an argument holds.
template <class A>
using values_t = typename values_in<A>::type;

/// Calls `use` with each expression of an argument.
template <differentiable A>
void for_each_value(const A& argument, const auto& use) {
  if constexpr (value_vector<A>) {
    for (const auto& each : argument) use(each);
  } else {
    use(stored_values(argument));
  }
}

/// An argument's like, with `change` of each of its expressions. In a vector, those become an `Item`.
template <class Item, differentiable A>
auto with_each_value(const A& argument, const auto& change) {
  if constexpr (value_vector<A>) {
    std::vector<Item> changed;
    changed.reserve(argument.size());
    for (const auto& each : argument) changed.emplace_back(change(each));
    return changed;
  } else {
    return shaped_like(argument, change(stored_values(argument)));
  }
}

}  // namespace vkx::detail
