// The slopes of some activations, as ops that have slopes of their own. Those of the form x F(x) take their
// result as a second operand, only so that F is not computed again.
#pragma once

#include <numbers>

#include "vkx/math/activation.hpp"
#include "vkx/math/exact.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx::detail {

/// The sigmoid, with a slope that keeps its digits where the sigmoid rounds to 1.
struct logistic_op : basic_op<takes::floats> {
  static constexpr auto name = "sigmoid";
  VKX_INLINE static auto formula(const auto& x) { return math::sigmoid(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& y) { return y * apply_op<logistic_op>(-x); }
};

/// F(x) from y = x F(x), for an F that rises from 0 through 1/2 to 1.
template <real_lanes V>
VKX_INLINE V gate_from_result(const V& x, const V& y) {
  return select(math::abs(x) < 1e-20, 0.5, select(math::abs(x) > 1e20, select(x > 0, 1, V(0)), y / x));
}

/// Of x sigmoid(u), where u = linear x + cubic x^3. Far out the second term is 0, even if u' overflows.
template <class Gate>
struct sigmoid_gate_slope_op : basic_op<takes::floats> {
  template <class V>
  VKX_INLINE static V formula(const V& x, const V& y) {
    const V gate = gate_from_result(x, y);
    V excess = y * (1 - gate);
    if constexpr (Gate::cubic != 0) excess = excess * multiply_add(x * x, 3 * Gate::cubic, Gate::linear);
    return gate + select(math::abs(x) > 1e4, 0, excess);
  }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/, const auto& /*slope*/) {
    const auto bend = Gate::cubic * x * x;
    const auto rate = Gate::linear + 3 * bend;
    const auto high = apply_op<logistic_op>(x * (Gate::linear + bend));
    const auto low = apply_op<logistic_op>(-x * (Gate::linear + bend));
    return slope::each(
        where(abs(x) > 1e4, 0, high * low * (2 * rate + 6 * bend + x * (low - high) * rate * rate)),
        slope::zero{});
  }
};

struct silu_slope_op : sigmoid_gate_slope_op<silu_slope_op> {
  static constexpr auto name = "silu'";
  static constexpr double linear = 1;
  static constexpr double cubic = 0;
};

struct gelu_tanh_slope_op : sigmoid_gate_slope_op<gelu_tanh_slope_op> {
  static constexpr auto name = "gelu_tanh'";
  static constexpr double linear = math::gelu_tanh_rate;
  static constexpr double cubic = math::gelu_tanh_rate * math::gelu_tanh_cubic;
};

struct gelu_slope_op : basic_op<takes::floats> {
  static constexpr auto name = "gelu'";
  static constexpr double peak_density = std::numbers::inv_sqrtpi / std::numbers::sqrt2;
  template <class V>
  VKX_INLINE static V formula(const V& x, const V& y) {
    const V bounded = math::clamp(x, -40, 40);
    return multiply_add(bounded, math::exp(-0.5 * bounded * bounded) * peak_density, gate_from_result(x, y));
  }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/, const auto& /*slope*/) {
    return slope::each(slope::times(exp(-0.5 * x * x) * peak_density, 2 - x * x), slope::zero{});
  }
};

}  // namespace vkx::detail
