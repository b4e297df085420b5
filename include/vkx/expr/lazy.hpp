// Any expression with its formula forgotten, so that loops can build it and plain functions can take it.
#pragma once

#include <concepts>
#include <type_traits>
#include <utility>
#include <vector>

#include "vkx/expr/tensor.hpp"

namespace vkx {

/// A handle on a node of the graph, which is cheap to copy. Nothing runs until a tensor needs the values, and
/// elementwise ops still fuse across it.
template <element T>
class lazy : public detail::expression_members<lazy<T>, T> {
 public:
  lazy() = default;

  template <expression E, class = detail::instruction_set>
    requires std::same_as<value_type_t<E>, T>
  lazy(const E& source) : value_(detail::forget(as_chain(source))) {}

  explicit lazy(detail::graph_value value) : value_(std::move(value)) {}

  lazy(const lazy&) = default;
  lazy(lazy&&) noexcept = default;
  lazy& operator=(const lazy&) & = default;
  lazy& operator=(lazy&&) & noexcept = default;
  ~lazy() = default;

  // `v += e` is `v = v + e`: unlike a tensor's, it writes nothing.
#define VKX_REBINDING(symbol)                                      \
  template <detail::assignable E, class = detail::instruction_set> \
  lazy& operator symbol##=(const E& source)& {                     \
    return *this = detail::source_chain<T>(*this symbol source);   \
  }
  VKX_EACH_COMPOUND_OPERATOR(VKX_REBINDING)
#undef VKX_REBINDING

  friend const detail::graph_value& value_of(const lazy& v) {
    return v.value_ ? v.value_ : detail::no_elements(detail::dtype_of<T>);
  }
  friend const detail::domain& space_of(const lazy& v) { return *value_of(v); }

 private:
  detail::graph_value value_;
};

template <expression E>
lazy(const E&) -> lazy<value_type_t<E>>;

namespace detail {

template <class E>
inline constexpr bool is_lazy = false;
template <class T>
inline constexpr bool is_lazy<lazy<T>> = true;

inline namespace VKX_ISA {

template <class T>
auto as_chain(const lazy<T>& source) {
  return leaf<input<T, (kind_of<T> >= kind::floating) ? origin::lazy : origin::graph>>(value_of(source));
}

}  // namespace VKX_ISA

/// Whether a function that would give a tensor for `E` gives an expression instead.
template <class E>
concept stays_lazy = is_lazy<E> || chain_t<const E&>::inputs::moves;

}  // namespace detail

/// The same values, as a constant: no gradient flows through the result.
template <expression E>
auto stop_gradient(const E& source) {
  return detail::stopped(as_chain(source));
}

/// A tensor for each value. What they share is planned once, and values of one shape may share a kernel.
template <element T>
std::vector<tensor<T>> eval(const std::vector<lazy<T>>& sources) {
  detail::value_list values;
  for (const lazy<T>& each : sources) values.push_back(value_of(each));
  detail::refuse_open_variables("eval", values);
  std::vector<tensor<T>> results;
  results.reserve(sources.size());
  for (detail::graph_value& each : detail::compute(values)) results.emplace_back(std::move(each));
  return results;
}

}  // namespace vkx
