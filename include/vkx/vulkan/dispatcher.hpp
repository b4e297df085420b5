// The Vulkan functions that vkx calls.
//
// Vulkan-Hpp's own dispatcher changes its layout with NDEBUG, so it cannot be shared with a program's files.
#pragma once

#include <cstddef>

#include "vkx/core/discovery.hpp"
#include "vkx/vulkan/api.hpp"

// clang-format off
#define VKX_LOADER_FUNCTIONS(each) \
  each(vkCreateInstance) each(vkEnumerateInstanceExtensionProperties) each(vkEnumerateInstanceVersion)

#define VKX_INSTANCE_FUNCTIONS(each) \
  each(vkEnumeratePhysicalDevices) each(vkEnumerateDeviceExtensionProperties) \
  each(vkGetPhysicalDeviceProperties) each(vkGetPhysicalDeviceProperties2) each(vkGetPhysicalDeviceFeatures2) \
  each(vkGetPhysicalDeviceMemoryProperties) each(vkGetPhysicalDeviceQueueFamilyProperties) \
  each(vkCreateDevice) each(vkGetDeviceProcAddr) \
  each(vkCreateDebugUtilsMessengerEXT) each(vkSetDebugUtilsObjectNameEXT) \
  each(vkCmdBeginDebugUtilsLabelEXT) each(vkCmdEndDebugUtilsLabelEXT)

#define VKX_DEVICE_FUNCTIONS(each) \
  each(vkDestroyDevice) each(vkGetDeviceQueue) each(vkQueueSubmit) \
  each(vkAllocateMemory) each(vkFreeMemory) each(vkMapMemory) \
  each(vkFlushMappedMemoryRanges) each(vkInvalidateMappedMemoryRanges) \
  each(vkCreateBuffer) each(vkDestroyBuffer) each(vkGetBufferMemoryRequirements) each(vkBindBufferMemory2) \
  each(vkCreateFence) each(vkDestroyFence) each(vkResetFences) each(vkWaitForFences) \
  each(vkCreateShaderModule) each(vkDestroyShaderModule) each(vkCreateComputePipelines) each(vkDestroyPipeline) \
  each(vkCreatePipelineCache) each(vkDestroyPipelineCache) each(vkGetPipelineCacheData) \
  each(vkCreatePipelineLayout) each(vkDestroyPipelineLayout) \
  each(vkCreateDescriptorSetLayout) each(vkDestroyDescriptorSetLayout) \
  each(vkCreateDescriptorPool) each(vkDestroyDescriptorPool) \
  each(vkAllocateDescriptorSets) each(vkUpdateDescriptorSets) \
  each(vkCreateCommandPool) each(vkDestroyCommandPool) each(vkAllocateCommandBuffers) \
  each(vkBeginCommandBuffer) each(vkEndCommandBuffer) each(vkCmdPipelineBarrier) \
  each(vkCmdBindPipeline) each(vkCmdBindDescriptorSets) each(vkCmdPushConstants) each(vkCmdDispatch) \
  each(vkCmdCopyBuffer) each(vkCmdFillBuffer) \
  each(vkCreateQueryPool) each(vkDestroyQueryPool) each(vkGetQueryPoolResults) \
  each(vkCmdResetQueryPool) each(vkCmdWriteTimestamp)
// clang-format on

namespace vkx::detail::vulkan {

/// A function of an extension that is not enabled is null.
class dispatcher {
 public:
#define VKX_DECLARE(function) PFN_##function function = nullptr;
  VKX_LOADER_FUNCTIONS(VKX_DECLARE)
  VKX_INSTANCE_FUNCTIONS(VKX_DECLARE)
  VKX_DEVICE_FUNCTIONS(VKX_DECLARE)
#undef VKX_DECLARE

#define VKX_LOAD(function) \
  function = reinterpret_cast<PFN_##function>(intercepted(#function, find(#function)));
  explicit dispatcher(PFN_vkGetInstanceProcAddr root) : root_(root) {
    const auto find = [&](const char* name) { return root_(nullptr, name); };
    VKX_LOADER_FUNCTIONS(VKX_LOAD)
  }

  VKX_COLD void load(vk::Instance instance) {
    const auto find = [&](const char* name) { return root_(static_cast<VkInstance>(instance), name); };
    VKX_INSTANCE_FUNCTIONS(VKX_LOAD)
  }

  VKX_COLD void load(vk::Device device) {
    const auto find = [&](const char* name) {
      return vkGetDeviceProcAddr(static_cast<VkDevice>(device), name);
    };
    VKX_DEVICE_FUNCTIONS(VKX_LOAD)
  }
#undef VKX_LOAD

  /// Vulkan-Hpp asks every dispatcher for this.
  static constexpr std::size_t getVkHeaderVersion() { return VK_HEADER_VERSION; }

 private:
  VKX_COLD static entry_point intercepted(const char* name, PFN_vkVoidFunction found) {
    const auto real = reinterpret_cast<entry_point>(found);
    const auto intercept = settings_for_vulkan.intercept;
    return real == nullptr || intercept == nullptr ? real : intercept(name, real);
  }

  PFN_vkGetInstanceProcAddr root_;
};

}  // namespace vkx::detail::vulkan

#undef VKX_LOADER_FUNCTIONS
#undef VKX_INSTANCE_FUNCTIONS
#undef VKX_DEVICE_FUNCTIONS
