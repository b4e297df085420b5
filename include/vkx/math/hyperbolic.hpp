// Hyperbolic functions and their inverses.
#pragma once

#include <numbers>
#include <tuple>

#include "vkx/math/exponential.hpp"
#include "vkx/math/logarithm.hpp"

namespace vkx::detail::math {

/// With |x| = k ln(2) / 2 + r, Q = r coth r and h = (2^k - 1) / 2, this is (h (Q + r) + r) / (h (Q + r) + Q).
/// k is rounded down, so that nothing cancels. Any x; 2.5 ULP.
template <real_lanes V>
VKX_INLINE V tanh(const V& x) {
  constexpr double step = std::numbers::ln2 / 2;
  const V size = lesser(V(by_width<V>(10, 20)), abs(x));
  const whole<V> k = nearest_whole<format<V>::bias - 1>(size - 0.4999 * step, 1 / step);
  // One part of ln 2 is enough: tanh flattens faster than the error grows.
  const V r = multiply_add(k.value, -step, size);
  const V square = r * r;
  const V q = multiply_add(square, polynomial<tables::coth>(square), 1);
  const V h = from_exponent_field<V>(k.low_bits) - 0.5;
  const V sum = q + r;
  return flip_sign(quotient(multiply_add(h, sum, r), multiply_add(h, sum, q)), x);
}

template <real_lanes V>
struct sinh_and_cosh {
  V sinh;
  V cosh;

  VKX_INLINE auto fields() { return std::tie(sinh, cosh); }
};

/// The addition theorems on |x| = k ln 2 + r, with 2^(k - 1) taken out so that nothing overflows early.
template <real_lanes V>
VKX_INLINE sinh_and_cosh<V> sinhcosh(const V& x) {
  const auto reduced = reduce_by_ln2<two_biases<V> - 1>(lesser(V(exp_limit<V>), abs(x)));
  const V square = reduced.r * reduced.r;
  const V sinh_rest = multiply_add(square * reduced.r, polynomial<tables::sinh>(square), reduced.correction);
  const V cosh_rest = square * polynomial<tables::cosh>(square);
  const V mirror = from_exponent_field<V>(
      nearest_whole<format<V>::bias>(lesser(reduced.k.value, format<V>::digits), -2).low_bits);  // 4^-k
  // With sign = 1, the sum of e^r and 4^-k e^-r; with -1, their difference.
  const auto combine = [&](const V& signed_mirror) VKX_INLINE_LAMBDA {
    const V even = 1 + signed_mirror;
    const V odd = 1 - signed_mirror;
    const V leading = multiply_add(odd, reduced.exact, even);
    return times_power_of_two(leading + multiply_add(odd, sinh_rest, even * cosh_rest), reduced.k.low_bits);
  };
  return {flip_sign(combine(-mirror), x), combine(mirror)};
}

/// Any x; 1.4 ULP.
template <real_lanes V>
VKX_INLINE V sinh(const V& x) {
  return select(abs(x) < format<V>::epsilon(), x, sinhcosh(x).sinh);
}

/// Any x; 2.1 ULP.
template <real_lanes V>
VKX_INLINE V cosh(const V& x) {
  return sinhcosh(x).cosh;
}

/// ln(1 + a + b). Where `a` is so large that `b` could only equal it, `b` is ignored and may have overflowed.
template <real_lanes V>
VKX_INLINE V log1p_of_twins(const V& a, const V& b) {
  const auto huge = a > 4 * format<V>::all_integers;
  return finite_log1p(two_sum(a, select(huge, 0, b)), select(huge, 1, V(0)));
}

/// ln(1 + |x| + x^2 / (1 + sqrt(1 + x^2))). Any x; 1.2 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE V asinh(V x) {
  const V square = x * x;
  const V size = log1p_of_twins(abs(x), quotient(square, sqrt(square + 1) + 1));
  return select(isfinite(x), flip_sign(size, x), x);
}

/// ln(1 + t + sqrt(t^2 + 2t)) with t = x - 1. NaN below 1; 1.9 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE V acosh(V x) {
  const V t = x - 1;
  const V result = log1p_of_twins(t, sqrt(multiply_add(t, t, t + t)));
  return select(x < 1, format<V>::quiet_NaN(), select(isfinite(x), result, x));
}

/// ln(1 + 2|x| + 2x^2 / (1 - |x|)) / 2. NaN beyond 1; 1.2 ULP.
template <real_lanes V>
VKX_FLAT_OUTLINE V atanh(V x) {
  const V size = abs(x);
  const V twice = size + size;
  const V inside = finite_log1p(two_sum(twice, quotient(twice * size, 1 - size))) * 0.5;
  const V outside = select(size == 1, format<V>::infinity(), V(format<V>::quiet_NaN()));
  return flip_sign(select(size < 1, inside, outside), x);
}

}  // namespace vkx::detail::math
