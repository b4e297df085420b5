// The version of vkx. The CMake package and the Conan recipe read theirs from here.
#pragma once

#define VKX_VERSION_MAJOR 0
#define VKX_VERSION_MINOR 1
#define VKX_VERSION_PATCH 0

/// For `#if`: version 1.2.3 is 10203.
#define VKX_VERSION (VKX_VERSION_MAJOR * 10000 + VKX_VERSION_MINOR * 100 + VKX_VERSION_PATCH)
