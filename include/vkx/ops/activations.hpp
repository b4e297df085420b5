// The activation functions of neural networks.
#pragma once

#include <utility>

#include "vkx/ops/activation_slopes.hpp"

namespace vkx {
namespace detail {

struct relu_op : basic_op<takes::integers | takes::floats> {
  static constexpr auto name = "relu";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::relu(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return !(x <= 0); }
};

struct relu6_op : basic_op<takes::integers | takes::floats> {
  static constexpr auto name = "relu6";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::relu6(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return !(x <= 0 || x >= 6); }
};

struct leaky_relu_op : floating_op<takes::ordered> {
  static constexpr auto name = "leaky_relu";
  static constexpr int latency = 2;
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x, const auto& slope) { return math::leaky_relu(x, slope); }
  VKX_INLINE static auto slopes(const auto& x, const auto& leak, const auto& /*y*/) {
    return slope::each(where(x > 0, 1, leak), where(x < 0, x, 0));
  }
};

struct elu_op : floating_op<takes::ordered> {
  static constexpr auto name = "elu";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x, const auto& alpha) { return math::elu(x, alpha); }
  VKX_INLINE static auto slopes(const auto& x, const auto& alpha, const auto& y) {
    return slope::each(where(x > 0, 1, y + alpha), expm1(where(x < 0, x, 0)));
  }
};

struct sigmoid_op : floating_op<takes::ordered> {
  static constexpr auto name = "sigmoid";
  VKX_INLINE static auto formula(const auto& x) { return math::sigmoid(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return y * (1 - y); }
};

struct silu_op : floating_op<takes::ordered> {
  static constexpr auto name = "silu";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::silu(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& y) { return apply_op<silu_slope_op>(x, y); }
};

struct softplus_op : floating_op<takes::ordered> {
  static constexpr auto name = "softplus";
  VKX_INLINE static auto formula(const auto& x) { return math::softplus(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return apply_op<logistic_op>(x); }
};

struct gelu_op : floating_op<takes::ordered> {
  static constexpr auto name = "gelu";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::gelu(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& y) { return apply_op<gelu_slope_op>(x, y); }
};

struct gelu_tanh_op : floating_op<takes::ordered> {
  static constexpr auto name = "gelu_tanh";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::gelu_tanh(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& y) { return apply_op<gelu_tanh_slope_op>(x, y); }
};

struct hardswish_op : floating_op<takes::ordered> {
  static constexpr auto name = "hardswish";
  static constexpr int latency = 4;
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::hardswish(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) {
    return where(x <= -3, 0, where(x >= 3, 1, x * (1.0 / 3) + 0.5));
  }
};

}  // namespace detail

VKX_UNARY(relu, relu_op)
VKX_UNARY(relu6, relu6_op)
VKX_BINARY(leaky_relu, leaky_relu_op)
VKX_BINARY(elu, elu_op)
VKX_UNARY(sigmoid, sigmoid_op)
VKX_UNARY(silu, silu_op)
VKX_UNARY(softplus, softplus_op)
VKX_UNARY(gelu, gelu_op)
VKX_UNARY(gelu_tanh, gelu_tanh_op)
VKX_UNARY(hardswish, hardswish_op)

/// With the customary slope of 0.01.
template <detail::operand A>
VKX_INLINE auto leaky_relu(A&& x) {
  return leaky_relu(std::forward<A>(x),
                    detail::compute_t<typename detail::signature_of<detail::leaky_relu_op, A>::result>(0.01));
}

/// With an alpha of 1.
template <detail::operand A>
VKX_INLINE auto elu(A&& x) {
  return elu(std::forward<A>(x), 1);
}

}  // namespace vkx
