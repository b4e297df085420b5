// Reads Vulkan-Hpp into a namespace of vkx's own, without the half of it that vkx never uses, which would be
// a sixth of a program's compile time. The macros are then put back, so a program can include Vulkan-Hpp
// before or after vkx, with settings of its own.
#pragma once

// clang-format off
// The include guards, the settings below, and those that Vulkan-Hpp derives from them.
#define VKX_EACH_HPP_MACRO(each) \
  each("VULKAN_HPP") each("VULKAN_HPP_MACROS_HPP") each("VULKAN_ENUMS_HPP") \
  each("VULKAN_HANDLES_HPP") each("VULKAN_STRUCTS_HPP") each("VULKAN_FUNCS_HPP") \
  each("VULKAN_HPP_DISABLE_ENHANCED_MODE") each("VULKAN_HPP_NO_CONSTRUCTORS") each("VULKAN_HPP_NO_SETTERS") \
  each("VULKAN_HPP_NO_SPACESHIP_OPERATOR") each("VULKAN_HPP_NO_TO_STRING") \
  each("VULKAN_HPP_NO_SMART_HANDLE") each("VULKAN_HPP_NO_STRUCT_CONSTRUCTORS") each("VULKAN_HPP_NO_UNION_CONSTRUCTORS") \
  each("VULKAN_HPP_NO_STRUCT_SETTERS") each("VULKAN_HPP_NO_UNION_SETTERS") each("VULKAN_HPP_HAS_SPACESHIP_OPERATOR") \
  each("VULKAN_HPP_NAMESPACE") each("VULKAN_HPP_DEFAULT_DISPATCHER") each("VULKAN_HPP_DEFAULT_DISPATCHER_TYPE") \
  each("VULKAN_HPP_DEFAULT_DISPATCH_LOADER_DYNAMIC_STORAGE")
// clang-format on
#define VKX_HPP_PRAGMA(words) _Pragma(#words)
#define VKX_SAVE_MACRO(name) VKX_HPP_PRAGMA(push_macro(name))
#define VKX_RESTORE_MACRO(name) VKX_HPP_PRAGMA(pop_macro(name))

VKX_EACH_HPP_MACRO(VKX_SAVE_MACRO)
#undef VULKAN_HPP
#undef VULKAN_HPP_MACROS_HPP
#undef VULKAN_ENUMS_HPP
#undef VULKAN_HANDLES_HPP
#undef VULKAN_STRUCTS_HPP
#undef VULKAN_FUNCS_HPP
#undef VULKAN_HPP_DISABLE_ENHANCED_MODE
#undef VULKAN_HPP_NO_CONSTRUCTORS
#undef VULKAN_HPP_NO_SETTERS
#undef VULKAN_HPP_NO_SPACESHIP_OPERATOR
#undef VULKAN_HPP_NO_TO_STRING
#undef VULKAN_HPP_HAS_SPACESHIP_OPERATOR
#undef VULKAN_HPP_NAMESPACE
#undef VULKAN_HPP_DEFAULT_DISPATCHER
#undef VULKAN_HPP_DEFAULT_DISPATCHER_TYPE

#define VULKAN_HPP_DISABLE_ENHANCED_MODE
#define VULKAN_HPP_NO_CONSTRUCTORS
#define VULKAN_HPP_NO_SETTERS
#define VULKAN_HPP_NO_SPACESHIP_OPERATOR
#define VULKAN_HPP_NO_TO_STRING
#define VULKAN_HPP_NAMESPACE vkx_vulkan_hpp

namespace vkx_vulkan_hpp {
namespace vk = ::vkx_vulkan_hpp;  // NOLINT(misc-unused-alias-decls): version 1.4.341 uses the usual name once
}

#include <vulkan/vulkan.hpp>

VKX_EACH_HPP_MACRO(VKX_RESTORE_MACRO)
