// Vulkan-Hpp, used so that a program's own VULKAN_HPP_* settings do not matter: every call names its
// dispatcher and takes the overload that returns a result code, and structs are filled member by member.
#pragma once

#include <cstdint>
#include <string_view>
#include <vulkan/vulkan.hpp>

#include "vkx/core/error.hpp"
#include "vkx/core/small_vector.hpp"

namespace vkx::detail::vulkan {

namespace vk = ::VULKAN_HPP_NAMESPACE;

inline bool is_out_of_memory(vk::Result result) {
  return result == vk::Result::eErrorOutOfDeviceMemory || result == vk::Result::eErrorOutOfHostMemory ||
         result == vk::Result::eErrorTooManyObjects;
}

[[noreturn]] VKX_COLD void refuse_result(vk::Result result, const char* call) {
#ifdef VULKAN_HPP_NO_TO_STRING
  const int cause = static_cast<int>(result);
#else
  const std::string cause = vk::to_string(result);
#endif
  if (is_out_of_memory(result)) fail<out_of_memory>(call, cause);
  fail<device_error>(call, cause);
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
