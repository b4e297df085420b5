// A complex value as a pair of real lanes, with the arithmetic that needs no care for range.
#pragma once

#include <tuple>
#include <type_traits>

#include "vkx/lanes/lane.hpp"

namespace vkx::detail::math {

template <real_lanes V>
struct complex {
  using part = V;
  using family = typename V::family;

  V re;
  V im;

  VKX_INLINE auto fields() { return std::tie(re, im); }

  friend VKX_INLINE complex operator-(const complex& z) { return {-z.re, -z.im}; }
  friend VKX_INLINE complex operator+(const complex& a, const complex& b) {
    return {a.re + b.re, a.im + b.im};
  }
  friend VKX_INLINE complex operator-(const complex& a, const complex& b) {
    return {a.re - b.re, a.im - b.im};
  }
  friend VKX_INLINE complex operator*(const complex& a, const complex& b) {
    return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
  }
  friend VKX_INLINE mask_t<V> operator==(const complex& a, const complex& b) {
    return a.re == b.re && a.im == b.im;
  }
  friend VKX_INLINE mask_t<V> operator!=(const complex& a, const complex& b) { return !(a == b); }

  friend VKX_INLINE complex operator+(const complex& z, const V& x) { return {z.re + x, z.im}; }
  friend VKX_INLINE complex operator+(const V& x, const complex& z) { return z + x; }
  friend VKX_INLINE complex operator-(const complex& z, const V& x) { return {z.re - x, z.im}; }
  friend VKX_INLINE complex operator-(const V& x, const complex& z) { return {x - z.re, -z.im}; }
  friend VKX_INLINE complex operator*(const complex& z, const V& x) { return {z.re * x, z.im * x}; }
  friend VKX_INLINE complex operator*(const V& x, const complex& z) { return z * x; }
};

template <class Z>
concept complex_lanes = std::same_as<Z, complex<typename Z::part>>;

template <real_lanes V>
VKX_INLINE complex<V> conj(const complex<V>& z) {
  return {z.re, -z.im};
}

/// Reflects in the diagonal, which turns sinh into sin and the like, signed zeros included.
template <real_lanes V>
VKX_INLINE complex<V> mirrored(const complex<V>& z) {
  return {z.im, z.re};
}

template <real_lanes V>
VKX_INLINE mask_t<V> is_zero(const complex<V>& z) {
  return z.re == 0 && z.im == 0;
}

template <lanes V>
VKX_INLINE mask_t<V> is_zero(const V& x) {
  return x == 0;
}

/// Real or complex zeros.
template <class V>
VKX_INLINE V zeros() {
  if constexpr (lanes<V>) {
    return 0;
  } else {
    return {0, 0};
  }
}

/// A product in which zero beats infinity and NaN.
template <class V>
VKX_INLINE V strict_product(const V& a, const V& b) {
  return select(is_zero(a) || is_zero(b), zeros<V>(), a * b);
}

}  // namespace vkx::detail::math
