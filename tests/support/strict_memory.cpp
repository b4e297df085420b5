#include <cstddef>
#include <cstdint>
#include <cstring>
#include <map>
#include <mutex>
#include <span>
#include <vector>

#include "tests/support/strict_device.hpp"

namespace {

/// The memory types that vkx is shown.
enum shown_type : std::uint32_t { device_only, host_coherent, host_cached, shown_types };

constexpr VkMemoryPropertyFlags coherent =
    VK_MEMORY_PROPERTY_HOST_VISIBLE_BIT | VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;

struct allocated {
  std::uint32_t type;
  std::byte* mapped = nullptr;
  std::vector<std::byte> host_cache = {};
};

struct state {
  std::mutex guard;
  PFN_vkGetPhysicalDeviceMemoryProperties query = nullptr;
  VkPhysicalDeviceMemoryProperties real = {};  // of the latest device
  std::map<VkDeviceMemory, allocated> memories;
};

state& shared() {
  static auto* const kept = new state;  // static tensors outlive main
  return *kept;
}

allocated& record_of(VkDeviceMemory memory) {
  const std::lock_guard lock(shared().guard);
  return shared().memories[memory];
}

std::uint32_t real_type(std::uint32_t shown) {
  const VkMemoryPropertyFlags wanted =
      shown == device_only ? VkMemoryPropertyFlags{VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT} : coherent;
  std::uint32_t type = 0;
  while ((shared().real.memoryTypes[type].propertyFlags & wanted) != wanted) ++type;
  return type;
}

VkResult move_bytes(std::uint32_t count, const VkMappedMemoryRange* ranges, bool to_device) {
  for (const VkMappedMemoryRange& range : std::span(ranges, count)) {
    allocated& own = record_of(range.memory);
    if (range.offset % 256 != 0 || range.size % 256 != 0 ||
        range.offset + range.size > own.host_cache.size()) {
      test::report_misuse("a mapped range is not whole atoms within its memory");
      continue;
    }
    std::byte* const cached = own.host_cache.data() + range.offset;
    std::byte* const actual = own.mapped + range.offset;
    std::memcpy(to_device ? actual : cached, to_device ? cached : actual, range.size);
  }
  return VK_SUCCESS;
}

}  // namespace

test::entry_point test::separate_memory(std::string_view name, entry_point next) {
  HOOK(vkGetPhysicalDeviceProperties, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    shown->deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  });
  HOOK(vkGetPhysicalDeviceProperties2, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    shown->properties.deviceType = VK_PHYSICAL_DEVICE_TYPE_DISCRETE_GPU;
  });
  HOOK(vkGetPhysicalDeviceMemoryProperties, [](auto call, auto physical, auto* shown) {
    shared().query = call;
    call(physical, &shared().real);
    *shown = shared().real;
    shown->memoryTypeCount = shown_types;
    for (std::uint32_t type = 0; type < shown_types; ++type)
      shown->memoryTypes[type] = shared().real.memoryTypes[real_type(type)];
    shown->memoryTypes[device_only].propertyFlags = VK_MEMORY_PROPERTY_DEVICE_LOCAL_BIT;
    shown->memoryTypes[host_coherent].propertyFlags = coherent;
    shown->memoryTypes[host_cached].propertyFlags = coherent | VK_MEMORY_PROPERTY_HOST_CACHED_BIT;
  });
  HOOK(vkCreateDevice, [](auto call, auto physical, auto... rest) {
    shared().query(physical, &shared().real);
    return call(physical, rest...);
  });
  HOOK(vkGetBufferMemoryRequirements, [](auto call, auto device, auto buffer, auto* needs) {
    call(device, buffer, needs);
    needs->memoryTypeBits = (1U << shown_types) - 1;
  });
  HOOK(vkAllocateMemory, [](auto call, auto device, const auto* info, const auto* allocator, auto* made) {
    VkMemoryAllocateInfo real = *info;
    real.memoryTypeIndex = real_type(info->memoryTypeIndex);
    const VkResult result = call(device, &real, allocator, made);
    if (result == VK_SUCCESS) record_of(*made) = {info->memoryTypeIndex};
    return result;
  });
  HOOK(vkFreeMemory, [](auto call, auto device, auto memory, const auto* allocator) {
    const std::lock_guard lock(shared().guard);
    shared().memories.erase(memory);
    call(device, memory, allocator);
  });
  HOOK(vkMapMemory, [](auto call, auto device, auto memory, auto... rest) {
    if (record_of(memory).type == device_only) report_misuse("memory that is not host-visible is mapped");
    return call(device, memory, rest...);
  });
  return next;
}

test::entry_point test::incoherent_memory(std::string_view name, entry_point next) {
  HOOK(vkGetPhysicalDeviceMemoryProperties, [](auto call, auto physical, auto* shown) {
    call(physical, shown);
    shown->memoryTypes[host_cached].propertyFlags ^= VK_MEMORY_PROPERTY_HOST_COHERENT_BIT;
  });
  HOOK(vkMapMemory,
       [](auto call, auto device, auto memory, auto offset, auto bytes, auto flags, void** mapped) {
         const VkResult result = call(device, memory, offset, bytes, flags, mapped);
         allocated& own = record_of(memory);
         if (result != VK_SUCCESS || own.type != host_cached) return result;
         own.mapped = static_cast<std::byte*>(*mapped);
         own.host_cache.assign(bytes, std::byte{0xa5});
         *mapped = own.host_cache.data();
         return result;
       });
  HOOK(vkFlushMappedMemoryRanges, [](auto /*call*/, auto /*device*/, auto count, const auto* ranges) {
    return move_bytes(count, ranges, true);
  });
  HOOK(vkInvalidateMappedMemoryRanges, [](auto /*call*/, auto /*device*/, auto count, const auto* ranges) {
    return move_bytes(count, ranges, false);
  });
  return next;
}
