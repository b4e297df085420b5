// The tensor: a shared handle on elements in a device's memory.
#pragma once

#include <initializer_list>
#include <utility>

#include "vkx/expr/nested_list.hpp"
#include "vkx/expr/nodes.hpp"
#include "vkx/expr/view_nodes.hpp"

namespace vkx {
namespace detail {

template <class E>
concept assignable = expression<E> || scalar<E>;

/// The node for the right side of an assignment to elements of `T`.
template <class T, assignable E>
decltype(auto) source_node(const E& source) {
  if constexpr (scalar<E>) {
    static_assert(facts(scalar_dtype<E>).kind <= std::max(kind_of<T>, kind::integer),
                  "assigning this scalar would change its kind: convert it to the tensor's type first");
    return scalar_node<T>{static_cast<compute_t<T>>(element_from<T>("assign", source))};
  } else {
    static_assert(std::same_as<value_type_t<E>, T>, "the element types differ: convert with vkx::cast<T>(e)");
    return as_node(source);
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

  tensor(std::initializer_list<detail::nested_list<T>> values)
      : elements_(detail::share(detail::nested_list<T>(values).to_view(default_device()))) {}

  template <expression E>
  tensor(const E& source) {
    const auto& node = detail::source_node<T>(source);
    detail::evaluation context(backend_of(node.space()->device));
    elements_ = detail::share(detail::materialise<detail::purpose::run>(context, node));
  }

  explicit tensor(detail::shared_view elements) : elements_(std::move(elements)) {}

  /// The first element of a CPU tensor.
  T* data() const {
    const detail::view& own = *held();
    if (!own.device.is_cpu()) {
      detail::fail<device_error>("data", "the tensor is on '", own.device.name(),
                                 "'; use .to(vkx::cpu()) first");
    }
    return reinterpret_cast<T*>(own.host_address());
  }

  /// The step along each axis, in elements.
  vkx::shape strides() const { return held()->strides; }

  /// Writes in place. The right side sees the old values, whatever it overlaps.
  void assign(const detail::assignable auto& source) const {
    detail::assign_nodes({held().get()}, detail::source_node<T>(source));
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
  friend detail::leaf_node<T> as_node(const tensor& t) { return detail::leaf_node<T>(t.held()); }

 private:
  const detail::shared_view& held() const {
    return elements_ ? elements_ : detail::no_elements(detail::dtype_of<T>);
  }

  detail::shared_view elements_;
};

template <expression E>
tensor(const E&) -> tensor<value_type_t<E>>;

}  // namespace vkx
