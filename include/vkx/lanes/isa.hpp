// What the user's compiler flags allow, and a namespace name that differs whenever that does.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vkx/core/config.hpp"

#if !defined(__GNUC__) || defined(VKX_NO_SIMD)
#define VKX_REGISTER_BYTES 0
#elif defined(VKX_NO_INTRINSICS) && defined(VKX_PORTABLE_BYTES)  // tests a width that the processor lacks
#define VKX_REGISTER_BYTES VKX_PORTABLE_BYTES
#elif defined(__AVX512F__) && defined(__AVX512DQ__) && defined(__AVX512BW__) && defined(__AVX512VL__)
#define VKX_REGISTER_BYTES 64
#elif defined(__AVX2__)
#define VKX_REGISTER_BYTES 32
#else
#define VKX_REGISTER_BYTES 16
#endif

#if defined(__FMA__) || defined(__ARM_FEATURE_FMA)
#define VKX_HAS_FMA 1
#else
#define VKX_HAS_FMA 0
#endif

// Whose instructions to use where vector extensions fall short.
#if VKX_REGISTER_BYTES != 0 && defined(__SSE2__) && !defined(VKX_NO_INTRINSICS)
#define VKX_X86 1
#else
#define VKX_X86 0
#endif
#if VKX_REGISTER_BYTES != 0 && defined(__aarch64__) && defined(__ARM_NEON) && !defined(VKX_NO_INTRINSICS)
#define VKX_NEON 1
#else
#define VKX_NEON 0
#endif

// These do not add to the namespace's name below: every processor that matches a name has them.
#define VKX_HAS_ROUNDING (VKX_NEON || (VKX_X86 && VKX_REGISTER_BYTES >= 32))
#if VKX_NEON || (VKX_HAS_ROUNDING && VKX_HAS_FMA && defined(__F16C__))
#define VKX_HAS_FLOAT16 1
#else
#define VKX_HAS_FLOAT16 0
#endif

#if defined(__FAST_MATH__) || defined(__ASSOCIATIVE_MATH__) || defined(__RECIPROCAL_MATH__) || \
    (defined(__FINITE_MATH_ONLY__) && __FINITE_MATH_ONLY__)
#define VKX_FAST_MATH 1
#else
#define VKX_FAST_MATH 0
#endif

// Under VKX_REPRODUCIBLE, math uses only what rounds alike everywhere.
#ifdef VKX_REPRODUCIBLE
#if VKX_FAST_MATH
#error "VKX_REPRODUCIBLE needs exact arithmetic: leave out -ffast-math and its parts"
#endif
#define VKX_SAME_BITS 1
#else
#define VKX_SAME_BITS 0
#endif
#define VKX_USES_FMA (VKX_HAS_FMA && !VKX_SAME_BITS)

// Files built with different flags may be linked together, and must not share a kernel's symbol.
#define VKX_PASTE_ISA(bytes, fma, fast, same) isa_##bytes##_##fma##_##fast##_##same
#define VKX_NAME_ISA(bytes, fma, fast, same) VKX_PASTE_ISA(bytes, fma, fast, same)
#define VKX_ISA VKX_NAME_ISA(VKX_REGISTER_BYTES, VKX_HAS_FMA, VKX_FAST_MATH, VKX_SAME_BITS)

namespace vkx::detail {
inline namespace VKX_ISA {

/// A last template parameter that defaults to this gives a function a symbol for each instruction set. One
/// needs it if it computes, and may have only tensors for arguments.
struct instruction_set;

#if VKX_REGISTER_BYTES == 64 || defined(__aarch64__)
inline constexpr int vector_registers = 32;
#else
inline constexpr int vector_registers = 16;
#endif

/// Hides a floating-point value's origin, so that the compiler cannot contract or reassociate across it.
template <class Register>
VKX_INLINE Register opaque(Register x) {
#if defined(__GNUC__) && defined(__SSE2__) && !defined(VKX_PORTABLE_BYTES)
  asm("" : "+v"(x));
#elif defined(__GNUC__) && defined(__aarch64__)
  asm("" : "+w"(x));
#elif defined(__GNUC__)
  asm("" : "+m"(x));
#endif
  return x;
}

/// Hides a loop's counter or pointer, or g++ finds its own way to each address, and runs out of registers.
template <class Count>
VKX_INLINE Count opaque_count(Count count) {
#ifdef __GNUC__
  asm("" : "+r"(count));
#endif
  return count;
}

/// The address `bytes` beyond `base`, where there need be nothing.
VKX_INLINE const void* beyond(const void* base, std::int64_t bytes) {
  // NOLINTNEXTLINE(performance-no-int-to-ptr): pointer arithmetic may not leave an array
  return reinterpret_cast<const void*>(reinterpret_cast<std::intptr_t>(base) + bytes);
}

/// A hint to fetch the memory there.
VKX_INLINE void prefetch([[maybe_unused]] const void* base, [[maybe_unused]] std::int64_t bytes) {
#ifdef __GNUC__
  __builtin_prefetch(beyond(base, bytes));
  asm volatile("");  // or g++ drops every call to a function that only prefetches
#endif
}

/// What the families that run on the host have in common.
struct host_traits {
  static constexpr bool fuses_multiply_add = VKX_USES_FMA;
  static constexpr bool rounds_division = !VKX_FAST_MATH;  // it swaps in reciprocal estimates
  static constexpr bool trusts_subnormals = VKX_FAST_MATH + VKX_SAME_BITS == 0;
  static constexpr bool compares_nan = !VKX_FAST_MATH;
  static constexpr bool is_traced = false;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
