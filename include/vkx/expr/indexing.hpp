// take and roll. Like the other lazy views, each is passed down to the inputs, so it stays in its kernel.
#pragma once

#include <cstdint>
#include <initializer_list>
#include <memory>
#include <utility>

#include "vkx/expr/creation.hpp"
#include "vkx/expr/gathered_views.hpp"

namespace vkx {
namespace detail {

template <class Operand>
struct roll_node : expression_members<roll_node<Operand>, typename Operand::value_type> {
  using formula = typename Operand::formula;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  Operand operand;
  int axis;
  std::int64_t shift = 0;  ///< In [0, extent).

  roll_node(Operand given, std::int64_t any_shift, std::int64_t named_axis)
      : operand(std::move(given)), axis(checked_axis("roll", named_axis, operand.rank())) {
    if (const std::int64_t extent = space()->extents[axis]; extent > 0)
      shift = (any_shift % extent + extent) % extent;
  }

  const domain* space() const { return operand.space(); }
  void bind(auto& next) const {
    bind_through(operand, next,
                 [&](const view& input) { return rolled_view(next.context, input, shift, axis); });
  }
};

template <class Operand, class Indices>
struct take_node : expression_members<take_node<Operand, Indices>, typename Operand::value_type> {
  using formula = typename Operand::formula;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  Operand operand;
  Indices indices;
  std::shared_ptr<const take_shape> how;

  take_node(Operand given, Indices wanted, std::int64_t axis)
      : operand(std::move(given)),
        indices(std::move(wanted)),
        how(std::make_shared<const take_shape>(plan_take(*operand.space(), *indices.space(), axis))) {}

  const domain* space() const { return &how->result; }

  template <purpose Purpose>
  view stored_indices(evaluation& context) const {
    const bound_nodes<Purpose, Indices> bound(context, indices);
    return context.stored_once(bound.over(*indices.space(), {}), dtype_of<typename Indices::value_type>);
  }

  template <purpose Purpose>
  void bind(binder<Purpose>& next) const {
    const view places = stored_indices<Purpose>(next.context);
    bool is_first = true;
    bind_through(operand, next, [&](const view& input) {
      return taken_view(next.context, input, places, *how, std::exchange(is_first, false));
    });
  }
};

}  // namespace detail

/// The elements move `shift` places up `axis`, and those that pass its end come round to its start.
template <expression E>
auto roll(const E& source, std::int64_t shift, std::int64_t axis) {
  return detail::roll_node<detail::node_t<const E&>>(as_node(source), shift, axis);
}

/// The same in row-major order over all the axes.
template <expression E>
auto roll(const E& source, std::int64_t shift) {
  return vkx::roll(as_node(source).reshape({source.size()}), shift, 0).reshape(source.shape());
}

/// The axes of `indices` take the place of `axis`. A negative index counts from the end. One that is out of
/// range throws `value_error` when it is used, or on a GPU at the next wait for that device.
template <expression E, expression Indices>
auto take(const E& source, const Indices& indices, std::int64_t axis) {
  static_assert(detail::integer_element<value_type_t<Indices>>,
                "take needs integer indices: cast them, or get them from a mask with vkx::nonzero");
  return detail::take_node<detail::node_t<const E&>, detail::node_t<const Indices&>>(as_node(source),
                                                                                     as_node(indices), axis);
}

template <expression E>
auto take(const E& source, std::initializer_list<std::int64_t> indices, std::int64_t axis) {
  return vkx::take(source, from_host(indices, source.device()), axis);
}

/// From all the elements, in row-major order.
template <expression E, expression Indices>
auto take(const E& source, const Indices& indices) {
  return vkx::take(as_node(source).reshape({source.size()}), indices, 0);
}

template <expression E>
auto take(const E& source, std::initializer_list<std::int64_t> indices) {
  return vkx::take(source, from_host(indices, source.device()));
}

}  // namespace vkx
