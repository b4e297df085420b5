#include "tools/kernels/compile_only.hpp"

#include <algorithm>
#include <cstdlib>
#include <cstring>
#include <span>
#include <stdexcept>
#include <utility>

#include "tests/support/hook.hpp"

namespace kernels {
namespace {

constexpr VkDeviceSize block_bytes = VkDeviceSize{1} << 28;

std::vector<compiled_pipeline> pipelines;
PFN_vkGetDeviceProcAddr find_function = nullptr;

#define DEVICE_FUNCTION(name) reinterpret_cast<PFN_##name>(find_function(device, #name))

template <class Item>
std::vector<Item> listed(VkStructureType type, const auto& fetch) {
  std::uint32_t count = 0;
  fetch(&count, nullptr);
  Item blank{};
  blank.sType = type;
  std::vector<Item> items(count, blank);
  fetch(&count, items.data());
  return items;
}

compiled_pipeline describe(VkDevice device, VkPipeline pipeline) {
  const VkPipelineExecutableInfoKHR shader{VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INFO_KHR, nullptr, pipeline,
                                           0};
  compiled_pipeline found;
  for (const auto& each : listed<VkPipelineExecutableStatisticKHR>(
           VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_STATISTIC_KHR, [&](auto... out) {
             DEVICE_FUNCTION(vkGetPipelineExecutableStatisticsKHR)(device, &shader, out...);
           }))
    found.statistics[each.name] = each.value.u64;

  const auto fetch = [&](auto... out) {
    DEVICE_FUNCTION(vkGetPipelineExecutableInternalRepresentationsKHR)(device, &shader, out...);
  };
  auto forms = listed<VkPipelineExecutableInternalRepresentationKHR>(
      VK_STRUCTURE_TYPE_PIPELINE_EXECUTABLE_INTERNAL_REPRESENTATION_KHR, fetch);
  if (forms.empty()) return found;
  std::string last(forms.back().dataSize, '\0');  // they come in the compiler's order
  forms.back().pData = last.data();
  auto count = static_cast<std::uint32_t>(forms.size());
  fetch(&count, forms.data());
  found.assembly = last.substr(0, last.find('\0'));
  return found;
}

test::entry_point with_statistics(std::string_view name, test::entry_point next) {
  if (name == "vkGetDeviceProcAddr") find_function = reinterpret_cast<PFN_vkGetDeviceProcAddr>(next);
  HOOK(vkCreateDevice, [](auto call, auto physical, const auto* given, auto... rest) {
    VkDeviceCreateInfo info = *given;
    std::vector<const char*> extensions(info.ppEnabledExtensionNames,
                                        info.ppEnabledExtensionNames + info.enabledExtensionCount);
    extensions.push_back(VK_KHR_PIPELINE_EXECUTABLE_PROPERTIES_EXTENSION_NAME);
    info.enabledExtensionCount += 1;
    info.ppEnabledExtensionNames = extensions.data();
    const VkPhysicalDevicePipelineExecutablePropertiesFeaturesKHR feature{
        VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PIPELINE_EXECUTABLE_PROPERTIES_FEATURES_KHR,
        const_cast<void*>(info.pNext), VK_TRUE};
    info.pNext = &feature;
    return call(physical, &info, rest...);
  });
  HOOK(vkCreateComputePipelines, [](auto call, auto device, auto /*cache*/, auto /*one*/, const auto* given,
                                    const auto* allocator, auto* made) {
    VkComputePipelineCreateInfo info = *given;
    info.flags |= VK_PIPELINE_CREATE_CAPTURE_STATISTICS_BIT_KHR |
                  VK_PIPELINE_CREATE_CAPTURE_INTERNAL_REPRESENTATIONS_BIT_KHR;
    const VkResult result = call(device, VK_NULL_HANDLE, 1, &info, allocator, made);
    if (result == VK_SUCCESS) pipelines.push_back(describe(device, *made));
    return result;
  });
  return next;
}

/// A card that is not there has no memory and no queue, so whatever needs those succeeds and does nothing.
test::entry_point without_hardware(std::string_view name, test::entry_point next) {
  constexpr auto nothing = []<class Result, class... Given>(Result (* /*call*/)(Given...),
                                                            auto... /*given*/) { return Result(); };
#define SKIP(function) HOOK(function, nothing);
  // clang-format off
  SKIP(vkQueueSubmit) SKIP(vkFlushMappedMemoryRanges) SKIP(vkFreeMemory) SKIP(vkCreateBuffer) SKIP(vkDestroyBuffer)
  SKIP(vkBindBufferMemory2) SKIP(vkCreateFence) SKIP(vkResetFences) SKIP(vkWaitForFences) SKIP(vkCreateCommandPool)
  SKIP(vkAllocateCommandBuffers) SKIP(vkCreateDescriptorPool) SKIP(vkAllocateDescriptorSets)
  SKIP(vkUpdateDescriptorSets) SKIP(vkBeginCommandBuffer) SKIP(vkEndCommandBuffer) SKIP(vkCmdPipelineBarrier)
  SKIP(vkCmdBindPipeline) SKIP(vkCmdBindDescriptorSets) SKIP(vkCmdPushConstants) SKIP(vkCmdDispatch)
  SKIP(vkCmdCopyBuffer) SKIP(vkCmdFillBuffer)
  // clang-format on
#undef SKIP
                              if (name.ends_with("EXT")) return nullptr;  // names and labels

  HOOK(vkGetPhysicalDeviceMemoryProperties, [](auto /*call*/, auto /*physical*/, auto* shown) {
    *shown = {};
    shown->memoryHeapCount = shown->memoryTypeCount = 1;
    shown->memoryHeaps[0] = {block_bytes, VK_MEMORY_HEAP_DEVICE_LOCAL_BIT};
    shown->memoryTypes[0].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT |
                                          VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT |
                                          VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  });
  HOOK(vkGetBufferMemoryRequirements, [](auto /*call*/, auto /*device*/, auto /*buffer*/, auto* needs) {
    *needs = {block_bytes, 1, 1};
  });
  // A handle is the memory's address. What the host reads there is zeroed first.
  HOOK(vkAllocateMemory, [](auto /*call*/, auto /*device*/, auto /*info*/, auto /*allocator*/, auto* made) {
    *made = static_cast<VkDeviceMemory>(
        std::malloc(block_bytes));  // its pages cost nothing until they are touched
    return *made != nullptr ? VK_SUCCESS : VK_ERROR_OUT_OF_HOST_MEMORY;
  });
  HOOK(vkMapMemory, [](auto /*call*/, auto /*device*/, auto memory, auto /*offset*/, auto /*bytes*/,
                       auto /*flags*/, void** mapped) {
    *mapped = memory;
    return VK_SUCCESS;
  });
  HOOK(vkInvalidateMappedMemoryRanges, [](auto /*call*/, auto /*device*/, auto /*one*/, const auto* range) {
    std::memset(reinterpret_cast<char*>(range->memory) + range->offset, 0, range->size);
    return VK_SUCCESS;
  });
  return next;
}

}  // namespace

void compile_only() {
  vkx::detail::settings_for_vulkan.intercept = [](std::string_view name, test::entry_point real) {
    return without_hardware(name, with_statistics(name, real));
  };
  vkx::detail::settings_for_vulkan.assumes_fused = true;
}

std::vector<compiled_pipeline> take_pipelines() { return std::exchange(pipelines, {}); }

}  // namespace kernels
