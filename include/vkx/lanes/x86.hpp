// The few x86 instructions that lanes need, as each compiler spells them for the widest registers in use.
// `registers.hpp` wraps them in functions, and undefines them.
//
// g++ gets the built-in functions behind the intrinsics, as <immintrin.h> would be a fifth of a small
// program's compile time. Clang renames its built-in functions between versions, so it gets the intrinsics.
#pragma once

#include "vkx/lanes/isa.hpp"

#if VKX_REGISTER_BYTES != 0 && defined(__SSE2__) && !defined(VKX_NO_INTRINSICS)
#define VKX_X86

// VKX_X86_FLOAT(name, type, a, ...)   sqrt, min or max, where `type` is ps or pd
// VKX_X86_FMA(type, a, b, c)          a * b + c
// VKX_X86_PRODUCTS(a, b)              the 64-bit products of the even 32-bit lanes
// VKX_X86_SIGNS(x)                    the top bit of each 32-bit lane
// VKX_X86_WIDEN(bits, letter, x)      lanes of 8 (b) or 16 (w) bits, extended to 32 with zeros
#ifdef __clang__
#include <immintrin.h>

#if VKX_REGISTER_BYTES == 64
#define VKX_X86_WIDEST(name) _mm512_##name
#define VKX_X86_SIGNS(x) _mm512_movepi32_mask(as<of<long long>>(x))
#elif VKX_REGISTER_BYTES == 32
#define VKX_X86_WIDEST(name) _mm256_##name
#define VKX_X86_SIGNS(x) _mm256_movemask_ps(as<of<float>>(x))
#else
#define VKX_X86_WIDEST(name) _mm_##name
#define VKX_X86_SIGNS(x) _mm_movemask_ps(as<of<float>>(x))
#endif
#define VKX_X86_FLOAT(name, type, ...) VKX_X86_WIDEST(name##_##type)(__VA_ARGS__)
#define VKX_X86_FMA(type, a, b, c) VKX_X86_WIDEST(fmadd_##type)(a, b, c)
#define VKX_X86_PRODUCTS(a, b) VKX_X86_WIDEST(mul_epu32)(as<of<long long>>(a), as<of<long long>>(b))
#define VKX_X86_WIDEN(bits, letter, x) VKX_X86_WIDEST(cvtepu##bits##_epi32)(as<of<long long, sizeof x>>(x))

#elif VKX_REGISTER_BYTES == 64
// These also take the value of the lanes that a mask leaves out, that mask, and 4 for the current rounding.
#define VKX_X86_FLOAT(name, type, ...) __builtin_ia32_##name##type##512_mask(__VA_ARGS__, a, -1, 4)
#define VKX_X86_FMA(type, a, b, c) __builtin_ia32_vfmadd##type##512_mask(a, b, c, -1, 4)
#define VKX_X86_PRODUCTS(a, b) __builtin_ia32_pmuludq512_mask(a, b, of<long long>{}, -1)
#define VKX_X86_SIGNS(x) __builtin_ia32_cvtd2mask512(x)
#define VKX_X86_WIDEN(bits, letter, x) __builtin_ia32_pmovzx##letter##d512_mask(x, of<int>{}, -1)

#elif VKX_REGISTER_BYTES == 32
#define VKX_X86_FLOAT(name, type, ...) __builtin_ia32_##name##type##256(__VA_ARGS__)
#define VKX_X86_FMA(type, a, b, c) __builtin_ia32_vfmadd##type##256(a, b, c)
#define VKX_X86_PRODUCTS(a, b) __builtin_ia32_pmuludq256(a, b)
#define VKX_X86_SIGNS(x) __builtin_ia32_movmskps256(as<of<float>>(x))
#define VKX_X86_WIDEN(bits, letter, x) __builtin_ia32_pmovzx##letter##d256(x)

#else
#define VKX_X86_FLOAT(name, type, ...) __builtin_ia32_##name##type(__VA_ARGS__)
#define VKX_X86_FMA(type, a, b, c) __builtin_ia32_vfmadd##type(a, b, c)
#define VKX_X86_PRODUCTS(a, b) __builtin_ia32_pmuludq128(a, b)
#define VKX_X86_SIGNS(x) __builtin_ia32_movmskps(as<of<float>>(x))
#endif

#endif
