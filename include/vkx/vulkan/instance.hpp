// Opens the Vulkan loader at run time, and makes an instance.
#pragma once

#include <cstdlib>
#include <string>

#include "vkx/vulkan/dispatcher.hpp"

namespace vkx::detail::vulkan {

#ifdef __APPLE__
inline constexpr bool is_apple = true;
#else
inline constexpr bool is_apple = false;
#endif

/// The empty name stands for the platform's usual ones. macOS searches none of the folders in which the SDK
/// and Homebrew put the loader, and a program may ship MoltenVK without one.
VKX_COLD small_vector<std::string> loader_names(bool on_apple, const char* sdk) {
  small_vector<std::string> names(1);
  if (!on_apple) return names;
  if (sdk != nullptr) names.push_back(join({sdk, "/lib/libvulkan.1.dylib"}));
  for (const char* file : {"libvulkan.1.dylib", "libMoltenVK.dylib"}) {
    for (const char* folder :
         {"", "@executable_path/../Frameworks/", "/usr/local/lib/", "/opt/homebrew/lib/"})
      names.push_back(join({folder, file}));
  }
  return names;
}

VKX_COLD PFN_vkGetInstanceProcAddr open_loader() {
#if VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL
#if VK_HEADER_VERSION >= 301
  using library = vk::detail::DynamicLoader;
#else
  using library = vk::DynamicLoader;
#endif
  for (const std::string& name : loader_names(is_apple, std::getenv("VULKAN_SDK"))) {
    const library tried(name);
    if (!tried.success()) continue;
    static const auto* const kept = new library(name);
    return kept->getProcAddress<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr");
  }
  fail<device_error>("Vulkan", "the loader library was not found");
#else
  fail<device_error>("Vulkan",
                     "VULKAN_HPP_ENABLE_DYNAMIC_LOADER_TOOL is 0; adopt a device, or link vkx::compiled");
#endif
}

/// Lives until the process ends: static tensors may outlive main, and drivers unload badly at exit.
class instance {
 public:
  /// Throws if there is no loader or no driver.
  VKX_COLD instance() : calls(open_loader()) {
    if (calls.vkEnumerateInstanceVersion == nullptr)
      fail<device_error>("Vulkan", "the loader predates version 1.1");

    const auto offered = enumerate<vk::ExtensionProperties>(
        "vkEnumerateInstanceExtensionProperties",
        [&](auto... out) { return vk::enumerateInstanceExtensionProperties(nullptr, out..., calls); });
    vk::ApplicationInfo application;
    application.pEngineName = "vkx";
    application.apiVersion = VK_API_VERSION_1_2;
    vk::InstanceCreateInfo info;
    info.pApplicationInfo = &application;
    small_vector<const char*> extensions;
    if (lists(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {  // or MoltenVK stays hidden
      extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
      info.flags = vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR;
    }
    const bool validates = settings_for_vulkan.on_validation_message != nullptr;
    if (validates || lists(offered, VK_EXT_DEBUG_UTILS_EXTENSION_NAME))
      extensions.push_back(VK_EXT_DEBUG_UTILS_EXTENSION_NAME);

    const char* const layer = "VK_LAYER_KHRONOS_validation";
    const auto synchronization = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
    vk::ValidationFeaturesEXT checks;
    checks.enabledValidationFeatureCount = 1;
    checks.pEnabledValidationFeatures = &synchronization;
    if (validates) {
      extensions.push_back(VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME);
      info.enabledLayerCount = 1;
      info.ppEnabledLayerNames = &layer;
      info.pNext = &checks;
    }
    info.enabledExtensionCount = count_of(extensions);
    info.ppEnabledExtensionNames = extensions.data();
    check(vk::createInstance(&info, nullptr, &handle, calls), "vkCreateInstance");
    calls.load(handle);
    if (validates) forward_messages();
  }

  small_vector<vk::PhysicalDevice> physical_devices() const {
    return enumerate<vk::PhysicalDevice>("vkEnumeratePhysicalDevices", [&](auto... out) {
      return handle.enumeratePhysicalDevices(out..., calls);
    });
  }

  dispatcher calls;
  vk::Instance handle;

 private:
  void forward_messages() {
    using severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
    vk::DebugUtilsMessengerCreateInfoEXT info;
    info.messageSeverity = severity::eWarning | severity::eError;
    info.messageType = vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation;
    info.pfnUserCallback = [](auto /*severity*/, auto /*type*/, const auto* data,
                              void* /*user*/) -> vk::Bool32 {
      settings_for_vulkan.on_validation_message(data->pMessage);
      return VK_FALSE;
    };
    check(handle.createDebugUtilsMessengerEXT(&info, nullptr, &messenger_, calls),
          "vkCreateDebugUtilsMessengerEXT");
  }

  vk::DebugUtilsMessengerEXT messenger_;
};

}  // namespace vkx::detail::vulkan
