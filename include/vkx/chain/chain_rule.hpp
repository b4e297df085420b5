// One op's share of the chain rule, for values in lanes or in the graph alike.
#pragma once

#include <cstddef>
#include <utility>

#include "vkx/ops/all.hpp"

namespace vkx::detail {

/// Slopes see each operand as the op's formula does.
template <class Op, class Types, std::size_t... I, class Result, class... Values>
VKX_INLINE auto slopes_at(std::index_sequence<I...> /*positions*/, const Result& y, const Values&... x) {
  return Op::slopes(slope::as<compute_t<typename Types::template operand<I>>>(x)...,
                    slope::as<compute_t<typename Result::value_type>>(y));
}

/// The slopes of `y = Op(x...)`.
template <class Op, class Result, class... Values>
VKX_INLINE auto slopes_of(const Result& y, const Values&... x) {
  static_assert(has_slopes<Op>, "this op has no gradient");
  return slopes_at<Op, signature_of<Op, Values...>>(std::index_sequence_for<Values...>{}, y, x...);
}

template <class Slope>
concept flat = std::same_as<std::remove_cvref_t<Slope>, slope::zero>;

/// A change or a gradient for a value of type `T`. A real `T` takes the real part.
template <class T, class V>
VKX_INLINE auto gradient_for(const V& x) {
  return slope::as<compute_t<T>>(x);
}

}  // namespace vkx::detail
