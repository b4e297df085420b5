// The opcodes that C++ spells alike for a scalar and for a vector register.
#pragma once

#include <concepts>

#include "vkx/lanes/isa.hpp"
#include "vkx/lanes/lane.hpp"

namespace vkx::detail {

/// Signed overflow is undefined, so these run on the unsigned type.
constexpr bool may_overflow(opcode p) {
  return p == opcode::add || p == opcode::subtract || p == opcode::multiply || p == opcode::negate ||
         p == opcode::shift_left;
}

inline namespace VKX_ISA {

template <opcode P, class R>
VKX_INLINE auto builtin_operator(R a) {
  if constexpr (P == opcode::negate) return -a;
  if constexpr (P == opcode::bit_not) return ~a;
}

template <opcode P, class R>
VKX_INLINE auto builtin_operator(R a, R b) {
  if constexpr (P == opcode::add) return a + b;
  if constexpr (P == opcode::subtract) return a - b;
  if constexpr (P == opcode::multiply) return a * b;
  if constexpr (P == opcode::divide) return a / b;
  if constexpr (P == opcode::lesser) return a < b ? a : b;
  if constexpr (P == opcode::greater) return a > b ? a : b;
  if constexpr (P == opcode::bit_and) return a & b;
  if constexpr (P == opcode::bit_or) return a | b;
  if constexpr (P == opcode::bit_xor) return a ^ b;
  if constexpr (P == opcode::shift_left) return a << b;
  if constexpr (P == opcode::shift_right) return a >> b;
  if constexpr (P == opcode::equal) return a == b;
  if constexpr (P == opcode::not_equal) return a != b;
  if constexpr (P == opcode::less) return a < b;
  if constexpr (P == opcode::less_equal) return a <= b;
}

/// Compilers fuse a product into the next sum by default, and under -ffast-math rewrite anything.
template <opcode P, class T>
inline constexpr bool needs_barrier =
    std::floating_point<T> && (VKX_FAST_MATH || (P == opcode::multiply && VKX_HAS_FMA));

}  // namespace VKX_ISA
}  // namespace vkx::detail
