// What vector extensions cannot say, or say slowly: x86 intrinsics, each beside a portable form.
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

#if defined(__SSE2__) && !defined(VKX_NO_INTRINSICS)
#if VKX_REGISTER_BYTES == 16 && !VKX_HAS_FMA
#include <emmintrin.h>
#elif VKX_REGISTER_BYTES == 32 && !defined(__clang__) && !defined(_IMMINTRIN_H_INCLUDED)
// The rest of <immintrin.h> would be a tenth of a small program's compile time.
// It can still be included later.
#define _IMMINTRIN_H_INCLUDED  // NOLINT(bugprone-reserved-identifier)
// clang-format off
#include <smmintrin.h>
#include <avxintrin.h>
#include <avx2intrin.h>
#include <fmaintrin.h>
// clang-format on
#undef _IMMINTRIN_H_INCLUDED
#else
#include <immintrin.h>
#endif
#if VKX_REGISTER_BYTES == 64
#define VKX_X86(name) _mm512_##name
#elif VKX_REGISTER_BYTES == 32
#define VKX_X86(name) _mm256_##name
#else
#define VKX_X86(name) _mm_##name
#endif
// g++ 12 warns of an undefined register inside some of its AVX-512 intrinsics, and a precompiled header loses
// any pragma against that. With a full mask they are the same instructions.
#if VKX_REGISTER_BYTES == 64
#define VKX_X86_WHOLE(name, mask_bits, ...) _mm512_maskz_##name((1U << (mask_bits)) - 1, __VA_ARGS__)
#else
#define VKX_X86_WHOLE(name, mask_bits, ...) VKX_X86(name)(__VA_ARGS__)
#endif
#endif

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
#if defined(VKX_X86) && VKX_REGISTER_BYTES >= 32
  } else if constexpr (Bytes == 32) {  // g++ then inserts straight from memory
    const __m256 lower = _mm256_castps128_ps256(load<of<float, 16>>(from));
    const auto upper = load<of<float, 16>>(from + step);
    return as<of<T, Bytes>>(_mm256_insertf128_ps(lower, upper, 1));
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
using integers = of<long long>;

VKX_INLINE of<float> sqrt(of<float> x) { return VKX_X86_WHOLE(sqrt_ps, 16, x); }
VKX_INLINE of<double> sqrt(of<double> x) { return VKX_X86_WHOLE(sqrt_pd, 8, x); }
VKX_INLINE of<float> lesser(of<float> a, of<float> b) { return VKX_X86_WHOLE(min_ps, 16, a, b); }
VKX_INLINE of<double> lesser(of<double> a, of<double> b) { return VKX_X86_WHOLE(min_pd, 8, a, b); }
VKX_INLINE of<float> greater(of<float> a, of<float> b) { return VKX_X86_WHOLE(max_ps, 16, a, b); }
VKX_INLINE of<double> greater(of<double> a, of<double> b) { return VKX_X86_WHOLE(max_pd, 8, a, b); }

/// The products of the lower halves.
VKX_INLINE of<std::uint64_t> multiply_lower(of<std::uint64_t> a, of<std::uint64_t> b) {
  return as<of<std::uint64_t>>(VKX_X86_WHOLE(mul_epu32, 8, as<integers>(a), as<integers>(b)));
}

VKX_INLINE bool any(of<std::int32_t> mask) {
#if VKX_REGISTER_BYTES == 64
  return _mm512_movepi32_mask(as<integers>(mask)) != 0;
#else
  return VKX_X86(movemask_ps)(as<of<float>>(mask)) != 0;
#endif
}

/// Stores a register, or part of one, past the cache. `to` is a multiple of its size.
template <class R>
VKX_INLINE void stream(std::byte* to, R x) {
  if constexpr (sizeof x == bytes) {
    VKX_X86(stream_ps)(reinterpret_cast<float*>(to), as<of<float, sizeof x>>(x));
  } else if constexpr (sizeof x == 32) {
    _mm256_stream_ps(reinterpret_cast<float*>(to), as<of<float, sizeof x>>(x));
  } else if constexpr (sizeof x == 16) {
    _mm_stream_ps(reinterpret_cast<float*>(to), as<of<float, sizeof x>>(x));
  } else {
    std::memcpy(to, &x, sizeof x);
  }
}

inline void finish_streaming() { _mm_sfence(); }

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

#if defined(VKX_X86) && VKX_HAS_FMA
VKX_INLINE of<float> multiply_add(of<float> a, of<float> b, of<float> c) {
  return VKX_X86(fmadd_ps)(a, b, c);
}
VKX_INLINE of<double> multiply_add(of<double> a, of<double> b, of<double> c) {
  return VKX_X86(fmadd_pd)(a, b, c);
}
#else
template <class R>
VKX_INLINE R multiply_add(R a, R b, R c) {
  if constexpr (VKX_HAS_FMA) {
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
    return as<result>(VKX_X86_WHOLE(cvtepu8_epi32, 16, _mm_loadu_si64(from)));
  } else if constexpr (sizeof(Narrow) == 1) {
    return as<result>(VKX_X86_WHOLE(cvtepu8_epi32, 16, load<of<long long, stored_bytes>>(from)));
  } else {
    return as<result>(VKX_X86_WHOLE(cvtepu16_epi32, 16, load<of<long long, stored_bytes>>(from)));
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

#if defined(VKX_X86) && VKX_REGISTER_BYTES == 32
/// A third fewer instructions than g++ finds. A byte shuffle stays within each half of a register.
template <>
VKX_INLINE auto narrowed<std::uint8_t>(of<std::uint32_t> a, of<std::uint32_t> b) {
  const __m256i lowest_bytes = _mm256_set1_epi32(0x0c080400);
  const __m256i mixed = _mm256_blend_epi32(_mm256_shuffle_epi8(as<integers>(a), lowest_bytes),
                                           _mm256_shuffle_epi8(as<integers>(b), lowest_bytes), 0xaa);
  return as<of<std::uint8_t, 16>>(
      _mm_unpacklo_epi32(_mm256_castsi256_si128(mixed), _mm256_extracti128_si256(mixed, 1)));
}
#endif

}  // namespace reg
}  // namespace VKX_ISA
}  // namespace vkx::detail

#undef VKX_X86
#undef VKX_X86_WHOLE
#endif
