#include <algorithm>
#include <atomic>
#include <cstdint>
#include <map>
#include <span>

#include "tests/support/strict_device.hpp"

namespace {

constexpr std::uint32_t storage_buffers = 4;
constexpr std::uint32_t push_constant_bytes = 128;
constexpr std::uint32_t invocations = 128;
constexpr std::uint32_t shared_bytes = 16384;
constexpr std::uint32_t workgroups = 65535;
constexpr std::uint32_t allocations = 4096;
constexpr std::uint32_t allocation_bytes = 1U << 30;
constexpr std::uint32_t storage_range = 1U << 27;
constexpr std::uint32_t uniform_range = 16384;
constexpr std::uint32_t alignment = 256;

std::atomic<std::uint32_t> live_allocations = 0;

void require(bool holds, const char* limit) {
  if (!holds) test::report_misuse(limit);
}

void lower(VkPhysicalDeviceLimits& limits) {
  limits.maxPerStageDescriptorStorageBuffers = storage_buffers;
  limits.maxPushConstantsSize = push_constant_bytes;
  limits.maxComputeWorkGroupInvocations = invocations;
  limits.maxComputeSharedMemorySize = shared_bytes;
  std::fill_n(limits.maxComputeWorkGroupCount, 3, workgroups);
  limits.maxMemoryAllocationCount = allocations;
  limits.maxStorageBufferRange = storage_range;
  limits.maxUniformBufferRange = uniform_range;
  limits.minStorageBufferOffsetAlignment = limits.minUniformBufferOffsetAlignment =
      limits.nonCoherentAtomSize = alignment;
}

void lower(VkBaseOutStructure* more) {
  for (; more != nullptr; more = more->pNext) {
    if (more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_MAINTENANCE_3_PROPERTIES) {
      reinterpret_cast<VkPhysicalDeviceMaintenance3Properties*>(more)->maxMemoryAllocationSize =
          allocation_bytes;
    } else if (more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_SUBGROUP_PROPERTIES) {
      reinterpret_cast<VkPhysicalDeviceSubgroupProperties*>(more)->supportedOperations =
          VK_SUBGROUP_FEATURE_BASIC_BIT;
    } else if (more->sType == VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_FLOAT_CONTROLS_PROPERTIES) {
      VkPhysicalDeviceFloatControlsProperties none{};
      none.sType = more->sType;
      none.pNext = more->pNext;
      *reinterpret_cast<VkPhysicalDeviceFloatControlsProperties*>(more) = none;
    }
  }
}

/// Reads the capabilities, the workgroup's size and the shared variables out of a SPIR-V module.
void check_shader(std::span<const std::uint32_t> words) {
  enum opcode : std::uint32_t {
    execution_mode = 16,
    capability = 17,
    type_bool = 20,
    type_int = 21,
    type_float = 22,
    type_vector = 23,
    type_array = 28,
    type_struct = 30,
    type_pointer = 32,
    constant = 43,
    spec_constant = 50,
    variable = 59
  };
  constexpr std::uint32_t shader = 1;
  constexpr std::uint32_t basic_subgroups = 61;
  constexpr std::uint32_t local_size = 17;
  constexpr std::uint32_t in_workgroup = 4;

  std::map<std::uint32_t, std::uint32_t> amount;  // a type's bytes, or a constant's value
  std::uint32_t shared = 0;
  for (words = words.subspan(5); !words.empty(); words = words.subspan(words[0] >> 16)) {
    const auto op = words.first(words[0] >> 16);
    switch (op[0] & 0xffffU) {
      case capability: require(op[1] == shader || op[1] == basic_subgroups, "an optional capability"); break;
      case execution_mode:
        require(op[2] != local_size || op[3] * op[4] * op[5] <= invocations,
                "maxComputeWorkGroupInvocations");
        break;
      case type_bool: amount[op[1]] = 4; break;
      case type_int:
      case type_float: amount[op[1]] = op[2] / 8; break;
      case type_vector: amount[op[1]] = amount[op[2]] * op[3]; break;
      case type_array: amount[op[1]] = amount[op[2]] * amount[op[3]]; break;
      case type_struct:
        for (const std::uint32_t member : op.subspan(2)) amount[op[1]] += amount[member];
        break;
      case type_pointer: amount[op[1]] = amount[op[3]]; break;
      case constant:
      case spec_constant: amount[op[2]] = op[3]; break;
      case variable: shared += op[3] == in_workgroup ? amount[op[1]] : 0; break;
      default: break;
    }
  }
  require(shared <= shared_bytes, "maxComputeSharedMemorySize");
}

void check_descriptors(const VkWriteDescriptorSet& write) {
  const bool is_storage = write.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER;
  for (const VkDescriptorBufferInfo& each : std::span(write.pBufferInfo, write.descriptorCount)) {
    require(each.offset % alignment == 0, "minStorageBufferOffsetAlignment");
    require(each.range <= (is_storage ? storage_range : uniform_range),
            is_storage ? "maxStorageBufferRange" : "maxUniformBufferRange");
  }
}

}  // namespace

test::entry_point test::minimum_limits(std::string_view name, entry_point next) {
  HOOK(vkGetPhysicalDeviceProperties, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    lower(shown->limits);
  });
  HOOK(vkGetPhysicalDeviceProperties2, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    lower(shown->properties.limits);
    lower(static_cast<VkBaseOutStructure*>(shown->pNext));
  });
  HOOK(vkGetPhysicalDeviceFeatures2, [](auto /*call*/, auto /*physical*/, auto* /*left_as_none*/) {});

  HOOK(vkAllocateMemory, [](auto call, auto device, const auto* info, auto... rest) {
    require(info->allocationSize <= allocation_bytes, "maxMemoryAllocationSize");
    const VkResult result = call(device, info, rest...);
    require(result != VK_SUCCESS || ++live_allocations <= allocations, "maxMemoryAllocationCount");
    return result;
  });
  HOOK(vkFreeMemory, [](auto call, auto... arguments) {
    --live_allocations;
    call(arguments...);
  });
  HOOK(vkCreateDescriptorSetLayout, [](auto call, auto device, const auto* info, auto... rest) {
    std::uint32_t count = 0;
    for (const auto& each : std::span(info->pBindings, info->bindingCount))
      count += each.descriptorType == VK_DESCRIPTOR_TYPE_STORAGE_BUFFER ? each.descriptorCount : 0;
    require(count <= storage_buffers, "maxPerStageDescriptorStorageBuffers");
    return call(device, info, rest...);
  });
  HOOK(vkCreatePipelineLayout, [](auto call, auto device, const auto* info, auto... rest) {
    for (const auto& each : std::span(info->pPushConstantRanges, info->pushConstantRangeCount))
      require(each.offset + each.size <= push_constant_bytes, "maxPushConstantsSize");
    return call(device, info, rest...);
  });
  HOOK(vkCreateShaderModule, [](auto call, auto device, const auto* info, auto... rest) {
    check_shader({info->pCode, info->codeSize / 4});
    return call(device, info, rest...);
  });
  HOOK(vkUpdateDescriptorSets, [](auto call, auto device, auto count, const auto* writes, auto... rest) {
    std::for_each_n(writes, count, check_descriptors);
    call(device, count, writes, rest...);
  });
  HOOK(vkCmdDispatch, [](auto call, auto commands, auto... counts) {
    require(std::max({counts...}) <= workgroups, "maxComputeWorkGroupCount");
    call(commands, counts...);
  });
  return next;
}
