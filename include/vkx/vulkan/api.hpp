// How vkx calls Vulkan-Hpp: every call names its dispatcher and returns a result code, and structs are filled
// member by member.
#pragma once

#include <cstdint>
#include <string_view>

#include "vkx/core/error.hpp"
#include "vkx/core/forks.hpp"
#include "vkx/core/small_vector.hpp"
#include "vkx/vulkan/lean_hpp.hpp"

namespace vkx::detail::vulkan {

namespace vk = ::vkx_vulkan_hpp;

inline bool is_out_of_memory(vk::Result result) {
  return result == vk::Result::eErrorOutOfDeviceMemory || result == vk::Result::eErrorOutOfHostMemory ||
         result == vk::Result::eErrorTooManyObjects;
}

inline text name_of(vk::Result result) {
  switch (result) {
    case vk::Result::eErrorOutOfHostMemory: return "ErrorOutOfHostMemory";
    case vk::Result::eErrorOutOfDeviceMemory: return "ErrorOutOfDeviceMemory";
    case vk::Result::eErrorInitializationFailed: return "ErrorInitializationFailed";
    case vk::Result::eErrorDeviceLost: return "ErrorDeviceLost";
    case vk::Result::eErrorMemoryMapFailed: return "ErrorMemoryMapFailed";
    case vk::Result::eErrorLayerNotPresent: return "ErrorLayerNotPresent";
    case vk::Result::eErrorExtensionNotPresent: return "ErrorExtensionNotPresent";
    case vk::Result::eErrorFeatureNotPresent: return "ErrorFeatureNotPresent";
    case vk::Result::eErrorIncompatibleDriver: return "ErrorIncompatibleDriver";
    case vk::Result::eErrorTooManyObjects: return "ErrorTooManyObjects";
    default: return static_cast<int>(result);
  }
}

[[noreturn]] VKX_COLD void refuse_result(vk::Result result, const char* call) {
  const text cause = name_of(result);
  if (is_out_of_memory(result)) fail<out_of_memory>(call, cause);
  fail<device_error>(call, cause);
}

inline void refuse_if_inherited(const process_bound& made) {
  if (made.is_inherited())
    fail<device_error>("Vulkan", "a child of fork cannot use its parent's devices: use vkx::cpu(), or exec");
}

inline void check(vk::Result result, const char* call) {
  if (static_cast<int>(result) < 0) refuse_result(result, call);
}

inline std::uint32_t count_of(const auto& items) { return static_cast<std::uint32_t>(items.size()); }

/// Asks `fetch(&count, items)` for the count, then for the items.
template <class Item, class Fetch>
VKX_COLD small_vector<Item> enumerate(const char* call, const Fetch& fetch) {
  std::uint32_t count = 0;
  check(fetch(&count, static_cast<Item*>(nullptr)), call);
  small_vector<Item> items(count);
  check(fetch(&count, items.data()), call);
  items.resize(count);
  return items;
}

inline bool lists(const small_vector<vk::ExtensionProperties>& extensions, std::string_view name) {
  for (const vk::ExtensionProperties& extension : extensions) {
    if (name == extension.extensionName.data()) return true;
  }
  return false;
}

}  // namespace vkx::detail::vulkan
