// What an op's `slopes(operands..., result)` returns: for each operand, how the result moves with it.
//
// Slopes are written with ops, as the lambda of a `map` is. So one definition serves lanes, in a kernel that
// takes a first derivative, and nodes of the graph, which can be differentiated again.
//
// A value is an ordinary derivative, complex ones included; a bool is 1 where it holds and 0 elsewhere. Any
// other slope is a linear map: `push` takes a change forwards, and `pull`, its adjoint, takes a gradient
// back. Between real and complex values, only the real part counts.
#pragma once

#include <cstddef>
#include <tuple>

#include "vkx/ops/op.hpp"

namespace vkx::detail {
namespace slope {

struct zero {};

struct one {
  VKX_INLINE static auto push(const auto& change) { return change; }
  VKX_INLINE static auto pull(const auto& gradient) { return gradient; }
};

struct minus_one {
  VKX_INLINE static auto push(const auto& change) { return -change; }
  VKX_INLINE static auto pull(const auto& gradient) { return -gradient; }
};

/// One slope for each operand.
template <class... Slopes>
struct each : std::tuple<Slopes...> {
  VKX_INLINE each(const Slopes&... slopes) : std::tuple<Slopes...>(slopes...) {}
};

template <std::size_t I, class... Slopes>
VKX_INLINE const auto& of_operand(const each<Slopes...>& slopes) {
  return std::get<I>(slopes);
}

template <std::size_t I, class Slope>
VKX_INLINE const Slope& of_operand(const Slope& only) {
  return only;
}

template <class V>
concept is_complex = complex_element<typename V::value_type>;

}  // namespace slope

/// A change of type that, unlike `cast`, leaves a 16-bit float unrounded.
template <class To>
struct promote_op : basic_op<takes::all> {
  static constexpr auto name = "cast";
  static constexpr bool takes_masks = true;
  static constexpr dtype operand_dtype(dtype /*common*/) { return dtype_of<To>; }
  static constexpr bool is_linear(unsigned /*moving*/) { return true; }
  VKX_INLINE static auto formula(const auto& x) { return x; }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& /*y*/) { return slope::one{}; }
};

/// The product of the chain rule. Zero beats infinity and NaN, so that a branch not taken cannot spoil a
/// gradient. Its own slopes are a plain product's, so a second derivative survives where the first is zero.
struct strict_multiply_op : basic_op<takes::floats | takes::complexes> {
  static constexpr auto name = "operator*";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::strict_product(a, b); }
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& /*y*/) { return slope::each(b, a); }
};

namespace slope {

/// `x` with elements of type `T`.
template <class T, class V>
VKX_INLINE auto as(const V& x) {
  if constexpr (std::same_as<typename V::value_type, T>) {
    return x;
  } else {
    return apply_op<promote_op<T>>(x);
  }
}

VKX_INLINE auto times(const auto& a, const auto& b) { return apply_op<strict_multiply_op>(a, b); }

/// x + 1, which keeps the sign of a zero imaginary part, and so the side of a branch cut.
VKX_INLINE auto plus_one(const auto& x) { return x - -1; }

/// The conjugate. It is the slope of a real result that rises fastest in that direction, at its own rate.
template <class V>
VKX_INLINE auto toward(const V& direction) {
  if constexpr (is_complex<V>) {
    return conj(direction);
  } else {
    return direction;
  }
}

/// The change in the result for a change in the operand.
template <class Slope, class V>
VKX_INLINE auto push(const Slope& slope, const V& change) {
  if constexpr (!operand<Slope>) {
    return slope.push(change);
  } else if constexpr (std::same_as<typename Slope::value_type, bool>) {
    return where(slope, change, 0);
  } else {
    return times(slope, change);
  }
}

/// The operand's gradient, given the result's.
template <class Slope, class V>
VKX_INLINE auto pull(const Slope& slope, const V& gradient) {
  if constexpr (operand<Slope>) {
    return push(toward(slope), gradient);
  } else {
    return slope.pull(gradient);
  }
}

}  // namespace slope
}  // namespace vkx::detail
