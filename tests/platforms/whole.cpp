// Every definition of vkx, under the macros that Microsoft's <windows.h> leaves behind.
#include <algorithm>  // libstdc++ removes the first two macros, the first time that it is included

#define min(a, b) not_vkx_min
#define max(a, b) not_vkx_max
#define small char

#define VKX_IMPLEMENTATION
#include <vkx/vkx.hpp>

#ifndef VKX_NO_VULKAN
#include <vkx/vulkan/interop.hpp>
#endif

#if !defined(min) || !defined(max)
#error "vkx must leave the program's macros as they were"
#endif
