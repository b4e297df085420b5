// The Vulkan back end of vkx::compiled.

// In a namespace of its own, so that the linker cannot swap Vulkan-Hpp's functions for the program's, which
// may have been compiled with other settings.
#undef VULKAN_HPP_NAMESPACE
#define VULKAN_HPP_NAMESPACE vkx_vulkan_hpp
// Vulkan-Hpp 1.4.341 uses the usual name in one place.
namespace vkx_vulkan_hpp {}
namespace vk = vkx_vulkan_hpp;  // NOLINT(misc-unused-alias-decls)

// vkx uses none of what these leave out, which is almost half of Vulkan-Hpp's compile time.
#ifndef VULKAN_HPP_DISABLE_ENHANCED_MODE
#define VULKAN_HPP_DISABLE_ENHANCED_MODE
#endif
#ifndef VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_CONSTRUCTORS
#endif
#ifndef VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SETTERS
#endif
#ifndef VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#endif

#ifndef VKX_NO_VULKAN
#include "vkx/vulkan/adopted_backend.ipp"
#include "vkx/vulkan/discover.ipp"
#endif
