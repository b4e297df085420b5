// The x86 forms of `instructions.hpp`, for the widest registers in use.
//
// g++ gets the built-in functions behind the intrinsics, as <immintrin.h> would be a fifth of a small
// program's compile time. Clang renames its built-in functions between versions, so it gets the intrinsics.
#pragma once

#include "vkx/lanes/registers.hpp"

#if VKX_X86

// VKX_X86_FLOAT(name, type, a, ...)   sqrt, min or max, where `type` is ps or pd
// VKX_X86_FMA(type, a, b, c)          a * b + c
// VKX_X86_PRODUCTS(a, b)              the 64-bit products of the even 32-bit lanes
// VKX_X86_SIGNS(x)                    the top bit of each 32-bit lane
// VKX_X86_WIDEN(bits, letter, x)      lanes of 8 (b) or 16 (w) bits, extended to 32 with zeros
// VKX_X86_ROUND(type, a, mode)        to a whole number
// VKX_X86_FROM_HALVES(x), VKX_X86_TO_HALVES(x)
#ifdef __clang__
#include <immintrin.h>

#if VKX_REGISTER_BYTES == 64
#define VKX_X86_WIDEST(name) _mm512_##name
#define VKX_X86_SIGNS(x) _mm512_movepi32_mask(as<of<long long>>(x))
#define VKX_X86_ROUND(type, a, mode) _mm512_roundscale_##type(a, mode)
#elif VKX_REGISTER_BYTES == 32
#define VKX_X86_WIDEST(name) _mm256_##name
#define VKX_X86_SIGNS(x) _mm256_movemask_ps(as<of<float>>(x))
#define VKX_X86_ROUND(type, a, mode) _mm256_round_##type(a, mode)
#else
#define VKX_X86_WIDEST(name) _mm_##name
#define VKX_X86_SIGNS(x) _mm_movemask_ps(as<of<float>>(x))
#endif
#define VKX_X86_FLOAT(name, type, ...) VKX_X86_WIDEST(name##_##type)(__VA_ARGS__)
#define VKX_X86_FMA(type, a, b, c) VKX_X86_WIDEST(fmadd_##type)(a, b, c)
#define VKX_X86_PRODUCTS(a, b) VKX_X86_WIDEST(mul_epu32)(as<of<long long>>(a), as<of<long long>>(b))
#define VKX_X86_WIDEN(bits, letter, x) VKX_X86_WIDEST(cvtepu##bits##_epi32)(as<of<long long, sizeof x>>(x))
#define VKX_X86_FROM_HALVES(x) VKX_X86_WIDEST(cvtph_ps)(as<of<long long, bytes / 2>>(x))
#define VKX_X86_TO_HALVES(x) VKX_X86_WIDEST(cvtps_ph)(x, 0)

#elif VKX_REGISTER_BYTES == 64
// These also take the value of the lanes that a mask leaves out, that mask, and 4 for the current rounding.
#define VKX_X86_FLOAT(name, type, ...) __builtin_ia32_##name##type##512_mask(__VA_ARGS__, a, -1, 4)
#define VKX_X86_FMA(type, a, b, c) __builtin_ia32_vfmadd##type##512_mask(a, b, c, -1, 4)
#define VKX_X86_PRODUCTS(a, b) __builtin_ia32_pmuludq512_mask(a, b, of<long long>{}, -1)
#define VKX_X86_SIGNS(x) __builtin_ia32_cvtd2mask512(x)
#define VKX_X86_WIDEN(bits, letter, x) __builtin_ia32_pmovzx##letter##d512_mask(x, of<int>{}, -1)
#define VKX_X86_ROUND(type, a, mode) __builtin_ia32_rndscale##type##_mask(a, mode, a, -1, 4)
#define VKX_X86_FROM_HALVES(x) __builtin_ia32_vcvtph2ps512_mask(as<of<short, 32>>(x), of<float>{}, -1, 4)
#define VKX_X86_TO_HALVES(x) __builtin_ia32_vcvtps2ph512_mask(x, 0, of<short, 32>{}, -1)

#elif VKX_REGISTER_BYTES == 32
#define VKX_X86_FLOAT(name, type, ...) __builtin_ia32_##name##type##256(__VA_ARGS__)
#define VKX_X86_FMA(type, a, b, c) __builtin_ia32_vfmadd##type##256(a, b, c)
#define VKX_X86_PRODUCTS(a, b) __builtin_ia32_pmuludq256(a, b)
#define VKX_X86_SIGNS(x) __builtin_ia32_movmskps256(as<of<float>>(x))
#define VKX_X86_WIDEN(bits, letter, x) __builtin_ia32_pmovzx##letter##d256(x)
#define VKX_X86_ROUND(type, a, mode) __builtin_ia32_round##type##256(a, mode)
#define VKX_X86_FROM_HALVES(x) __builtin_ia32_vcvtph2ps256(as<of<short, 16>>(x))
#define VKX_X86_TO_HALVES(x) __builtin_ia32_vcvtps2ph256(x, 0)

#else
#define VKX_X86_FLOAT(name, type, ...) __builtin_ia32_##name##type(__VA_ARGS__)
#define VKX_X86_FMA(type, a, b, c) __builtin_ia32_vfmadd##type(a, b, c)
#define VKX_X86_PRODUCTS(a, b) __builtin_ia32_pmuludq128(a, b)
#define VKX_X86_SIGNS(x) __builtin_ia32_movmskps(as<of<float>>(x))
#endif

namespace vkx::detail {
inline namespace VKX_ISA {
namespace reg {

#if VKX_FAST_MATH
/// The compiler would refine an estimate of the reciprocal, which flushes to zero near the ends of the range.
VKX_INLINE of<float> divide(of<float> a, of<float> b) {
#ifdef __AVX__
  asm("vdivps {%1, %0, %0|%0, %0, %1}" : "+v"(a) : "v"(b));
#else
  asm("divps {%1, %0|%0, %1}" : "+x"(a) : "x"(b));
#endif
  return a;
}
#endif

VKX_INLINE of<float> sqrt(of<float> a) { return VKX_X86_FLOAT(sqrt, ps, a); }
VKX_INLINE of<double> sqrt(of<double> a) { return VKX_X86_FLOAT(sqrt, pd, a); }
VKX_INLINE of<float> lesser(of<float> a, of<float> b) { return VKX_X86_FLOAT(min, ps, a, b); }
VKX_INLINE of<double> lesser(of<double> a, of<double> b) { return VKX_X86_FLOAT(min, pd, a, b); }
VKX_INLINE of<float> greater(of<float> a, of<float> b) { return VKX_X86_FLOAT(max, ps, a, b); }
VKX_INLINE of<double> greater(of<double> a, of<double> b) { return VKX_X86_FLOAT(max, pd, a, b); }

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

#if VKX_USES_FMA
VKX_INLINE of<float> multiply_add(of<float> a, of<float> b, of<float> c) { return VKX_X86_FMA(ps, a, b, c); }
VKX_INLINE of<double> multiply_add(of<double> a, of<double> b, of<double> c) {
  return VKX_X86_FMA(pd, a, b, c);
}
#endif

#if VKX_HAS_ROUNDING
VKX_INLINE of<float> round(of<float> a) { return VKX_X86_ROUND(ps, a, 8); }
VKX_INLINE of<double> round(of<double> a) { return VKX_X86_ROUND(pd, a, 8); }
VKX_INLINE of<float> floor(of<float> a) { return VKX_X86_ROUND(ps, a, 9); }
VKX_INLINE of<double> floor(of<double> a) { return VKX_X86_ROUND(pd, a, 9); }
#endif

#if VKX_HAS_FLOAT16
VKX_INLINE of<float> from_float16(halves x) { return VKX_X86_FROM_HALVES(x); }
VKX_INLINE halves to_float16(of<float> x) { return as<halves>(VKX_X86_TO_HALVES(x)); }
#endif

#if VKX_REGISTER_BYTES >= 32
VKX_INLINE of<std::uint32_t> widened(halves x) {
  const auto stored = as<of<short, sizeof x>>(x);
  return as<of<std::uint32_t>>(VKX_X86_WIDEN(16, w, stored));
}

VKX_INLINE of<std::uint32_t> widened(of<std::uint8_t, bytes / 4> x) {
#if VKX_REGISTER_BYTES == 32
  const auto stored = as<of<char, 16>>(of<long long, 16>{as<long long>(x), 0});
#else
  const auto stored = as<of<char, 16>>(x);
#endif
  return as<of<std::uint32_t>>(VKX_X86_WIDEN(8, b, stored));
}
#endif

#if VKX_REGISTER_BYTES == 32 && !defined(__clang__)
/// A third fewer instructions than g++ finds. A byte shuffle stays within each half of a register.
VKX_INLINE of<std::uint8_t, 16> lowest_bytes(of<std::uint32_t> a, of<std::uint32_t> b) {
  const auto gathered = [](of<std::uint32_t> x) {
    const auto order = as<of<char>>(of<int>{} + 0x0c080400);
    return as<of<int>>(__builtin_ia32_pshufb256(as<of<char>>(x), order));
  };
  const auto mixed = as<of<long long>>(__builtin_ia32_pblendd256(gathered(a), gathered(b), 0xaa));
  const auto lower = as<of<int, 16>>(__builtin_ia32_extract128i256(mixed, 0));
  const auto upper = as<of<int, 16>>(__builtin_ia32_extract128i256(mixed, 1));
  return as<of<std::uint8_t, 16>>(__builtin_ia32_punpckldq128(lower, upper));
}
#endif

}  // namespace reg
}  // namespace VKX_ISA
}  // namespace vkx::detail

#undef VKX_X86_FLOAT
#undef VKX_X86_FMA
#undef VKX_X86_FROM_HALVES
#undef VKX_X86_PRODUCTS
#undef VKX_X86_ROUND
#undef VKX_X86_SIGNS
#undef VKX_X86_TO_HALVES
#undef VKX_X86_WIDEN
#undef VKX_X86_WIDEST
#endif
