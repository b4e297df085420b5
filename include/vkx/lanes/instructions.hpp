// What vector extensions cannot say, or say slowly. Each portable form is a template, so that it gives way to
// a processor's own in `x86.hpp` or `neon.hpp`.
#pragma once

#include "vkx/lanes/neon.hpp"
#include "vkx/lanes/x86.hpp"

#if VKX_REGISTER_BYTES != 0

#include <bit>
#include <cmath>
#include <concepts>

namespace vkx::detail {
inline namespace VKX_ISA {
namespace reg {

template <class R>
VKX_INLINE R sqrt(R x) {
  VKX_UNROLL
  for (std::size_t i = 0; i < length<R>; ++i) x[i] = std::sqrt(x[i]);
  return x;
}

template <class R>
VKX_INLINE R lesser(R a, R b) {
  return a < b ? a : b;
}

template <class R>
VKX_INLINE R greater(R a, R b) {
  return a > b ? a : b;
}

template <class R>
VKX_INLINE R multiply(R a, R b) {
  return a * b;
}

template <class R>
VKX_INLINE R divide(R a, R b) {
  return a / b;
}

/// The products of the lower halves of 64-bit lanes.
template <class R>
VKX_INLINE R multiply_lower(R a, R b) {
  return (a & 0xffffffffU) * (b & 0xffffffffU);
}

template <class Mask>
VKX_INLINE bool any(Mask mask) {
  const auto words = as<of<std::uint64_t>>(mask);
  std::uint64_t merged = 0;
  VKX_UNROLL
  for (std::size_t i = 0; i < length<of<std::uint64_t>>; ++i) merged |= words[i];
  return merged != 0;
}

template <class R>
VKX_INLINE R multiply_add(R a, R b, R c) {
  if constexpr (VKX_USES_FMA) {
    VKX_UNROLL
    for (std::size_t i = 0; i < length<R>; ++i) a[i] = std::fma(a[i], b[i], c[i]);
    return a;
  } else {
    return opaque(a * b) + c;
  }
}

// These have no portable form: without them, `math/` composes them from other opcodes.
template <class R>
R round(R x) = delete;
template <class R>
R floor(R x) = delete;
template <class R>
of<float> from_float16(R x) = delete;
template <class R>
R to_float16(R x) = delete;

#if !VKX_X86
template <class R>
VKX_INLINE void stream(std::byte* to, R x) {
  std::memcpy(to, &x, sizeof x);
}

inline void finish_streaming() {}
#endif

#if !VKX_NEON
/// The lanes of half 0 or 1, as a type that is twice as wide.
template <class To, class R>
VKX_INLINE of<To> converted_half(R x, std::size_t half) {
  constexpr std::make_index_sequence<length<R> / 2> lanes;
  return __builtin_convertvector(half == 0 ? pick<0, 1>(x, x, lanes) : pick<length<R> / 2, 1>(x, x, lanes),
                                 of<To>);
}

/// The lanes of `a` and then of `b`, as a type that is half as wide.
template <class To, class R>
VKX_INLINE of<To> converted_pair(R a, R b) {
  using half = of<To, bytes / 2>;
  return pick<0, 1>(__builtin_convertvector(a, half), __builtin_convertvector(b, half),
                    std::make_index_sequence<2 * length<R>>{});
}
#endif

VKX_INLINE of<std::uint32_t> multiply_high(of<std::uint32_t> a, of<std::uint32_t> b) {
  const auto x = as<of<std::uint64_t>>(a);
  const auto y = as<of<std::uint64_t>>(b);
  return as<of<std::uint32_t>>(multiply_lower(x, y) >> 32 | (multiply_lower(x >> 32, y >> 32) & ~0ULL << 32));
}

/// No processor divides vectors of integers, but a double holds these exactly. The added half keeps a whole
/// quotient from slipping below itself if the compiler multiplies by a reciprocal.
VKX_INLINE of<std::uint32_t> divide(of<std::uint32_t> a, of<std::uint32_t> b) {
#if VKX_NEON
  return converted_pair<std::uint32_t>((converted_half<double>(a, 0) + 0.5) / converted_half<double>(b, 0),
                                       (converted_half<double>(a, 1) + 0.5) / converted_half<double>(b, 1));
#else
  using wide = of<double, 2 * bytes>;
  return __builtin_convertvector((__builtin_convertvector(a, wide) + 0.5) / __builtin_convertvector(b, wide),
                                 of<std::uint32_t>);
#endif
}

/// Whether the compiler can tell that every bit is clear.
template <class R>
VKX_INLINE bool is_known_zero(R x) {
  return __builtin_constant_p(x) && !any(as<of<std::int32_t>>(x) != 0);
}

template <class Mask, class R>
VKX_INLINE R select(Mask mask, R if_true, R if_false) {
#ifdef __AVX2__
  // A blend takes a multiplier's turn, and clearing bits does not.
  if (!is_known_zero(if_true) && !is_known_zero(if_false)) return mask < 0 ? if_true : if_false;
#endif
  return as<R>((mask & as<Mask>(if_true)) | (~mask & as<Mask>(if_false)));
}

/// 8- or 16-bit values, each zero-extended. One doubling at a time: g++ turns a fourfold one into scalar
/// code.
template <class R>
VKX_INLINE of<std::uint32_t> widened(R x) {
  return __builtin_convertvector(__builtin_convertvector(x, halves), of<std::uint32_t>);
}

/// The lower 8 or 16 bits of each lane of a register or part of one.
template <std::unsigned_integral Narrow, class R>
VKX_INLINE auto narrowed(R x) {
  return __builtin_convertvector(__builtin_convertvector(x, of<std::uint16_t, length<R> * 2>),
                                 of<Narrow, length<R> * sizeof(Narrow)>);
}

/// The lower 16 bits of each lane of `a`, then those of `b`.
VKX_INLINE of<std::uint16_t> lower_halves(of<std::uint32_t> a, of<std::uint32_t> b) {
  using both = of<std::uint16_t>;
  constexpr std::size_t lower = std::endian::native == std::endian::little ? 0 : 1;
  return pick<lower, 2>(as<both>(a), as<both>(b), std::make_index_sequence<length<both>>{});
}

template <class R>
VKX_INLINE auto lowest_bytes(R a, R b) {
  return narrowed<std::uint8_t>(lower_halves(a, b));
}

}  // namespace reg
}  // namespace VKX_ISA
}  // namespace vkx::detail

#endif
