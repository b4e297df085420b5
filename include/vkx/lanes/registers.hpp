// What vector extensions cannot say, or say slowly: x86 instructions, each beside a portable form.
#pragma once

#include "vkx/lanes/isa.hpp"

#if VKX_REGISTER_BYTES != 0

#include <bit>
#include <cmath>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

#include "vkx/lanes/x86.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {
namespace reg {

inline constexpr std::size_t bytes = VKX_REGISTER_BYTES;

template <class T, std::size_t Bytes>
struct vector_type {
  using type [[gnu::vector_size(Bytes)]] = T;
};

/// A register's worth of `T`, or part of one.
template <class T, std::size_t Bytes = bytes>
using of = typename vector_type<T, Bytes>::type;

template <class R>
inline constexpr std::size_t length = sizeof(R) / sizeof(std::declval<R>()[0]);

template <class To, class From>
VKX_INLINE To as(From x) {
  return __builtin_bit_cast(To, x);
}

template <class R>
VKX_INLINE R load(const std::byte* from) {
  R x;
  std::memcpy(&x, from, sizeof x);
  return x;
}

template <class T, std::size_t... I>
VKX_INLINE of<T> repeat(T value, std::index_sequence<I...> /*lanes*/) {
  return of<T>{(static_cast<void>(I), value)...};
}

/// Lanes `First`, `First + Step`, ... of `a` followed by `b`.
template <std::size_t First, std::size_t Step, class R, std::size_t... I>
VKX_INLINE auto pick(R a, R b, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + I * Step)...);
}

/// Each lane changes places with the one whose number differs in the bit `Distance`.
template <std::size_t Distance, class R, std::size_t... I>
VKX_INLINE R exchanged(R x, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(x, x, (I ^ Distance)...);
}

/// a[First], b[First], a[First + 1], b[First + 1], ..., anew within each group of `Group` lanes if it is
/// given.
template <std::size_t First, std::size_t Group = 64, class R, std::size_t... I>
VKX_INLINE R interleave(R a, R b, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (I / Group * Group + First + I % Group / 2 + I % 2 * length<R>)...);
}

/// A register of 16-byte parts that lie `step` bytes apart.
template <class T, std::size_t Bytes>
VKX_INLINE of<T, Bytes> load_parts(const std::byte* from, std::int64_t step) {
  if constexpr (Bytes == 16) {
    return load<of<T, Bytes>>(from);
#if defined(VKX_X86) && VKX_REGISTER_BYTES >= 32 && !defined(__clang__)
  } else if constexpr (Bytes == 32) {  // g++ then inserts straight from memory
    const auto lower = __builtin_ia32_ps256_ps(load<of<float, 16>>(from));
    const auto upper = load<of<float, 16>>(from + step);
    return as<of<T, Bytes>>(__builtin_ia32_vinsertf128_ps256(lower, upper, 1));
#endif
  } else {
    return pick<0, 1>(load_parts<T, Bytes / 2>(from, step),
                      load_parts<T, Bytes / 2>(from + std::int64_t{Bytes / 32} * step, step),
                      std::make_index_sequence<Bytes / sizeof(T)>{});
  }
}

/// The 16 bytes of columns at the start of some rows, each column in a register.
template <class T>
struct columns {
  static constexpr std::int64_t count = 16 / sizeof(T);
  of<T> each[count];  // NOLINT(modernize-avoid-c-arrays): a template argument loses vector_size

  VKX_INLINE columns(const std::byte* first_row, std::int64_t pitch) {
    constexpr std::make_index_sequence<length<of<T>>> every_lane;
    VKX_UNROLL
    for (std::int64_t i = 0; i < count; ++i)
      each[i] = load_parts<T, bytes>(first_row + i * pitch, count * pitch);
    VKX_UNROLL
    for (std::int64_t round = 1; round < count; round *= 2) {
      const columns old = *this;
      VKX_UNROLL
      for (std::int64_t i = 0; i < count / 2; ++i) {
        each[2 * i] = interleave<0, count>(old.each[i], old.each[i + count / 2], every_lane);
        each[2 * i + 1] = interleave<count / 2, count>(old.each[i], old.each[i + count / 2], every_lane);
      }
    }
  }
};

#ifdef VKX_X86

VKX_INLINE of<float> sqrt(of<float> a) { return VKX_X86_FLOAT(sqrt, ps, a); }
VKX_INLINE of<double> sqrt(of<double> a) { return VKX_X86_FLOAT(sqrt, pd, a); }
VKX_INLINE of<float> lesser(of<float> a, of<float> b) { return VKX_X86_FLOAT(min, ps, a, b); }
VKX_INLINE of<double> lesser(of<double> a, of<double> b) { return VKX_X86_FLOAT(min, pd, a, b); }
VKX_INLINE of<float> greater(of<float> a, of<float> b) { return VKX_X86_FLOAT(max, ps, a, b); }
VKX_INLINE of<double> greater(of<double> a, of<double> b) { return VKX_X86_FLOAT(max, pd, a, b); }

/// The products of the lower halves.
VKX_INLINE of<std::uint64_t> multiply_lower(of<std::uint64_t> a, of<std::uint64_t> b) {
  return as<of<std::uint64_t>>(VKX_X86_PRODUCTS(as<of<int>>(a), as<of<int>>(b)));
}

VKX_INLINE bool any(of<std::int32_t> mask) { return VKX_X86_SIGNS(mask) != 0; }

/// Stores a register, or part of one, past the cache. `to` is a multiple of its size.
template <class R>
VKX_INLINE void stream(std::byte* to, R x) {
  if constexpr (sizeof x < 16) {
    std::memcpy(to, &x, sizeof x);
  } else {
    using floats = of<float, sizeof x>;
#ifdef __clang__
    __builtin_nontemporal_store(as<floats>(x), reinterpret_cast<floats*>(to));
#else
    if constexpr (sizeof x == 16) __builtin_ia32_movntps(reinterpret_cast<float*>(to), as<floats>(x));
    if constexpr (sizeof x == 32) __builtin_ia32_movntps256(reinterpret_cast<float*>(to), as<floats>(x));
    if constexpr (sizeof x == 64) __builtin_ia32_movntps512(reinterpret_cast<float*>(to), as<floats>(x));
#endif
  }
}

inline void finish_streaming() { __builtin_ia32_sfence(); }

#else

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

VKX_INLINE of<std::uint64_t> multiply_lower(of<std::uint64_t> a, of<std::uint64_t> b) {
  return (a & 0xffffffffU) * (b & 0xffffffffU);
}

VKX_INLINE bool any(of<std::int32_t> mask) {
  const auto words = as<of<std::uint64_t>>(mask);
  std::uint64_t merged = 0;
  VKX_UNROLL
  for (std::size_t i = 0; i < length<of<std::uint64_t>>; ++i) merged |= words[i];
  return merged != 0;
}

template <class R>
VKX_INLINE void stream(std::byte* to, R x) {
  std::memcpy(to, &x, sizeof x);
}

inline void finish_streaming() {}

#endif

#if defined(VKX_X86) && VKX_USES_FMA
VKX_INLINE of<float> multiply_add(of<float> a, of<float> b, of<float> c) { return VKX_X86_FMA(ps, a, b, c); }
VKX_INLINE of<double> multiply_add(of<double> a, of<double> b, of<double> c) {
  return VKX_X86_FMA(pd, a, b, c);
}
#else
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
#endif

VKX_INLINE of<std::uint32_t> multiply_high(of<std::uint32_t> a, of<std::uint32_t> b) {
  const auto x = as<of<std::uint64_t>>(a);
  const auto y = as<of<std::uint64_t>>(b);
  return as<of<std::uint32_t>>(multiply_lower(x, y) >> 32 | (multiply_lower(x >> 32, y >> 32) & ~0ULL << 32));
}

/// No processor divides vectors of integers, but a double holds these exactly. The added half keeps a whole
/// quotient from slipping below itself if the compiler multiplies by a reciprocal.
VKX_INLINE of<std::uint32_t> divide(of<std::uint32_t> a, of<std::uint32_t> b) {
  using wide = of<double, 2 * bytes>;
  return __builtin_convertvector((__builtin_convertvector(a, wide) + 0.5) / __builtin_convertvector(b, wide),
                                 of<std::uint32_t>);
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

/// A register of 8- or 16-bit values, each zero-extended.
template <std::unsigned_integral Narrow>
VKX_INLINE of<std::uint32_t> load_widened(const std::byte* from) {
  using result = of<std::uint32_t>;
  constexpr std::size_t stored_bytes = length<result> * sizeof(Narrow);
#if defined(VKX_X86) && VKX_REGISTER_BYTES >= 32
  if constexpr (stored_bytes == 8) {
    const auto stored = as<of<char, 16>>(of<long long, 16>{load<long long>(from), 0});
    return as<result>(VKX_X86_WIDEN(8, b, stored));
  } else if constexpr (sizeof(Narrow) == 1) {
    const auto stored = load<of<char, stored_bytes>>(from);
    return as<result>(VKX_X86_WIDEN(8, b, stored));
  } else {
    const auto stored = load<of<short, stored_bytes>>(from);
    return as<result>(VKX_X86_WIDEN(16, w, stored));
  }
#else
  // One doubling at a time: g++ turns a fourfold one into scalar code.
  const auto halves =
      __builtin_convertvector(load<of<Narrow, stored_bytes>>(from), of<std::uint16_t, bytes / 2>);
  return __builtin_convertvector(halves, result);
#endif
}

/// The lower 8 or 16 bits of each lane of a register or part of one.
template <std::unsigned_integral Narrow, class R>
VKX_INLINE auto narrowed(R x) {
  return __builtin_convertvector(__builtin_convertvector(x, of<std::uint16_t, length<R> * 2>),
                                 of<Narrow, length<R> * sizeof(Narrow)>);
}

/// Those of `a`, then those of `b`.
template <std::unsigned_integral Narrow>
VKX_INLINE auto narrowed(of<std::uint32_t> a, of<std::uint32_t> b) {
  using halves = of<std::uint16_t>;
  constexpr std::size_t lower = std::endian::native == std::endian::little ? 0 : 1;
  return narrowed<Narrow>(
      pick<lower, 2>(as<halves>(a), as<halves>(b), std::make_index_sequence<length<halves>>{}));
}

#if defined(VKX_X86) && VKX_REGISTER_BYTES == 32 && !defined(__clang__)
/// A third fewer instructions than g++ finds. A byte shuffle stays within each half of a register.
template <>
VKX_INLINE auto narrowed<std::uint8_t>(of<std::uint32_t> a, of<std::uint32_t> b) {
  const auto lowest_bytes = [](of<std::uint32_t> x) {
    const auto order = as<of<char>>(of<int>{} + 0x0c080400);
    return as<of<int>>(__builtin_ia32_pshufb256(as<of<char>>(x), order));
  };
  const auto mixed = as<of<long long>>(__builtin_ia32_pblendd256(lowest_bytes(a), lowest_bytes(b), 0xaa));
  const auto lower = as<of<int, 16>>(__builtin_ia32_extract128i256(mixed, 0));
  const auto upper = as<of<int, 16>>(__builtin_ia32_extract128i256(mixed, 1));
  return as<of<std::uint8_t, 16>>(__builtin_ia32_punpckldq128(lower, upper));
}
#endif

}  // namespace reg
}  // namespace VKX_ISA
}  // namespace vkx::detail

#undef VKX_X86
#undef VKX_X86_FLOAT
#undef VKX_X86_FMA
#undef VKX_X86_PRODUCTS
#undef VKX_X86_SIGNS
#undef VKX_X86_WIDEN
#undef VKX_X86_WIDEST
#endif
