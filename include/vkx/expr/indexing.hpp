// take, roll and sliding_window. Like the other lazy views, each is passed down to the inputs, so it stays in
// its kernel.
#pragma once

#include <algorithm>
#include <cstdint>
#include <initializer_list>

#include "vkx/expr/creation.hpp"
#include "vkx/primitives/gather.hpp"
#include "vkx/primitives/scatter.hpp"
#include "vkx/primitives/window.hpp"

namespace vkx {
namespace detail {

template <expression Indices>
graph_value index_operand(const Indices& indices) {
  static_assert(integer_element<value_type_t<Indices>>,
                "take needs integer indices: cast them, or get them from a mask with vkx::nonzero");
  return forget(as_chain(indices));
}

/// Which of an input's own axes is `axis` of the chain, or -1 if the input is only broadcast along that.
inline int spanning_axis(const domain& input, const domain& whole, int axis) {
  const int own = axis - rank_of(whole.extents) + rank_of(input.extents);
  return own >= 0 && input.extents[own] == whole.extents[axis] ? own : -1;
}

template <class Chain>
auto rolled_chain(const Chain& source, std::int64_t shift, std::int64_t named_axis) {
  const int axis = checked_axis("roll", named_axis, source.rank());
  return view_of_inputs<origin::graph>(source, space_of(source), [&](const graph_value& input) {
    const int own = spanning_axis(*input, space_of(source), axis);
    return own < 0 ? input : rolled(input, {own, shift}, rule_if_needed<Chain, roll_gradient>);
  });
}

/// An input that is broadcast along the axis needs no look-up, just the axes of the indices in its place. It
/// gets one all the same if it `must_check` the indices.
VKX_OUTLINE graph_value untaken_input(const graph_value& input, const domain& whole,
                                      const graph_value& indices, int axis, bool must_check) {
  shape extents = whole.extents;
  std::fill(extents.begin(), extents.end(), 1);
  domain line{broadcast_shapes("take", extents, input->extents), input->size, input->device};
  domain one_index = *indices;
  std::fill(one_index.extents.begin(), one_index.extents.end(), one_index.size = 1);
  graph_value plain = reshaped(input, gather_domain(line, one_index, axis).extents);
  if (!must_check) return plain;
  line.size *= line.extents[axis] = whole.extents[axis];
  const graph_value checked = gathered(broadcast(stopped(input), line), {&indices, 1}, axis, nullptr);
  return input->gradients == nullptr ? checked
                                     : with_gradient({checked, plain}, pass_gradient_on, input->gradients);
}

template <class Chain>
auto taken_chain(const Chain& source, const graph_value& indices, std::int64_t named_axis) {
  const domain& whole = space_of(source);
  const int axis = checked_axis("take", named_axis, source.rank());
  const domain result = gather_domain(whole, *indices, axis);
  bool is_checked = false;
  const auto taken = [&](bool must_check) {
    return selection_of_inputs<origin::graph>(source, result, [&](const graph_value& input) {
      const int own = spanning_axis(*input, whole, axis);
      is_checked = is_checked || own >= 0;
      return own >= 0 ? gathered(input, {&indices, 1}, own, rule_if_needed<Chain, gather_gradient>)
                      : untaken_input(input, whole, indices, axis, must_check);
    });
  };
  auto chain = taken(false);
  return is_checked ? chain : taken(true);
}

}  // namespace detail

/// Each run of `size` neighbours along `axis`, as a new last axis. That of a tensor is a tensor, and shares
/// its storage.
template <expression E>
auto sliding_window(const E& source, std::int64_t size, std::int64_t axis) {
  using namespace detail;
  const auto& e = as_chain(source);
  const domain& whole = space_of(e);
  const int own = checked_axis("sliding_window", axis, source.rank());
  if constexpr (std::same_as<E, tensor<value_type_t<E>>>) {
    return E(windows(forget(e), size, own, nullptr));
  } else {
    const domain result =
        checked_domain("sliding_window", window_extents(whole.extents, size, own), whole.device);
    return view_of_inputs<origin::tensor>(e, result, [&](const graph_value& input) {
      return windows(broadcast(input, whole), size, own, rule_if_needed<chain_t<const E&>, window_gradient>);
    });
  }
}

/// The elements move `shift` places up `axis`, and those that pass its end come round to its start.
template <expression E>
auto roll(const E& source, std::int64_t shift, std::int64_t axis) {
  return detail::rolled_chain(as_chain(source), shift, axis);
}

/// The same in row-major order over all the axes.
template <expression E>
auto roll(const E& source, std::int64_t shift) {
  return vkx::roll(as_chain(source).reshape({source.size()}), shift, 0).reshape(source.shape());
}

/// The axes of `indices` take the place of `axis`. A negative index counts from the end. One that is out of
/// range throws `value_error` when it is used, or on a GPU at the next wait for that device.
template <expression E, expression Indices>
auto take(const E& source, const Indices& indices, std::int64_t axis) {
  return detail::taken_chain(as_chain(source), detail::index_operand(indices), axis);
}

template <expression E>
auto take(const E& source, std::initializer_list<std::int64_t> indices, std::int64_t axis) {
  return vkx::take(source, from_host(indices, source.device()), axis);
}

/// Each element of the result has an index of its own, for its place on `axis`. The other axes broadcast.
template <expression E, expression Indices, class = detail::instruction_set>
auto take_along_axis(const E& source, const Indices& indices, std::int64_t axis = -1) {
  using namespace detail;
  constexpr auto name = gather_along::name;
  return result_chain<value_type_t<E>, E>(gathered_along(
      name, forget(as_chain(source)), index_operand(indices), checked_axis(name, axis, source.rank()),
      rule_if_needed<chain_t<const E&>, gather_along_gradient>));
}

/// From all the elements, in row-major order.
template <expression E, expression Indices>
auto take(const E& source, const Indices& indices) {
  return vkx::take(as_chain(source).reshape({source.size()}), indices, 0);
}

template <expression E>
auto take(const E& source, std::initializer_list<std::int64_t> indices) {
  return vkx::take(source, from_host(indices, source.device()));
}

}  // namespace vkx
