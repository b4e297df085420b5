// Gradients from an op's result alone, for use after the op has overwritten its operand.
#pragma once

#include "vkx/ops/activations.hpp"
#include "vkx/ops/angles.hpp"
#include "vkx/ops/arithmetic.hpp"
#include "vkx/ops/complex.hpp"
#include "vkx/ops/lane_value.hpp"

namespace vkx {
namespace detail {

/// For an `Op` whose slope does not look at its operand.
template <class Op>
struct backward_op : floating_op<Op::kinds> {
  template <real_lanes V>
  VKX_INLINE static V formula(const V& upstream, const V& y) {
    return pull<slope_value<element_t<V>, typename V::family>>(upstream, y);
  }
  template <real_lanes V>
  VKX_INLINE static auto formula(const math::complex<V>& upstream, const math::complex<V>& y) {
    return pull<slope_value<std::complex<element_t<V>>, typename V::family>>(upstream, y);
  }

 private:
  template <class Value>
  VKX_INLINE static auto pull(const auto& upstream, const auto& y) {
    return slope::pull(Op::slopes(nullptr, Value(y)), Value(upstream)).lanes;
  }
};

struct tanh_backward_op : backward_op<tanh_op> {
  static constexpr auto name = "tanh_backward";
};

struct sigmoid_backward_op : backward_op<sigmoid_op> {
  static constexpr auto name = "sigmoid_backward";
};

}  // namespace detail

VKX_BINARY(tanh_backward, tanh_backward_op)
VKX_BINARY(sigmoid_backward, sigmoid_backward_op)

}  // namespace vkx
