// Makes g++ look like a compiler without its extensions, as MSVC is, to whatever follows the system's
// headers.
#pragma once
#pragma GCC system_header

#include <bits/stdc++.h>
#include <dlfcn.h>
#include <doctest/doctest.h>
#include <omp.h>
#include <pthread.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

#define VULKAN_HPP_HAS_UNRESTRICTED_UNIONS  // it would know that of MSVC
#undef __GNUC__
#undef __linux__
#undef __SSE2__
#pragma GCC poison asm __asm__ __attribute__ gnu vector_size __int128 __restrict__ __typeof__
#pragma GCC poison __builtin_bit_cast __builtin_constant_p __builtin_convertvector __builtin_expect
#pragma GCC poison __builtin_prefetch __builtin_shufflevector __builtin_unreachable
#pragma GCC poison __builtin_add_overflow __builtin_mul_overflow __builtin_clz __builtin_ctz \
    __builtin_popcount
