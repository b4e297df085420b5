// The tensor: a shared handle on elements in a device's memory.
#pragma once

#include <initializer_list>
#include <utility>

#include "vkx/expr/assignment.hpp"
#include "vkx/expr/chain_views.hpp"
#include "vkx/expr/nested_list.hpp"

namespace vkx {
namespace detail {

template <class E>
concept assignable = expression<E> || scalar<E>;

struct use_assign_to_write_elements;

/// The chain for the right side of an assignment to elements of `T`.
template <class T, assignable E>
decltype(auto) source_chain(const E& source) {
  if constexpr (scalar<E>) {
    static_assert(facts(scalar_dtype<E>).kind <= std::max(kind_of<T>, kind::integer),
                  "assigning this scalar would change its kind: convert it to the tensor's type first");
    return scalar_chain<T>(static_cast<compute_t<T>>(element_from<T>("assign", source)));
  } else {
    static_assert(std::same_as<value_type_t<E>, T>, "the element types differ: convert with vkx::cast<T>(e)");
    return as_chain(source);
  }
}

}  // namespace detail

/// Copies and views share storage; `clone()` copies. `=` rebinds the handle; `assign` writes in place.
template <element T>
class tensor : public detail::expression_members<tensor<T>, T> {
 public:
  tensor() = default;
  tensor(const tensor&) = default;
  tensor(tensor&&) noexcept = default;
  tensor& operator=(const tensor&) & = default;
  tensor& operator=(tensor&&) & noexcept = default;
  ~tensor() = default;

  // `=` rebinds, so it would do nothing to a temporary view. The return type is there for the message.
  template <class Source>
  detail::use_assign_to_write_elements operator=(const Source& source) const&& = delete;
  template <detail::scalar Source>
  detail::use_assign_to_write_elements operator=(const Source& number) & = delete;

  tensor(std::initializer_list<detail::nested_list<T>> values)
      : elements_(detail::share(detail::nested_list<T>(values).to_view(default_device()))) {}

  template <expression E>
  tensor(const E& source) {
    const auto& own = detail::source_chain<T>(source);
    elements_.swap(detail::evaluate(space_of(own), own)[0]);
  }

  explicit tensor(detail::graph_value elements) : elements_(std::move(elements)) {}

  /// The first element of a CPU tensor.
  T* data() const { return reinterpret_cast<T*>(detail::address_on_host("data", *held())); }

  /// One element of a CPU tensor. A negative index counts from the end.
  T& operator()(std::integral auto... indices) const {
    return *reinterpret_cast<T*>(detail::element_address(
        *held(), std::array<std::int64_t, sizeof...(indices)>{detail::any_integer(indices).value...}));
  }

  /// The step along each axis, in elements.
  vkx::shape strides() const { return held()->strides; }

  /// Writes in place. The right side sees the old values, whatever it overlaps.
  void assign(const detail::assignable auto& source) const {
    detail::assign_chains({held().get()}, detail::source_chain<T>(source));
  }

#define VKX_IN_PLACE(symbol)                                       \
  template <detail::assignable E, class = detail::instruction_set> \
  const tensor& operator symbol##=(const E& source) const {        \
    assign(*this symbol source);                                   \
    return *this;                                                  \
  }
  VKX_EACH_COMPOUND_OPERATOR(VKX_IN_PLACE)
#undef VKX_IN_PLACE

  friend const detail::view& elements_of(const tensor& t) { return *t.held(); }
  friend const detail::domain& space_of(const tensor& t) { return *t.held(); }
  friend const detail::graph_value& value_of(const tensor& t) { return t.held(); }

 private:
  const detail::graph_value& held() const {
    return elements_ ? elements_ : detail::no_elements(detail::dtype_of<T>);
  }

  detail::graph_value elements_;
};

namespace detail {
inline namespace VKX_ISA {

template <class T>
auto as_chain(const tensor<T>& source) {
  return leaf<input<T, origin::tensor>>(value_of(source));
}

}  // namespace VKX_ISA
}  // namespace detail

template <expression E>
tensor(const E&) -> tensor<value_type_t<E>>;

}  // namespace vkx
