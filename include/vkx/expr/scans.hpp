// Running sums and products, and the differences that undo a running sum.
#pragma once

#include <cstdint>

#include "vkx/cpu/scan.hpp"
#include "vkx/expr/rearranging.hpp"
#include "vkx/expr/reductions.hpp"
#include "vkx/primitives/scan.hpp"

namespace vkx {
namespace detail {
inline namespace VKX_ISA {

template <class Op, class T>
inline constexpr scan_code scan_code_for{&reducer_for<Op, T>, &kernel_of<binary_formula<Op, T>>,
                                         row_scanner<Op, T>::run};

/// An element's gradient is the product before it, times s[i] = gradient[i] + x[i + 1] s[i + 1]. That
/// recurrence is solved by doubling, with no quotient, so zeros need no care.
template <class T, origin From>
void cumulative_product_gradient(backward_step& turn) {
  const int axis = scanned_axis(*turn.source);
  const std::int64_t length = turn.result->extents[axis];
  const auto of = rule_operand<T, From>;
  const auto times = [&](const graph_value& a, const graph_value& b) {
    return forget(slope::times(of(a), of(b)));
  };
  const auto later = [&](const graph_value& x, std::int64_t distance) {
    return placed({*x, {range_map(x->extents, axis, {0, -distance})}}, {sliced(x, axis, {distance})});
  };
  if (turn.result->size == 0) return;
  graph_value sums = turn.gradient;
  graph_value factors = later(forget(slope::toward(of(turn.input(0)))), 1);
  for (std::int64_t distance = 1; distance < length; distance *= 2) {
    sums = forget(of(sums) + of(times(factors, later(sums, distance))));
    factors = times(factors, later(factors, distance));
  }
  const graph_value before = forget(slope::toward(of(sliced(turn.result, axis, {0, -1}))));
  turn.send(turn.input(0),
            joined(joining::along_axis, {sliced(sums, axis, {0, 1}), times(before, sliced(sums, axis, {1}))},
                   axis));
}

}  // namespace VKX_ISA

/// `T` needs no widening.
template <class Op, class T, class E>
auto scan_as(const E& operand, int axis) {
  const auto source = as_type<T>(operand);
  using inputs = typename decltype(source)::inputs;
  gradient_rule rule = nullptr;
  if constexpr (inputs::moves && std::same_as<Op, add_op>) rule = cumulative_sum_gradient;
  if constexpr (inputs::moves && std::same_as<Op, multiply_op>)
    rule = cumulative_product_gradient<T, std::max(inputs::from, origin::graph)>;
  return leaf<typename inputs::template result<T>>(scanned(scan_code_for<Op, T>, forget(source), axis, rule));
}

template <class Op, class E>
auto cumulative(const char* operation, const E& operand, std::int64_t axis) {
  using total = total_t<value_type_t<E>>;
  return as_type<total>(
      scan_as<Op, compute_t<total>>(operand, checked_axis(operation, axis, operand.rank())));
}

}  // namespace detail

// name(e, axis), and name(e) for all the elements in row-major order. Integers widen as in `sum`.
#define VKX_CUMULATIVE(name, op)                                          \
  template <expression E, class = detail::instruction_set>                \
  auto name(const E& source, std::int64_t axis) {                         \
    return detail::cumulative<detail::op>(#name, as_chain(source), axis); \
  }                                                                       \
  template <expression E, class = detail::instruction_set>                \
  auto name(const E& source) {                                            \
    return vkx::name(as_chain(source).reshape({source.size()}), 0);       \
  }

VKX_CUMULATIVE(cumulative_sum, add_op)
VKX_CUMULATIVE(cumsum, add_op)
VKX_CUMULATIVE(cumulative_prod, multiply_op)
VKX_CUMULATIVE(cumprod, multiply_op)
#undef VKX_CUMULATIVE

/// Each element less the one before it; of bools, whether they differ.
template <expression E>
auto diff(const E& source, std::int64_t axis = -1) {
  const int own = detail::checked_axis("diff", axis, source.rank());
  const auto later = detail::range_of(source, own, {1});
  const auto earlier = detail::range_of(source, own, {0, -1});
  if constexpr (std::same_as<value_type_t<E>, bool>) {
    return later != earlier;
  } else {
    return later - earlier;
  }
}

}  // namespace vkx
