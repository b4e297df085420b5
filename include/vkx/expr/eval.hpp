// Evaluating one or several expressions, into new tensors or existing ones.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include "vkx/expr/tensor.hpp"

namespace vkx {
namespace detail {

template <class... T>
class tied_tensors {
 public:
  explicit tied_tensors(const tensor<T>&... targets) : targets_(targets...) {}

  /// One kernel writes all the tensors. Every right side sees the old values.
  template <assignable... E>
  void assign(const E&... sources) const {
    static_assert(sizeof...(E) == sizeof...(T), "tie(...).assign needs one value for each tensor");
    std::apply(
        [&](const tensor<T>&... target) {
          assign_chains({&elements_of(target)...}, source_chain<T>(sources)...);
        },
        targets_);
  }

 private:
  std::tuple<tensor<T>...> targets_;
};

/// One kernel if the chains have one shape, and otherwise one for each.
template <class First, class... Rest>
std::array<graph_value, 1 + sizeof...(Rest)> evaluate_together(const First& first, const Rest&... rest) {
  const domain& space = space_of(first);
  (require_same_device("eval", space.device, space_of(rest).device), ...);
  // The results of primitives need no kernel.
  if constexpr (needs_no_graph<First, Rest...> || !(bare_chain<First> && ... && bare_chain<Rest>)) {
    if (((space_of(rest).extents == space.extents) && ...)) return evaluate(space, first, rest...);
  }
  if constexpr (needs_no_graph<First, Rest...>) {
    return {evaluate(space, first)[0], evaluate(space_of(rest), rest)[0]...};
  } else {
    refuse_if_differentiated("eval", first, rest...);
    return first_of<1 + sizeof...(Rest)>(
        compute(value_list{forget(stopped(first)), forget(stopped(rest))...}));
  }
}

/// A tuple of the expression, or an empty one if it is a tensor and needs no work.
template <class E>
auto unless_tensor(const E& source) {
  if constexpr (is_tensor<E>) {
    return std::tuple<>();
  } else {
    return std::tie(source);
  }
}

}  // namespace detail

/// A tensor of the expression's values. A tensor is returned as it is.
template <expression E>
tensor<value_type_t<E>> eval(const E& source) {
  return source;
}

/// A tuple of tensors, from one kernel where the shapes are equal.
template <expression... E>
  requires(sizeof...(E) > 1)
std::tuple<tensor<value_type_t<E>>...> eval(const E&... sources) {
  if constexpr ((detail::is_tensor<E> && ...)) {
    return {sources...};
  } else {
    const auto evaluate = [](const auto&... each) { return detail::evaluate_together(as_chain(each)...); };
    auto results = std::apply(evaluate, std::tuple_cat(detail::unless_tensor(sources)...));
    std::size_t next = 0;
    const auto result_for = [&]<class Source>(const Source& source) {
      if constexpr (detail::is_tensor<Source>) {
        return source;
      } else {
        return tensor<value_type_t<Source>>(std::move(results[next++]));
      }
    };
    return {result_for(sources)...};
  }
}

/// Several destinations of one shape, for `.assign(e1, e2, ...)`.
template <element... T>
  requires(sizeof...(T) > 0)
detail::tied_tensors<T...> tie(const tensor<T>&... targets) {
  return detail::tied_tensors<T...>(targets...);
}

}  // namespace vkx
