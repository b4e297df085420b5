// One allocation of device memory, with one buffer over all of it.
#pragma once

#include <cstddef>
#include <cstdint>
#include <cstring>

#include "vkx/vulkan/context.hpp"
#include "vkx/vulkan/free_ranges.hpp"

namespace vkx::detail::vulkan {

/// The overflow holds tensors in the host's memory, once the device's is full.
enum class memory_role : std::uint8_t { tensors, staging, overflow };

class memory_block {
 public:
  VKX_COLD memory_block(const context& gpu, memory_role role, std::uint64_t bytes)
      : ranges(bytes), gpu_(gpu) {
    using use = vk::BufferUsageFlagBits;
    const char* const name = role == memory_role::staging ? "vkx staging" : "vkx tensors";
    vk::BufferCreateInfo info;
    info.size = bytes;
    info.usage = use::eStorageBuffer | use::eUniformBuffer | use::eTransferSrc | use::eTransferDst |
                 use::eVertexBuffer | use::eIndexBuffer | use::eIndirectBuffer;  // these for applications
    buffer_ = {gpu, name, "vkCreateBuffer",
               [&](auto* made) { return gpu.device.createBuffer(&info, nullptr, made, gpu.calls); }};

    vk::MemoryRequirements needs;
    gpu.device.getBufferMemoryRequirements(*buffer_, &needs, gpu.calls);
    const auto [type, wish] = choose_type(role, needs);
    vk::MemoryAllocateInfo request;
    request.allocationSize = needs.size;
    request.memoryTypeIndex = type;
    memory_ = {gpu, name, "vkAllocateMemory",
               [&](auto* made) { return gpu.device.allocateMemory(&request, nullptr, made, gpu.calls); }};
    vk::BindBufferMemoryInfo binding;
    binding.buffer = *buffer_;
    binding.memory = *memory_;
    check(gpu.device.bindBufferMemory2(1, &binding, gpu.calls), "vkBindBufferMemory2");

    if (!(wish & property::eHostVisible)) return;
    void* mapped = nullptr;
    const vk::Result result = gpu.device.mapMemory(*memory_, 0, needs.size, {}, &mapped, gpu.calls);
    if (result == vk::Result::eErrorMemoryMapFailed)
      fail<out_of_memory>("vkMapMemory", "no address space is left");
    check(result, "vkMapMemory");
    mapped_ = static_cast<std::byte*>(mapped);
    is_coherent_ = static_cast<bool>(wish & property::eHostCoherent);
    reads_quickly_ = role == memory_role::staging || static_cast<bool>(wish & property::eHostCached);
  }

  free_ranges ranges;

  vk::Buffer buffer() const { return *buffer_; }
  bool is_mapped() const { return mapped_ != nullptr; }
  /// Otherwise the host writes it at full speed, but reads it a word at a time.
  bool reads_quickly() const { return reads_quickly_; }

  /// These two need mapped memory that the device is done with, and no lock.
  void write(std::uint64_t offset, array_ref<const std::byte> bytes) const {
    std::memcpy(mapped_ + offset, bytes.data(), bytes.size());
    if (is_coherent_) return;
    const vk::MappedMemoryRange written = whole_atoms(offset, bytes.size());
    check(gpu_.device.flushMappedMemoryRanges(1, &written, gpu_.calls), "vkFlushMappedMemoryRanges");
  }

  void read(std::uint64_t offset, array_ref<std::byte> bytes) const {
    if (!is_coherent_) {
      const vk::MappedMemoryRange stale = whole_atoms(offset, bytes.size());
      check(gpu_.device.invalidateMappedMemoryRanges(1, &stale, gpu_.calls),
            "vkInvalidateMappedMemoryRanges");
    }
    std::memcpy(bytes.data(), mapped_ + offset, bytes.size());
  }

 private:
  using property = vk::MemoryPropertyFlagBits;

  struct choice {
    std::uint32_t type;
    vk::MemoryPropertyFlags wish;
  };

  /// The properties to look for, best first. The last one exists on every device.
  static small_vector<vk::MemoryPropertyFlags> wishes(memory_role role) {
    const auto cached = property::eHostVisible | property::eHostCached;
    const auto uncached = property::eHostVisible | property::eHostCoherent;
    if (role != memory_role::tensors) return {cached | uncached, cached, uncached};
    const vk::MemoryPropertyFlags local = property::eDeviceLocal;
    return {local | cached | uncached, local | cached, local | uncached, local};
  }

  /// Without a resizable BAR, the host sees only a small heap of a discrete GPU, which is not for tensors.
  bool suits(memory_role role, std::uint32_t heap) const {
    const vk::PhysicalDeviceMemoryProperties& memory = gpu_.can.memory;
    const auto local_bytes = [&](std::uint32_t which) {
      return memory.memoryHeaps[which].flags & vk::MemoryHeapFlagBits::eDeviceLocal
                 ? memory.memoryHeaps[which].size
                 : 0;
    };
    if (role == memory_role::overflow) return local_bytes(heap) == 0;
    for (std::uint32_t other = 0; role == memory_role::tensors && other < memory.memoryHeapCount; ++other) {
      if (local_bytes(other) > local_bytes(heap)) return false;
    }
    return true;
  }

  VKX_COLD choice choose_type(memory_role role, const vk::MemoryRequirements& needs) const {
    const vk::PhysicalDeviceMemoryProperties& memory = gpu_.can.memory;
    for (const vk::MemoryPropertyFlags wish : wishes(role)) {
      for (std::uint32_t type = 0; type < memory.memoryTypeCount; ++type) {
        const vk::MemoryType& offered = memory.memoryTypes[type];
        if ((needs.memoryTypeBits >> type & 1U) != 0 && (offered.propertyFlags & wish) == wish &&
            suits(role, offered.heapIndex) && needs.size <= memory.memoryHeaps[offered.heapIndex].size) {
          return {type, wish};
        }
      }
    }
    fail<out_of_memory>("vkAllocateMemory", "no heap is that large");
  }

  /// No device's atom is larger than the binding alignment, so these hold nothing of another allocation.
  vk::MappedMemoryRange whole_atoms(std::uint64_t offset, std::size_t bytes) const {
    const offset_range window =
        binding_window({static_cast<std::int64_t>(offset), static_cast<std::int64_t>(offset + bytes - 1)}, 1);
    vk::MappedMemoryRange range;
    range.memory = *memory_;
    range.offset = static_cast<std::uint64_t>(window.first);
    range.size = static_cast<std::uint64_t>(window.length());
    return range;
  }

  const context& gpu_;
  owned<vk::DeviceMemory> memory_;
  owned<vk::Buffer> buffer_;
  std::byte* mapped_ = nullptr;
  bool is_coherent_ = true;
  bool reads_quickly_ = false;
};

}  // namespace vkx::detail::vulkan
