// Opens the Vulkan loader at run time, and makes an instance.
#pragma once

#include <array>
#include <memory>
#include <vector>

#include "vkx/core/discovery.hpp"
#include "vkx/vulkan/api.hpp"

namespace vkx::detail::vulkan {

/// Lives until the process ends: static tensors may outlive main, and drivers unload badly at exit.
class instance {
 public:
  /// Throws if there is no loader or no driver.
  explicit instance(const vulkan_settings& settings) {
    if (!loader_.success()) fail<device_error>("Vulkan", "the loader library was not found");
    calls.init(loader_.getProcAddress<PFN_vkGetInstanceProcAddr>("vkGetInstanceProcAddr"));
    if (calls.vkEnumerateInstanceVersion == nullptr)
      fail<device_error>("Vulkan", "the loader predates version 1.1");

    const auto offered = enumerate<vk::ExtensionProperties>(
        "vkEnumerateInstanceExtensionProperties",
        [&](auto... out) { return vk::enumerateInstanceExtensionProperties(nullptr, out..., calls); });
    const auto application = vk::ApplicationInfo().setPEngineName("vkx").setApiVersion(VK_API_VERSION_1_2);
    auto info = vk::InstanceCreateInfo().setPApplicationInfo(&application);
    std::vector<const char*> extensions;
    if (lists(offered, VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME)) {  // or MoltenVK stays hidden
      extensions.push_back(VK_KHR_PORTABILITY_ENUMERATION_EXTENSION_NAME);
      info.setFlags(vk::InstanceCreateFlagBits::eEnumeratePortabilityKHR);
    }

    const char* const layer = "VK_LAYER_KHRONOS_validation";
    const auto synchronization = vk::ValidationFeatureEnableEXT::eSynchronizationValidation;
    const auto checks =
        vk::ValidationFeaturesEXT().setEnabledValidationFeatureCount(1).setPEnabledValidationFeatures(
            &synchronization);
    if (settings.on_validation_message != nullptr) {
      extensions.insert(extensions.end(),
                        {VK_EXT_DEBUG_UTILS_EXTENSION_NAME, VK_EXT_VALIDATION_FEATURES_EXTENSION_NAME});
      info.setEnabledLayerCount(1).setPpEnabledLayerNames(&layer).setPNext(&checks);
    }
    info.setEnabledExtensionCount(static_cast<std::uint32_t>(extensions.size()))
        .setPpEnabledExtensionNames(extensions.data());
    check(vk::createInstance(&info, nullptr, &handle, calls), "vkCreateInstance");
    calls.init(handle);
    if (settings.on_validation_message != nullptr) forward_messages();
  }

  std::vector<vk::PhysicalDevice> physical_devices() const {
    return enumerate<vk::PhysicalDevice>("vkEnumeratePhysicalDevices", [&](auto... out) {
      return handle.enumeratePhysicalDevices(out..., calls);
    });
  }

  dispatcher calls;
  vk::Instance handle;

 private:
  void forward_messages() {
    using severity = vk::DebugUtilsMessageSeverityFlagBitsEXT;
    auto info = vk::DebugUtilsMessengerCreateInfoEXT()
                    .setMessageSeverity(severity::eWarning | severity::eError)
                    .setMessageType(vk::DebugUtilsMessageTypeFlagBitsEXT::eValidation);
    info.pfnUserCallback = [](auto /*severity*/, auto /*type*/, const auto* data,
                              void* /*user*/) -> vk::Bool32 {
      settings_for_vulkan.on_validation_message(data->pMessage);
      return VK_FALSE;
    };
    check(handle.createDebugUtilsMessengerEXT(&info, nullptr, &messenger_, calls),
          "vkCreateDebugUtilsMessengerEXT");
  }

  library loader_;
  vk::DebugUtilsMessengerEXT messenger_;
};

}  // namespace vkx::detail::vulkan
