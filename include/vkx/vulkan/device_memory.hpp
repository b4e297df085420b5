// A device's pools, and the commands that move bytes between their leases.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "vkx/vulkan/command_queue.hpp"
#include "vkx/vulkan/memory_pool.hpp"

namespace vkx::detail::vulkan {

/// The caller holds the device's lock.
class device_memory {
 public:
  device_memory(const context& gpu, command_queue& queue, retired_memory& retired)
      : gpu_(gpu),
        queue_(queue),
        retired_(retired),
        tensors_(gpu, memory_role::tensors),
        staging_(gpu, memory_role::staging) {}

  /// Whole multiples of the binding alignment, so a quad that starts in the memory also ends in it.
  lease take(memory_role role, std::uint64_t wanted) {
    const std::uint64_t bytes =
        (std::max<std::uint64_t>(wanted, 1) + binding_alignment - 1) / binding_alignment * binding_alignment;
    memory_pool& pool = role == memory_role::tensors ? tensors_ : staging_;
    retired_.collect(queue_.known_finished());
    std::optional<allocation> found = pool.reuse(bytes);
    if (!found) {
      retired_.collect(queue_.finished());
      found = pool.reuse(bytes);
    }
    try {
      return {&retired_, found ? *found : pool.grow(bytes)};
    } catch (const out_of_memory& cause) {
      fail<out_of_memory>("allocate", "'", gpu_.can.name, "' has no room for ", wanted, " bytes (",
                          cause.what(), ")");
    }
  }

  VKX_COLD lease take_zeros(std::uint64_t bytes) {
    lease zeros = take(memory_role::tensors, bytes);
    queue_.record(zero_command{zeros.range({0, static_cast<std::int64_t>(bytes) - 1})},
                  std::array{touch{&zeros.used, true}}, bytes);
    return zeros;
  }

  bool owns(vk::Buffer buffer) const { return tensors_.owns(buffer); }

  /// The copy adds `weight` to the bytes by which a batch counts as large.
  VKX_OUTLINE void copy(lease& to, std::uint64_t to_offset, lease& from, std::uint64_t from_offset,
                        std::uint64_t bytes, std::optional<std::uint64_t> weight = {}) {
    copy_command work{from.place.buffer, to.place.buffer, {}};
    work.region.srcOffset = from.place.offset + from_offset;
    work.region.dstOffset = to.place.offset + to_offset;
    work.region.size = bytes;
    queue_.record(work, std::array{touch{&from.used, false}, touch{&to.used, true}}, weight.value_or(bytes));
  }

  /// Holds back a host that drops large temporaries faster than the device finishes with them.
  void limit_retired(device_lock& lock) {
    while (retired_.is_excessive()) {
      retired_.collect(queue_.finished());
      if (retired_.is_excessive()) queue_.wait_for(lock, queue_.known_finished() + 1);
    }
  }

  /// Finishes all work, and gives the driver back every block that no tensor holds.
  VKX_COLD void reclaim(device_lock& lock) {
    queue_.wait_for_submitted(lock);
    release_empty_blocks();  // submitting the rest may need the room
    queue_.wait_for_all(lock);
    release_empty_blocks();
  }

 private:
  void release_empty_blocks() {
    retired_.collect(queue_.known_finished());
    tensors_.release_empty_blocks();
    staging_.release_empty_blocks();
  }

  const context& gpu_;
  command_queue& queue_;
  retired_memory& retired_;
  memory_pool tensors_;
  memory_pool staging_;
};

}  // namespace vkx::detail::vulkan
