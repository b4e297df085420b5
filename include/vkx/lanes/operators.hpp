// The primitives that C++ spells alike for a scalar and for a vector register.
#pragma once

#include <concepts>

#include "vkx/lanes/isa.hpp"
#include "vkx/lanes/lane.hpp"

namespace vkx::detail {

/// Signed overflow is undefined, so these run on the unsigned type.
constexpr bool may_overflow(primitive p) {
  return p == primitive::add || p == primitive::subtract || p == primitive::multiply ||
         p == primitive::negate || p == primitive::shift_left;
}

inline namespace VKX_ISA {

template <primitive P, class R>
VKX_INLINE auto builtin_operator(R a) {
  if constexpr (P == primitive::negate) return -a;
  if constexpr (P == primitive::bit_not) return ~a;
}

template <primitive P, class R>
VKX_INLINE auto builtin_operator(R a, R b) {
  if constexpr (P == primitive::add) return a + b;
  if constexpr (P == primitive::subtract) return a - b;
  if constexpr (P == primitive::multiply) return a * b;
  if constexpr (P == primitive::divide) return a / b;
  if constexpr (P == primitive::lesser) return a < b ? a : b;
  if constexpr (P == primitive::greater) return a > b ? a : b;
  if constexpr (P == primitive::bit_and) return a & b;
  if constexpr (P == primitive::bit_or) return a | b;
  if constexpr (P == primitive::bit_xor) return a ^ b;
  if constexpr (P == primitive::shift_left) return a << b;
  if constexpr (P == primitive::shift_right) return a >> b;
  if constexpr (P == primitive::equal) return a == b;
  if constexpr (P == primitive::not_equal) return a != b;
  if constexpr (P == primitive::less) return a < b;
  if constexpr (P == primitive::less_equal) return a <= b;
}

/// Compilers fuse a product into the next sum by default, and under -ffast-math rewrite anything.
template <primitive P, class T>
inline constexpr bool needs_barrier =
    std::floating_point<T> && (VKX_FAST_MATH || (P == primitive::multiply && VKX_HAS_FMA));

}  // namespace VKX_ISA
}  // namespace vkx::detail
