// One op's share of the chain rule, in either direction.
#pragma once

#include <complex>
#include <cstddef>
#include <utility>

#include "vkx/ops/lane_value.hpp"

namespace vkx::detail {

template <class Op, class Types, std::size_t... I, class Result, class... Values>
VKX_INLINE auto slopes_at(std::index_sequence<I...> /*positions*/, const Result& y, const Values&... x) {
  static_assert(
      requires { Op::slopes(formula_operand<Op, Types, I>(x)..., y.lanes); }, "this op has no gradient");
  return Op::slopes(formula_operand<Op, Types, I>(x)..., y.lanes);
}

/// The slopes of `y = Op(x...)`.
template <class Op, class Result, class... Values>
VKX_INLINE auto slopes_of(const Result& y, const Values&... x) {
  return slopes_at<Op, signature_of<Op, Values...>>(std::index_sequence_for<Values...>{}, y, x...);
}

template <class Slope>
concept flat = std::same_as<std::remove_cvref_t<Slope>, slope::zero>;

/// A change or a gradient, real or complex, in the lanes of `T`. A real `T` takes the real part.
template <class T, class V>
VKX_INLINE auto in_lanes_of(const V& x) {
  if constexpr (lanes<V>) {
    return convert_element<compute_t<T>, element_t<V>>(x);
  } else {
    return convert_element<compute_t<T>, std::complex<element_t<typename V::part>>>(x);
  }
}

}  // namespace vkx::detail
