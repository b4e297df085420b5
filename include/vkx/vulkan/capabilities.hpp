// What a physical device can do.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <string>
#include <utility>

#include "vkx/codegen/limits.hpp"
#include "vkx/vulkan/dispatcher.hpp"
#include "vkx/vulkan/float_controls.hpp"

namespace vkx::detail::vulkan {

struct compute_family {
  std::uint32_t index;
  std::uint32_t timestamp_bits;
};

struct capabilities {
  std::string name;
  std::string driver;
  std::string driver_identity;  ///< Differs wherever pipeline caches may be incompatible.
  vk::PhysicalDeviceType type = {};
  std::uint32_t api_version = 0;
  small_vector<const char*> extensions;  ///< Those to enable.
  bool has_float64 = false;
  bool has_int64 = false;
  /// MoltenVK turns each `precise` operation into a call, so there it is left out, if the probe allows.
  bool drops_precise = false;
  float_modes modes;
  shader_features shaders;
  pass_limits passes = {};
  std::uint64_t max_allocation_bytes = 0;
  std::uint32_t max_allocations = 0;
  vk::PhysicalDeviceMemoryProperties memory;
  small_vector<compute_family> compute_families;
  double nanoseconds_a_tick = 0;

  bool is_discrete() const { return type == vk::PhysicalDeviceType::eDiscreteGpu; }

  /// A guess from the kind of device. It only decides when to submit.
  std::int64_t nanoseconds_to_move(std::int64_t bytes, bool to_or_from_host = false) const {
    return bytes / (!is_discrete() ? 50 : to_or_from_host ? 10 : 500);
  }
};

/// The optional features that vkx can use, as a chain that serves to ask for them and to enable them.
struct feature_chain {
  vk::PhysicalDeviceFeatures2 all;
  vk::PhysicalDevice16BitStorageFeatures shorts;
  vk::PhysicalDevice8BitStorageFeatures bytes;
  vk::PhysicalDeviceShaderFloat16Int8Features arithmetic;

  explicit feature_chain(std::uint32_t api_version) {
    all.pNext = &shorts;
    if (api_version < VK_API_VERSION_1_2) return;
    shorts.pNext = &bytes;
    bytes.pNext = &arithmetic;
  }
  feature_chain(const feature_chain&) = delete;
  feature_chain& operator=(const feature_chain&) = delete;
};

VKX_COLD small_vector<compute_family> compute_families(vk::PhysicalDevice physical, const dispatcher& calls) {
  const auto families = enumerate<vk::QueueFamilyProperties>("queue families", [&](auto... out) {
    physical.getQueueFamilyProperties(out..., calls);
    return vk::Result::eSuccess;
  });
  small_vector<compute_family> found;
  for (std::uint32_t family = 0; family < families.size(); ++family) {
    if (families[family].queueFlags & vk::QueueFlagBits::eCompute)
      found.push_back({family, families[family].timestampValidBits});
  }
  return found;
}

inline pass_limits limits_for_passes(const vk::PhysicalDeviceLimits& limits) {
  return {
      .max_buffers = static_cast<int>(
          std::min({limits.maxPerStageDescriptorStorageBuffers, 64U, limits.maxDescriptorSetStorageBuffers,
                    limits.maxPerStageResources - 1})),
      .max_binding_bytes = std::min(limits.maxStorageBufferRange, 1U << 31),  // a shader's indices are ints
      .max_groups = limits.maxComputeWorkGroupCount[0],
  };
}

VKX_COLD shader_features features_for_shaders(const vk::PhysicalDeviceProperties& basic,
                                              const vk::PhysicalDeviceSubgroupProperties& subgroups,
                                              const feature_chain& offered, const float_modes& modes) {
  const auto shuffles = vk::SubgroupFeatureFlagBits::eBasic | vk::SubgroupFeatureFlagBits::eShuffle;
  const vk::PhysicalDeviceLimits& limits = basic.limits;
  return {
      .converts_float16 = offered.arithmetic.shaderFloat16 != 0 && modes.has_exact_float16(),
      .stores_8_bits = offered.bytes.storageBuffer8BitAccess != 0,
      .stores_16_bits = offered.shorts.storageBuffer16BitAccess != 0,
      .shuffles = (subgroups.supportedStages & vk::ShaderStageFlagBits::eCompute) &&
                  (subgroups.supportedOperations & shuffles) == shuffles,
      .max_workgroup =
          std::bit_floor(std::min({limits.maxComputeWorkGroupInvocations, limits.maxComputeWorkGroupSize[0],
                                   limits.maxComputeSharedMemorySize / 32, 1024U})),
      // Vulkan does not tell a GPU's size. This gives four workgroups to each of 128 compute units.
      .wanted_invocations = basic.deviceType == vk::PhysicalDeviceType::eCpu ? 1 : 1 << 16,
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
  const auto enables = [&](const char* name) {
    return lists(extensions, name) && can.extensions.push_back(name) != nullptr;
  };
  enables("VK_KHR_portability_subset");  // it must be, wherever it is offered
  const bool is_recent = can.api_version >= VK_API_VERSION_1_2;
  vk::PhysicalDeviceSubgroupProperties subgroups;
  vk::PhysicalDeviceMaintenance3Properties allocations;
  vk::PhysicalDeviceMaintenance4PropertiesKHR buffers;
  vk::PhysicalDeviceFloatControlsProperties controls;
  vk::PhysicalDeviceDriverProperties driver;
  const auto ask_for = [&](auto& more) { more.pNext = std::exchange(all.pNext, &more); };
  ask_for(subgroups);
  ask_for(allocations);
  buffers.maxBufferSize = VK_WHOLE_SIZE;
  if (lists(extensions, VK_KHR_MAINTENANCE_4_EXTENSION_NAME)) ask_for(buffers);
  if (is_recent || enables(VK_KHR_SHADER_FLOAT_CONTROLS_EXTENSION_NAME)) ask_for(controls);
  if (is_recent) ask_for(driver);
  physical.getProperties2(&all, calls);
  feature_chain offered(can.api_version);
  physical.getFeatures2(&offered.all, calls);
  physical.getMemoryProperties(&can.memory, calls);

  can.driver_identity = join({basic.vendorID, " ", basic.deviceID, " ", basic.driverVersion, " ",
                              sizeof(void*), " ", bytes_of(basic.pipelineCacheUUID.data(), VK_UUID_SIZE)});
  can.driver = is_recent ? join({driver.driverName.data(), " ", driver.driverInfo.data()})
                         : join({"driver ", basic.driverVersion});
  can.has_float64 = offered.all.features.shaderFloat64 != 0;
  can.has_int64 = offered.all.features.shaderInt64 != 0;
  can.drops_precise = driver.driverID == vk::DriverId::eMoltenvk;
  can.modes = float_modes(controls, can.has_float64);
  can.shaders = features_for_shaders(basic, subgroups, offered, can.modes);
  can.passes = limits_for_passes(basic.limits);
  can.max_allocation_bytes = std::min(allocations.maxMemoryAllocationSize, buffers.maxBufferSize);
  can.max_allocations = basic.limits.maxMemoryAllocationCount;
  can.compute_families = compute_families(physical, calls);
  can.nanoseconds_a_tick = basic.limits.timestampPeriod;
  return can;
}

}  // namespace vkx::detail::vulkan
