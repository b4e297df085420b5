// What vkx::compiled compiles once: both back ends, the shader printer, and the work on files and on indices.
#define VKX_BUILDS_LIBRARY

// In a namespace of its own, so that the linker cannot swap Vulkan-Hpp's functions for the program's, which
// may have been compiled with other settings.
#undef VULKAN_HPP_NAMESPACE
#define VULKAN_HPP_NAMESPACE vkx_vulkan_hpp
// Vulkan-Hpp 1.4.341 uses the usual name in one place.
namespace vkx_vulkan_hpp {}
namespace vk = vkx_vulkan_hpp;  // NOLINT(misc-unused-alias-decls)

#include "vkx/vkx.hpp"

#ifndef VKX_NO_VULKAN
#include "vkx/vulkan/interop.hpp"
#endif
