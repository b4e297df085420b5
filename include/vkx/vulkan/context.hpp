// A logical device with one compute queue, and what it can do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include "vkx/vulkan/instance.hpp"

namespace vkx::detail::vulkan {

/// The floating-point modes that a device lets a shader ask for, at one width.
struct float_controls {
  bool preserves_special_values = false;
  bool rounds_to_even = false;
};

struct capabilities {
  bool has_float64 = false;
  bool has_int64 = false;
  float_controls float32;
  float_controls float64;
  int max_buffers = 4;                         ///< In one shader.
  std::uint64_t max_binding_bytes = 1U << 27;  ///< Also keeps every index within a shader's int.
  std::uint64_t max_allocation_bytes = 0;
  bool may_share_memory = false;  ///< Whether to look for device memory that the host reads at full speed.
};

inline std::optional<std::uint32_t> compute_family(vk::PhysicalDevice physical, const dispatcher& calls) {
  const auto families = enumerate<vk::QueueFamilyProperties>("queue families", [&](auto... out) {
    physical.getQueueFamilyProperties(out..., calls);
    return vk::Result::eSuccess;
  });
  for (std::uint32_t family = 0; family < families.size(); ++family) {
    if (families[family].queueFlags & vk::QueueFlagBits::eCompute) return family;
  }
  return std::nullopt;
}

inline capabilities query_capabilities(vk::PhysicalDevice physical, const dispatcher& calls,
                                       const vulkan_settings& settings) {
  vk::PhysicalDeviceFloatControlsProperties modes;
  vk::PhysicalDeviceMaintenance3Properties sizes;
  vk::PhysicalDeviceProperties2 all;
  physical.getProperties(&all.properties, calls);
  all.pNext = &sizes;
  if (all.properties.apiVersion >= VK_API_VERSION_1_2) sizes.pNext = &modes;
  physical.getProperties2(&all, calls);
  vk::PhysicalDeviceFeatures features;
  physical.getFeatures(&features, calls);

  capabilities can;
  can.max_allocation_bytes = sizes.maxMemoryAllocationSize;
  // A discrete GPU may map its memory too, but the host then reads it across the bus, uncached.
  can.may_share_memory =
      !settings.forces_staging && all.properties.deviceType != vk::PhysicalDeviceType::eDiscreteGpu;
  can.float32 = {modes.shaderSignedZeroInfNanPreserveFloat32 != 0, modes.shaderRoundingModeRTEFloat32 != 0};
  can.float64 = {modes.shaderSignedZeroInfNanPreserveFloat64 != 0, modes.shaderRoundingModeRTEFloat64 != 0};
  if (settings.forces_minimum_limits) return can;

  const vk::PhysicalDeviceLimits& limits = all.properties.limits;
  can.has_float64 = features.shaderFloat64 != 0;
  can.has_int64 = features.shaderInt64 != 0;
  can.max_buffers =
      static_cast<int>(std::min({limits.maxPerStageDescriptorStorageBuffers, 64U,
                                 limits.maxDescriptorSetStorageBuffers, limits.maxPerStageResources - 1}));
  can.max_binding_bytes = std::min<std::uint64_t>(limits.maxStorageBufferRange, 1U << 31);
  return can;
}

struct context {
  context(const instance& owner, vk::PhysicalDevice physical, const vulkan_settings& settings)
      : calls(owner.calls),
        can(query_capabilities(physical, calls, settings)),
        family(compute_family(physical, calls).value()) {
    vk::PhysicalDeviceProperties properties;
    physical.getProperties(&properties, calls);
    name = properties.deviceName.data();
    physical.getMemoryProperties(&memory, calls);

    const float priority = 1;
    const auto one_queue =
        vk::DeviceQueueCreateInfo().setQueueFamilyIndex(family).setQueueCount(1).setPQueuePriorities(
            &priority);
    const auto features = vk::PhysicalDeviceFeatures()
                              .setShaderFloat64(can.has_float64 ? 1 : 0)
                              .setShaderInt64(can.has_int64 ? 1 : 0);
    auto info = vk::DeviceCreateInfo()
                    .setQueueCreateInfoCount(1)
                    .setPQueueCreateInfos(&one_queue)
                    .setPEnabledFeatures(&features);
    const auto offered = enumerate<vk::ExtensionProperties>(
        "vkEnumerateDeviceExtensionProperties",
        [&](auto... out) { return physical.enumerateDeviceExtensionProperties(nullptr, out..., calls); });
    const char* const portability = "VK_KHR_portability_subset";  // must be enabled wherever it is offered
    if (lists(offered, portability))
      info.setEnabledExtensionCount(1).setPpEnabledExtensionNames(&portability);
    check(physical.createDevice(&info, nullptr, &device, calls), "vkCreateDevice");
    calls.init(device);
    device.getQueue(family, 0, &queue, calls);
  }

  dispatcher calls;
  capabilities can;
  std::uint32_t family;
  std::string name;
  vk::PhysicalDeviceMemoryProperties memory;
  vk::Device device;
  vk::Queue queue;
};

}  // namespace vkx::detail::vulkan
