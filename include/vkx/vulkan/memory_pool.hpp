// Hands out parts of a few large buffers: devices limit the number of allocations, and make them slowly.
#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <list>
#include <mutex>
#include <optional>
#include <vector>

#include "vkx/vulkan/context.hpp"
#include "vkx/vulkan/free_ranges.hpp"

namespace vkx::detail::vulkan {

struct memory_block {
  free_ranges ranges;
  vk::Buffer buffer = {};
  vk::DeviceMemory memory = {};
  std::byte* mapped = nullptr;
};

struct allocation {
  memory_block* block;
  std::uint64_t offset;
  std::uint64_t bytes;

  vk::Buffer buffer() const { return block->buffer; }
  /// Null if the host cannot reach it.
  std::byte* mapped() const { return block->mapped == nullptr ? nullptr : block->mapped + offset; }
};

enum class memory_role : std::uint8_t { tensors, staging };

/// Only `retire` may be called without the device's lock.
class memory_pool {
 public:
  memory_pool(const context& gpu, memory_role role)
      : gpu_(gpu), role_(role), block_bytes_(std::uint64_t{role == memory_role::tensors ? 64U : 16U} << 20) {}

  /// From the blocks that exist.
  std::optional<allocation> reuse(std::uint64_t bytes) {
    for (memory_block& block : blocks_) {
      // A small tensor must not pin a block that was made for a huge one.
      if (block.ranges.capacity() > std::max(block_bytes_, 2 * bytes)) continue;
      if (const auto offset = block.ranges.take(bytes)) return allocation{&block, *offset, bytes};
    }
    return std::nullopt;
  }

  /// From a new block, which is no larger than needed if `is_tight`. Gives nothing if memory has run out.
  std::optional<allocation> grow(std::uint64_t bytes, bool is_tight) {
    release_empty_blocks();  // they were of no use
    memory_block& block =
        blocks_.emplace_back(memory_block{free_ranges(is_tight ? bytes : std::max(bytes, block_bytes_))});
    const vk::Result result = create(block);
    if (result == vk::Result::eSuccess)
      return allocation{&block, block.ranges.take(bytes).value_or(0), bytes};
    release_empty_blocks();
    if (!is_out_of_memory(result)) check(result, "vkAllocateMemory");
    return std::nullopt;
  }

  /// Calls no Vulkan function, so it is safe in a static destructor.
  void retire(const allocation& unused, std::uint64_t last_batch) {
    const std::lock_guard lock(retired_guard_);
    retired_.push_back({unused, last_batch});
  }

  /// Frees what was retired and is no longer in flight.
  void collect(std::uint64_t finished_batch) {
    const std::lock_guard lock(retired_guard_);
    std::erase_if(retired_, [&](const retired& each) {
      if (each.last_batch > finished_batch) return false;
      each.place.block->ranges.give_back(each.place.offset, each.place.bytes);
      return true;
    });
  }

  void release_empty_blocks() {
    blocks_.remove_if([&](const memory_block& block) {
      if (!block.ranges.is_all_free()) return false;
      gpu_.device.destroyBuffer(block.buffer, nullptr, gpu_.calls);
      gpu_.device.freeMemory(block.memory, nullptr, gpu_.calls);
      return true;
    });
  }

 private:
  using property = vk::MemoryPropertyFlagBits;

  struct retired {
    allocation place;
    std::uint64_t last_batch;
  };

  /// The properties to look for, best first. The last one exists on every device.
  std::vector<vk::MemoryPropertyFlags> wishes() const {
    const auto coherent = property::eHostVisible | property::eHostCoherent;
    if (role_ == memory_role::staging) return {coherent | property::eHostCached, coherent};
    if (!gpu_.can.may_share_memory) return {property::eDeviceLocal};
    return {property::eDeviceLocal | coherent | property::eHostCached, property::eDeviceLocal};
  }

  vk::Result create(memory_block& block) const {
    using use = vk::BufferUsageFlagBits;
    const auto info =
        vk::BufferCreateInfo()
            .setSize(block.ranges.capacity())
            .setUsage(use::eStorageBuffer | use::eUniformBuffer | use::eTransferSrc | use::eTransferDst);
    vk::Buffer buffer;
    const vk::Result result = gpu_.device.createBuffer(&info, nullptr, &buffer, gpu_.calls);
    if (result != vk::Result::eSuccess) return result;
    block.buffer = buffer;
    vk::MemoryRequirements needs;
    gpu_.device.getBufferMemoryRequirements(buffer, &needs, gpu_.calls);
    for (const vk::MemoryPropertyFlags wish : wishes()) {
      for (std::uint32_t type = 0; type < gpu_.memory.memoryTypeCount; ++type) {
        const vk::MemoryType& offered = gpu_.memory.memoryTypes[type];
        if ((needs.memoryTypeBits >> type & 1U) == 0 || (offered.propertyFlags & wish) != wish) continue;
        if (needs.size > gpu_.memory.memoryHeaps[offered.heapIndex].size) continue;
        return back(block, needs.size, type, static_cast<bool>(wish & property::eHostVisible));
      }
    }
    return vk::Result::eErrorOutOfDeviceMemory;
  }

  vk::Result back(memory_block& block, std::uint64_t bytes, std::uint32_t type, bool maps) const {
    const auto info = vk::MemoryAllocateInfo().setAllocationSize(bytes).setMemoryTypeIndex(type);
    vk::DeviceMemory memory;
    vk::Result result = gpu_.device.allocateMemory(&info, nullptr, &memory, gpu_.calls);
    if (result != vk::Result::eSuccess) return result;
    block.memory = memory;
    const auto binding = vk::BindBufferMemoryInfo().setBuffer(block.buffer).setMemory(memory);
    result = gpu_.device.bindBufferMemory2(1, &binding, gpu_.calls);
    void* mapped = nullptr;
    if (maps && result == vk::Result::eSuccess)
      result = gpu_.device.mapMemory(memory, 0, bytes, {}, &mapped, gpu_.calls);
    block.mapped = static_cast<std::byte*>(mapped);
    return result;
  }

  const context& gpu_;
  memory_role role_;
  std::uint64_t block_bytes_;
  std::list<memory_block> blocks_;
  std::mutex retired_guard_;
  std::vector<retired> retired_;
};

}  // namespace vkx::detail::vulkan
