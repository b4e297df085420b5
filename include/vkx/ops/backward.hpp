// Gradients from an op's result alone, for use after the op has overwritten its operand.
#pragma once

#include "vkx/ops/activations.hpp"
#include "vkx/ops/angles.hpp"

namespace vkx {
namespace detail {

/// For an `Op` whose slope does not look at its operand.
template <class Op>
struct backward_op : floating_op<Op::kinds> {
  VKX_INLINE static auto formula(const auto& upstream, const auto& y) {
    return slope::pull(Op::slopes(nullptr, y), upstream);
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
