// Hands out parts of a few large buffers: devices limit the number of allocations, and make them slowly.
#pragma once

#include <algorithm>
#include <cstdint>
#include <optional>

#include "vkx/core/box.hpp"
#include "vkx/vulkan/lease.hpp"

namespace vkx::detail::vulkan {

/// Sizes are multiples of the binding alignment. The caller holds the device's lock.
class memory_pool {
 public:
  memory_pool(const context& gpu, memory_role role)
      : gpu_(gpu), role_(role), block_bytes_(std::uint64_t{role == memory_role::staging ? 16U : 64U} << 20) {}

  /// From the blocks that exist.
  std::optional<allocation> reuse(std::uint64_t bytes) {
    for (const owned_block& each : blocks_) {
      memory_block& block = *each;
      // A small tensor must not pin a block that was made for a huge one.
      if (block.ranges.capacity() > std::max(block_bytes_, 2 * bytes)) continue;
      if (const auto offset = block.ranges.take(bytes))
        return allocation{&block, block.buffer(), *offset, bytes};
    }
    return std::nullopt;
  }

  /// From a new block, which is smaller than usual if memory is short.
  VKX_COLD allocation grow(std::uint64_t bytes) {
    // A few larger blocks stay, or a loop over tensors of different sizes would allocate at every step.
    int spared = 0;
    blocks_.erase_if([&](const owned_block& block) {
      return block->ranges.is_all_free() && (block->ranges.capacity() < bytes || ++spared > 2);
    });
    if (blocks_.size() >= gpu_.can.max_allocations / 3) {  // the other pools may want as many
      fail<out_of_memory>("vkAllocateMemory", "the device allows ", gpu_.can.max_allocations, " allocations");
    }
    for (std::uint64_t roomy = block_bytes_;; roomy /= 2) {
      try {
        memory_block& block = *blocks_.push_back(box(new memory_block(gpu_, role_, std::max(roomy, bytes))));
        return {&block, block.buffer(), block.ranges.take(bytes).value(), bytes};
      } catch (const out_of_memory&) {
        if (roomy <= bytes) throw;
      }
    }
  }

  bool owns(vk::Buffer buffer) const {
    for (const owned_block& block : blocks_) {
      if (block->buffer() == buffer) return true;
    }
    return false;
  }

  VKX_COLD void release_empty_blocks() {
    blocks_.erase_if([](const owned_block& block) { return block->ranges.is_all_free(); });
  }

 private:
  using owned_block = box<memory_block>;

  const context& gpu_;
  memory_role role_;
  std::uint64_t block_bytes_;
  small_vector<owned_block> blocks_;
};

}  // namespace vkx::detail::vulkan
