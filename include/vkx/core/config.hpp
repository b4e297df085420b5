// Compiler hints, and what a file compiles. They change speed and compile time, never a result.
#pragma once

#if defined(__SANITIZE_ADDRESS__) || defined(__SANITIZE_THREAD__)
#define VKX_SANITIZED
#elif defined(__has_feature)
#if __has_feature(address_sanitizer) || __has_feature(thread_sanitizer)
#define VKX_SANITIZED
#endif
#endif

// Forced inlining pays only in optimised builds; elsewhere it just slows the compiler.
#if defined(__GNUC__) && defined(__OPTIMIZE__) && !defined(VKX_SANITIZED)
#define VKX_INLINE __attribute__((always_inline)) inline
#define VKX_INLINE_LAMBDA __attribute__((always_inline))
#define VKX_FLATTEN __attribute__((flatten))
#define VKX_PRAGMA(words) _Pragma(#words)
#define VKX_UNROLL_BY(count) VKX_PRAGMA(GCC unroll count)
#else
#define VKX_INLINE inline
#define VKX_INLINE_LAMBDA
#define VKX_FLATTEN
#define VKX_UNROLL_BY(count)
#endif
#define VKX_UNROLL VKX_UNROLL_BY(16)

#ifdef __GNUC__
#define VKX_OUTLINE __attribute__((noinline)) inline
#define VKX_COLD __attribute__((noinline, cold)) inline  // optimised for size, which is quicker to compile
#else
#define VKX_OUTLINE inline
#define VKX_COLD inline
#endif

// Some headers declare functions, and go on to their definitions. With `vkx::compiled` the library has those.
// They stay inline there, so that a program's own copies and the library's are one, static variables and all.
#ifndef VKX_BUILDS_LIBRARY
#define VKX_DEFINITION VKX_OUTLINE
#elif defined(__GNUC__)
#define VKX_DEFINITION __attribute__((used)) VKX_OUTLINE
#else
#define VKX_DEFINITION
#endif

#if defined(VKX_COMPILED) && !defined(VKX_BUILDS_LIBRARY) && !defined(VKX_NO_VULKAN)
#define VKX_LINKS_VULKAN
// A file keeps its own definitions if it is instrumented, or lays out containers otherwise than is usual.
#if !defined(VKX_SANITIZED) && !defined(_GLIBCXX_DEBUG) && \
    !(defined(_GLIBCXX_USE_CXX11_ABI) && !_GLIBCXX_USE_CXX11_ABI)
#define VKX_DECLARES_ONLY
#endif
#endif
