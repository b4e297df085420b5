// The reductions. Four ops fold; the rest are expressions over those, and so have their gradients for free.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>
#include <type_traits>

#include "vkx/expr/extreme_index.hpp"
#include "vkx/expr/fold.hpp"
#include "vkx/expr/tensor.hpp"
#include "vkx/ops/all.hpp"
#include "vkx/ops/reduction_steps.hpp"

namespace vkx {
namespace detail {

/// Sums and products of integers are 64 bits wide; those of 16-bit floats keep their type.
template <class T>
using total_t = std::conditional_t<
    (kind_of<T> > kind::integer), T,
    std::conditional_t<integer_element<T> && std::is_unsigned_v<T>, std::uint64_t, std::int64_t>>;

template <class Op, expression E>
auto accumulate(const E& operand, const reduction_shape& how) {
  using total = total_t<value_type_t<E>>;
  return as_type<total>(fold_as<Op, compute_t<total>>(operand, how));
}

/// In 32 bits where those suffice, as not every device has more.
template <expression E>
auto count_true(const E& operand, const reduction_shape& how) {
  const auto flags = as_type<bool>(operand);
  return leaf<input<std::int64_t, origin::graph>>(
      how.count >> 32 == 0 ? forget(as_indices(fold_as<add_op, std::uint32_t>(flags, how)))
                           : forget(accumulate<add_op>(flags, how)));
}

template <class E>
using floating_t = type_of<floating_dtype(dtype_of<value_type_t<E>>)>;

/// The sum, over `divisor`, in a floating type.
template <expression E>
auto average(const E& operand, const reduction_shape& how, double divisor) {
  return accumulate<add_op>(as_type<floating_t<E>>(operand), how) / divisor;
}

/// The view of the first of the elements that fold into each result.
VKX_OUTLINE axis_map first_of_each(const shape& operand, const reduction_shape& how) {
  axis_map map;
  for (int axis = 0; axis < rank_of(operand); ++axis)
    map.append(axis, std::min(operand[axis], how.kept[axis]));
  return map;
}

/// Two passes, as one would lose the digits that the values share. Both are over the distances from the first
/// value, so the mean's rounding adds nothing, and equal values give exactly 0. Halves of those cannot
/// overflow.
template <expression E>
auto variance(const E& operand, const reduction_shape& how, correction less = correction(0)) {
  const auto x = as_type<floating_t<E>>(operand);
  using T = compute_t<floating_t<E>>;
  const graph_value first =
      in_storage(forget(as_type<T>(strided_chain(stopped(x), first_of_each(x.shape(), how)))));
  const auto distance = as_type<T>(x) * 0.5 - leaf<input<T, origin::graph>, folded_formula<T>>(first) * 0.5;
  const auto count = static_cast<double>(how.count);
  const auto deviation = distance - average(distance, keeping_axes(how), count);
  return as_type<real_t<floating_t<E>>>(
      average(apply_op<squared_magnitude_op>(deviation), how, std::max(count - less.value, 0.0) / 4));
}

/// What to subtract before `exp` so that it cannot overflow. The result does not depend on it.
template <expression E>
auto exponent_shift(const E& operand, const reduction_shape& how) {
  return extreme<maximum_op>(as_type<floating_t<E>>(stopped(operand)), how);
}

template <expression E>
auto log_sum_exp(const E& operand, const reduction_shape& how) {
  const auto shift = [&](const auto& shape) {
    return apply_op<finite_or_zero_op>(exponent_shift(operand, shape));
  };
  return vkx::log(accumulate<add_op>(vkx::exp(operand - shift(keeping_axes(how))), how)) + shift(how);
}

template <class... Options>
concept takes_keepdims = sizeof...(Options) <= 1 && (std::same_as<Options, keepdims_t> && ...);

template <class... Options>
concept takes_correction =
    takes_keepdims<Options...> || std::same_as<std::tuple<Options...>, std::tuple<correction>> ||
    std::same_as<std::tuple<Options...>, std::tuple<keepdims_t, correction>>;

template <expression E, class... Options>
reduction_shape plan_for(const char* operation, const E& operand, const axis_list* list,
                         Options... /*unused*/) {
  return plan_reduction(operation, space_of(operand), list, (std::same_as<Options, keepdims_t> || ...));
}

inline correction correction_in(correction given = correction(0)) { return given; }
inline correction correction_in(keepdims_t /*unused*/, correction given = correction(0)) { return given; }

}  // namespace detail

// name(e), name(e, axis), name(e, {axes}), each with the options after it. `result` uses `e` and `how`.
#define VKX_REDUCTION(name, allowed, result)                                      \
  template <expression E, class... Options, class = detail::instruction_set>      \
    requires detail::allowed<Options...>                                          \
  auto name(const E& source, const detail::axis_list& axes, Options... options) { \
    const auto& e = as_chain(source);                                             \
    const auto how = detail::plan_for(#name, e, &axes, options...);               \
    return result;                                                                \
  }                                                                               \
  template <expression E, class... Options, class = detail::instruction_set>      \
    requires detail::allowed<Options...>                                          \
  auto name(const E& source, Options... options) {                                \
    const auto& e = as_chain(source);                                             \
    const auto how = detail::plan_for(#name, e, nullptr, options...);             \
    return result;                                                                \
  }

VKX_REDUCTION(sum, takes_keepdims, detail::accumulate<detail::add_op>(e, how))
VKX_REDUCTION(prod, takes_keepdims, detail::accumulate<detail::multiply_op>(e, how))
VKX_REDUCTION(mean, takes_keepdims, detail::average(e, how, static_cast<double>(how.count)))
VKX_REDUCTION(var, takes_correction, detail::variance(e, how, detail::correction_in(options...)))
VKX_REDUCTION(stddev, takes_correction,
              vkx::sqrt(detail::variance(e, how, detail::correction_in(options...))))
VKX_REDUCTION(min, takes_keepdims, detail::checked_extreme<detail::minimum_op>("min", e, how))
VKX_REDUCTION(max, takes_keepdims, detail::checked_extreme<detail::maximum_op>("max", e, how))
VKX_REDUCTION(argmin, takes_keepdims,
              detail::extreme_index<detail::minimum_op>("argmin", detail::stopped(e), how))
VKX_REDUCTION(argmax, takes_keepdims,
              detail::extreme_index<detail::maximum_op>("argmax", detail::stopped(e), how))
VKX_REDUCTION(any, takes_keepdims, detail::extreme<detail::maximum_op>(detail::as_type<bool>(e), how))
VKX_REDUCTION(all, takes_keepdims, detail::extreme<detail::minimum_op>(detail::as_type<bool>(e), how))
VKX_REDUCTION(count_nonzero, takes_keepdims, detail::count_true(e, how))
VKX_REDUCTION(logsumexp, takes_keepdims, detail::log_sum_exp(e, how))
#undef VKX_REDUCTION

/// Whether `isclose` holds everywhere. It waits for the device.
template <class A, class B, class = detail::instruction_set>
  requires detail::operands<A, B>
bool allclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) {
  return vkx::all(isclose(a, b, rtol, atol)).item();
}

template <expression E, class = detail::instruction_set>
auto softmax(const E& source, const detail::axis_list& axes) {
  const auto& e = as_chain(source);
  const auto how = detail::plan_for("softmax", e, &axes, keepdims);
  const auto weights = detail::apply_op<detail::softmax_weight_op>(e - detail::exponent_shift(e, how));
  return weights / detail::accumulate<detail::add_op>(weights, how);
}

template <expression E, class = detail::instruction_set>
auto log_softmax(const E& source, const detail::axis_list& axes) {
  const auto& e = as_chain(source);
  const auto how = detail::plan_for("log_softmax", e, &axes, keepdims);
  const auto shifted = e - detail::exponent_shift(e, how);
  return shifted - vkx::log(detail::accumulate<detail::add_op>(vkx::exp(shifted), how));
}

template <expression E, class Bound>
  requires std::floating_point<Bound> || expression<Bound>
void min(const E& /*e*/, const Bound& /*bound*/) {
  static_assert(!expression<E>,
                "vkx::min reduces along axes: for the smaller of two values, use vkx::minimum");
}

template <expression E, class Bound>
  requires std::floating_point<Bound> || expression<Bound>
void max(const E& /*e*/, const Bound& /*bound*/) {
  static_assert(!expression<E>,
                "vkx::max reduces along axes: for the larger of two values, use vkx::maximum");
}

}  // namespace vkx
