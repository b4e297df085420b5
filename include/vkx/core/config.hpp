// Hints to the compiler. They change speed and compile time, never a result.
#pragma once

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define VKX_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define VKX_SANITIZED
#endif
#endif

// Math over lanes is written as many small VKX_INLINE functions, and is fast only once they are all inlined
// into the loop that calls them. That loop is therefore marked VKX_FLATTEN.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(VKX_SANITIZED)
#define VKX_FLATTEN __attribute__((flatten))
#define VKX_PRAGMA(words) _Pragma(#words)
#define VKX_UNROLL_BY(count) VKX_PRAGMA(GCC unroll count)
#else
#define VKX_FLATTEN
#define VKX_UNROLL_BY(count)
#endif
#define VKX_UNROLL VKX_UNROLL_BY(16)

// For a plain loop over elements whose turns are independent. At -O2, g++ would leave it scalar.
#if defined(VKX_PRAGMA) && defined(_OPENMP) && !defined(__clang__)
#define VKX_VECTORISE VKX_PRAGMA(omp simd)
#else
#define VKX_VECTORISE
#endif

// Clang flattens one level only, so it needs each function forced. If g++ is forced, it optimises an op's
// code again inside every function on the way up to the loop.
#if defined(__clang__) && defined(__OPTIMIZE__) && !defined(VKX_SANITIZED)
#define VKX_INLINE_LAMBDA __attribute__((always_inline))
#else
#define VKX_INLINE_LAMBDA
#endif
#define VKX_INLINE VKX_INLINE_LAMBDA inline

#ifdef __GNUC__
#define VKX_OUTLINE __attribute__((noinline)) inline
#else
#define VKX_OUTLINE inline
#endif

// What runs rarely is optimised lightly, which is quicker to compile. Before g++ 12, `optimize` would also
// discard the command line's other options.
#if defined(__GNUC__) && __GNUC__ >= 12 && !defined(__clang__) && defined(__OPTIMIZE__)
#define VKX_RARE __attribute__((cold, optimize("O1")))
#elif defined(__GNUC__)
#define VKX_RARE __attribute__((cold))
#else
#define VKX_RARE
#endif
/// For a definition. A declaration takes just VKX_RARE.
#define VKX_COLD VKX_RARE VKX_OUTLINE
/// A function over lanes that is called rather than inlined.
#define VKX_FLAT_OUTLINE VKX_FLATTEN VKX_OUTLINE
