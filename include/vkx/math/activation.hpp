// The activation functions of neural networks.
#pragma once

#include <numbers>

#include "vkx/math/error_function.hpp"
#include "vkx/math/exponential.hpp"
#include "vkx/math/logarithm.hpp"

namespace vkx::detail::math {

template <lanes V>
VKX_INLINE V relu(const V& x) {
  return greater(V(0), x);
}

template <lanes V>
VKX_INLINE V relu6(const V& x) {
  return lesser(V(6), relu(x));
}

template <real_lanes V>
VKX_INLINE V leaky_relu(const V& x, const V& slope) {
  return select(x < 0, x * slope, x);
}

/// Any x; 1.7 ULP.
template <real_lanes V>
VKX_INLINE V elu(const V& x, const V& alpha) {
  return select(x < 0, alpha * expm1(x), x);
}

/// Any x; 1.9 ULP of |x|.
template <real_lanes V>
VKX_INLINE V hardswish(const V& x) {
  return greater(V(-3), x) * (relu6(x + 3) * (1.0 / 6));
}

/// From here on, the sigmoid rounds to 1.
template <real_lanes V>
inline constexpr element_t<V> sigmoid_limit = by_width<V>(20, 40);

/// `weight` times sigmoid(x), for x from -`exp_limit` to `sigmoid_limit`. With x = k ln 2 + r
/// and Q = r coth(r / 2), e^x is 2^k (Q + r) / (Q - r), so one division serves both it and the sigmoid.
template <real_lanes V>
VKX_INLINE V weighted_sigmoid(const V& x, const like<V>& weight) {
  // The numerator is raised by 2^64 (double: 2^192), so that only the last product can be subnormal.
  constexpr int raise = format<V>::is_double ? 192 : 64;
  constexpr auto lower = by_width<V>(0x1p-64, 0x1p-192);
  const auto reduced = reduce_by_ln2<format<V>::bias + raise>(x);
  const V& r = reduced.r;
  const V square = r * r;
  const V q = multiply_add(square, polynomial<tables::logistic>(square), 2);
  const V scale = from_exponent_field<V>(reduced.k.low_bits);
  const V numerator = scale * (q + r);
  return quotient(numerator * weight, multiply_add(numerator, lower, -r) + q) * lower;
}

/// Any x; 2.5 ULP.
template <real_lanes V>
VKX_INLINE V sigmoid(const V& x) {
  return weighted_sigmoid(clamp(x, -exp_limit<V>, sigmoid_limit<V>), 1);
}

/// x sigmoid(x). Any x; 3.5 ULP.
template <real_lanes V>
VKX_INLINE V silu(const V& x) {
  const V clamped = clamp(x, -exp_limit<V>, sigmoid_limit<V>);
  const V result = weighted_sigmoid(clamped, clamped);
  return select(x > sigmoid_limit<V>, x, result);
}

/// x F(x) for a symmetric distribution F, given its tail F(-|x|), which counts as 0 beyond `limit`.
template <real_lanes V>
VKX_INLINE V gate(const V& x, const V& tail, element_t<V> limit) {
  return select(abs(x) < limit, x * select(signbit(x), tail, 1 - tail), greater(V(-0.0), x));
}

/// x P(Z < x). Any x; 2.6 ULP of |x|. It is -0 below -5.6 (double: -8.4).
template <real_lanes V>
VKX_INLINE V gelu(const V& x) {
  if constexpr (format<V>::is_double) {
    return gate(x, normal_tail(abs(x)), normal_tail_limit<V>);
  } else {
    // A third faster than an exponential. In double, such a polynomial would cancel too much.
    const V root = polynomial<tables::normal_tail_root>(abs(x));
    return gate(x, root * root * 0.5, normal_tail_limit<V>);
  }
}

inline constexpr double gelu_tanh_rate = 2 * std::numbers::sqrt2 * std::numbers::inv_sqrtpi;
inline constexpr double gelu_tanh_cubic = 0.044715;

/// x (1 + tanh u) / 2 as x sigmoid(2u), where u = sqrt(2 / pi) (x + 0.044715 x^3). Any x; 1.9 ULP of |x|.
template <real_lanes V>
VKX_INLINE V gelu_tanh(const V& x) {
  constexpr auto limit = by_width<V>(11, 22);  // 2u is still within `exp_limit`
  const V size = lesser(abs(x), limit);
  return gate(x,
              weighted_sigmoid(
                  size * multiply_add(size * size, -gelu_tanh_rate * gelu_tanh_cubic, -gelu_tanh_rate), 1),
              limit);
}

/// ln(1 + e^-distance), for a distance that is not negative.
template <real_lanes V>
VKX_FLAT_OUTLINE V softplus_excess(V distance) {
  return finite_log1p<V>({exp(-distance), 0});
}

/// max(x, 0) + ln(1 + e^-|x|). Any x; 1.7 ULP.
template <real_lanes V>
VKX_INLINE V softplus(const V& x) {
  return relu(x) + softplus_excess(abs(x));
}

/// max(a, b) + ln(1 + e^-|a - b|). Any operands; 2.5 ULP of the largest of them and the result.
template <real_lanes V>
VKX_INLINE V logaddexp(const V& a, const V& b) {
  return greater(a, b) + softplus_excess(select(a == b, 0, abs(a - b)));  // infinities may be equal
}

}  // namespace vkx::detail::math
