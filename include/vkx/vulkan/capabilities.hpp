// What a physical device can do.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>
#include <utility>

#include "vkx/codegen/limits.hpp"
#include "vkx/vulkan/dispatcher.hpp"

namespace vkx::detail::vulkan {

/// The floating-point modes that a device lets a shader ask for, at one width.
struct float_controls {
  bool preserves_special_values = false;
  bool rounds_to_even = false;
};

struct capabilities {
  std::string name;
  std::string driver_identity;  ///< Differs wherever pipeline caches may be incompatible.
  vk::PhysicalDeviceType type = {};
  std::uint32_t api_version = 0;
  bool is_portability_subset = false;
  bool has_float64 = false;
  bool has_int64 = false;
  float_controls float32;
  float_controls float64;
  pass_limits passes = {};
  std::uint64_t max_allocation_bytes = 0;
  std::uint32_t max_allocations = 0;
  vk::PhysicalDeviceMemoryProperties memory;
  small_vector<std::uint32_t> compute_families;
};

inline constexpr const char* portability_subset = "VK_KHR_portability_subset";

VKX_COLD small_vector<std::uint32_t> compute_families(vk::PhysicalDevice physical, const dispatcher& calls) {
  const auto families = enumerate<vk::QueueFamilyProperties>("queue families", [&](auto... out) {
    physical.getQueueFamilyProperties(out..., calls);
    return vk::Result::eSuccess;
  });
  small_vector<std::uint32_t> found;
  for (std::uint32_t family = 0; family < families.size(); ++family) {
    if (families[family].queueFlags & vk::QueueFlagBits::eCompute) found.push_back(family);
  }
  return found;
}

inline pass_limits limits_for_passes(const vk::PhysicalDeviceLimits& limits,
                                     const vk::PhysicalDeviceSubgroupProperties& subgroups) {
  const auto shuffles = vk::SubgroupFeatureFlagBits::eBasic | vk::SubgroupFeatureFlagBits::eShuffle;
  return {
      .max_buffers = static_cast<int>(
          std::min({limits.maxPerStageDescriptorStorageBuffers, 64U, limits.maxDescriptorSetStorageBuffers,
                    limits.maxPerStageResources - 1})),
      .max_binding_bytes = std::min(limits.maxStorageBufferRange, 1U << 31),  // a shader's indices are ints
      .has_subgroup_shuffle = (subgroups.supportedStages & vk::ShaderStageFlagBits::eCompute) &&
                              (subgroups.supportedOperations & shuffles) == shuffles,
  };
}

/// For a device that predates Vulkan 1.1, only the name, the type and the version are filled in.
VKX_COLD capabilities query_capabilities(vk::PhysicalDevice physical, const dispatcher& calls) {
  vk::PhysicalDeviceProperties2 all;
  const vk::PhysicalDeviceProperties& basic = all.properties;
  physical.getProperties(&all.properties, calls);
  capabilities can;
  can.name = basic.deviceName.data();
  can.type = basic.deviceType;
  can.api_version = basic.apiVersion;
  if (can.api_version < VK_API_VERSION_1_1) return can;

  const auto extensions = enumerate<vk::ExtensionProperties>(
      "vkEnumerateDeviceExtensionProperties",
      [&](auto... out) { return physical.enumerateDeviceExtensionProperties(nullptr, out..., calls); });
  vk::PhysicalDeviceSubgroupProperties subgroups;
  vk::PhysicalDeviceMaintenance3Properties allocations;
  vk::PhysicalDeviceMaintenance4PropertiesKHR buffers;
  vk::PhysicalDeviceFloatControlsProperties modes;
  const auto ask_for = [&](auto& more) { more.pNext = std::exchange(all.pNext, &more); };
  ask_for(subgroups);
  ask_for(allocations);
  buffers.maxBufferSize = VK_WHOLE_SIZE;
  if (lists(extensions, VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) ask_for(buffers);
  if (can.api_version >= VK_API_VERSION_1_2) ask_for(modes);
  physical.getProperties2(&all, calls);
  vk::PhysicalDeviceFeatures features;
  physical.getFeatures(&features, calls);
  physical.getMemoryProperties(&can.memory, calls);

  can.driver_identity = join({basic.vendorID, " ", basic.deviceID, " ", basic.driverVersion, " ",
                              sizeof(void*), " ", bytes_of(basic.pipelineCacheUUID.data(), VK_UUID_SIZE)});
  can.is_portability_subset = lists(extensions, portability_subset);
  can.has_float64 = features.shaderFloat64 != 0;
  can.has_int64 = features.shaderInt64 != 0;
  can.float32 = {modes.shaderSignedZeroInfNanPreserveFloat32 != 0, modes.shaderRoundingModeRTEFloat32 != 0};
  can.float64 = {modes.shaderSignedZeroInfNanPreserveFloat64 != 0, modes.shaderRoundingModeRTEFloat64 != 0};
  if (modes.roundingModeIndependence == vk::ShaderFloatControlsIndependence::eNone && can.has_float64) {
    // Such a device takes one rounding mode for all widths, or none.
    can.float32.rounds_to_even = can.float64.rounds_to_even =
        can.float32.rounds_to_even && can.float64.rounds_to_even;
  }
  can.passes = limits_for_passes(basic.limits, subgroups);
  can.max_allocation_bytes = std::min(allocations.maxMemoryAllocationSize, buffers.maxBufferSize);
  can.max_allocations = basic.limits.maxMemoryAllocationCount;
  can.compute_families = compute_families(physical, calls);
  return can;
}

}  // namespace vkx::detail::vulkan
