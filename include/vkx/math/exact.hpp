// Error-free sums and products, and a division and a square root that do not trust the device's.
#pragma once

#include <tuple>

#include "vkx/math/bits.hpp"

namespace vkx::detail::math {

/// The unevaluated sum `high + low`.
template <real_lanes V>
struct extended {
  V high;
  V low;

  VKX_INLINE auto fields() { return std::tie(high, low); }
};

template <real_lanes V>
VKX_INLINE extended<V> two_sum(const V& a, const like<V>& b) {
  const V sum = a + b;
  const V b_part = sum - a;
  return {sum, (a - (sum - b_part)) + (b - b_part)};
}

/// Needs |a| >= |b|, or a = 0.
template <real_lanes V>
VKX_INLINE extended<V> ordered_two_sum(const V& a, const like<V>& b) {
  const V sum = a + b;
  return {sum, b - (sum - a)};
}

/// Two halves whose products fit a significand. Masking, unlike Veltkamp's split, cannot overflow.
template <real_lanes V>
VKX_INLINE extended<V> split(const V& x) {
  const V high = from_bits<V>(to_bits(x) & (~typename format<V>::word{0} << (format<V>::digits + 1) / 2));
  return {high, x - high};
}

/// a * b - c for a `c` within a few ULP of the product, as good as exact barring underflow.
template <real_lanes V>
VKX_INLINE V product_error(const V& a, const like<V>& b, const like<V>& c) {
  if (V::family::fuses_multiply_add) return multiply_add(a, b, -c);
  const extended<V> x = split(a);
  const extended<V> y = split(b);
  const V leading = multiply_add(x.high, y.low, multiply_add(x.high, y.high, -c));
  return multiply_add(x.low, y.low, multiply_add(x.low, y.high, leading));
}

template <real_lanes V>
VKX_INLINE extended<V> two_product(const V& a, const like<V>& b) {
  const V product = a * b;
  return {product, product_error(a, b, product)};
}

/// Accurate to about twice the precision of `V`, barring underflow.
template <real_lanes V>
VKX_INLINE extended<V> extended_product(const extended<V>& a, const extended<V>& b) {
  const extended<V> leading = two_product(a.high, b.high);
  return {leading.high, multiply_add(a.high, b.low, multiply_add(a.low, b.high, leading.low))};
}

/// Likewise. The low part makes up for the device's division, so it may be a few ULP of the high one.
template <real_lanes V>
VKX_INLINE extended<V> extended_quotient(const extended<V>& a, const extended<V>& b) {
  const V estimate = a.high / b.high;
  const V excess = multiply_add(estimate, b.low, product_error(estimate, b.high, a.high));
  return {estimate, (a.low - excess) / b.high};
}

/// Below this, a correction term would be subnormal, and a GPU may flush part of it.
template <real_lanes V>
inline constexpr element_t<V> correctable =
    format<V>::min() * format<V>::all_integers * format<V>::all_integers * 16;

/// a / b to half a ULP on any device, or to the device's own 2.5 where `a` or the quotient is tiny. `a` and
/// the quotient are finite, and `b` is far from both ends of the range. If `b` is negative, a zero may lose
/// its sign.
template <real_lanes V>
VKX_INLINE V quotient(const like<V>& a, const V& b) {
  const V estimate = a / b;
  if constexpr (V::family::rounds_division) {
    return estimate;
  } else {
    const V excess = product_error(estimate, b, a);
    // A fused excess is flushed whole or not at all.
    if (V::family::fuses_multiply_add) return multiply_add(-excess, 1 / b, estimate);
    return select(lesser(abs(estimate), abs(a)) > correctable<V>, estimate - excess / b, estimate);
  }
}

/// `quotient` over the whole range. A tiny `b` too leaves it at the device's own error.
template <real_lanes V>
VKX_INLINE V divide(const like<V>& a, const V& b) {
  if constexpr (V::family::rounds_division) {
    return a / b;
  } else {
    // Vulkan bounds the error only where the divisor's reciprocal is a normal number.
    const V scale = select(abs(b) > 4, 0.25, V(1));
    const V dividend = a * scale;
    const V divisor = b * scale;
    const V estimate = dividend / divisor;
    if (V::family::fuses_multiply_add) {
      const V correction = product_error(estimate, divisor, dividend) / divisor;
      return select(abs(correction) < abs(estimate), estimate - correction,
                    estimate);  // not at 0, infinity or NaN
    }
    const V refined = quotient(dividend, divisor);
    return select(isfinite(refined) && abs(b) > correctable<V>, refined, estimate);
  }
}

/// The square root to half a ULP on any device, over the whole range.
template <real_lanes V>
VKX_INLINE V sqrt(const V& x) {
  if constexpr (V::family::rounds_division) {
    return native_sqrt(x);
  } else {
    constexpr auto root_scale = format<V>::all_integers * format<V>::all_integers;
    const auto tiny = x < correctable<V>;
    const V scaled = select(tiny, x * (root_scale * root_scale), x);
    const V estimate = native_sqrt(scaled);
    const V refined = estimate - product_error(estimate, estimate, scaled) / (estimate + estimate);
    // GLSL leaves the root of a negative number undefined.
    const V special = select(x < 0, format<V>::quiet_NaN(), x);
    return select(x > 0 && isfinite(x), select(tiny, refined * (1 / root_scale), refined), special);
  }
}

}  // namespace vkx::detail::math
