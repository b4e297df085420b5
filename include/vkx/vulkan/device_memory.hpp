// A device's pools, and the commands that move bytes between their leases.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "vkx/core/log.hpp"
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
        staging_(gpu, memory_role::staging),
        overflow_(gpu, memory_role::overflow) {}

  /// Set while a step is tried again after `reclaim`. Only then do tensors go to the overflow.
  bool is_last_try = false;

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
      if (role == memory_role::tensors && is_last_try) found = take_overflow(bytes);
      if (found) return {&retired_, *found};
      fail<out_of_memory>("allocate", "'", gpu_.can.name, "' has no room for ", wanted, " bytes (",
                          cause.what(), ")");
    }
  }

  /// All of it.
  VKX_OUTLINE void fill(lease& to, std::uint32_t word) {
    const auto bytes = static_cast<std::int64_t>(to.place.bytes);
    queue_.record({fill_command{to.range({0, bytes - 1}), word}, noted("fill", to.place.bytes)},
                  std::array{touch{&to.used, true}}, gpu_.can.nanoseconds_to_move(bytes));
  }

  bool owns(vk::Buffer buffer) const { return tensors_.owns(buffer) || overflow_.owns(buffer); }

  VKX_OUTLINE void copy(lease& to, std::uint64_t to_offset, lease& from, std::uint64_t from_offset,
                        std::uint64_t bytes) {
    copy_command work{from.place.buffer, to.place.buffer, {}};
    work.region.srcOffset = from.place.offset + from_offset;
    work.region.dstOffset = to.place.offset + to_offset;
    work.region.size = bytes;
    const bool is_staged = staging_.owns(work.from) || staging_.owns(work.to);
    queue_.record({work, is_staged ? noted("staging copy", bytes) : noted("copy", 2 * bytes)},
                  std::array{touch{&from.used, false}, touch{&to.used, true}},
                  gpu_.can.nanoseconds_to_move(static_cast<std::int64_t>(bytes), is_staged));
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
    overflow_.release_empty_blocks();
  }

  VKX_COLD std::optional<allocation> take_overflow(std::uint64_t bytes) try {
    const std::optional<allocation> found = overflow_.reuse(bytes);
    const allocation place = found ? *found : overflow_.grow(bytes);
    log_line(
        {"'", gpu_.can.name, "' is full, so ", bytes, " bytes are in the host's memory, which is slower"});
    return place;
  } catch (const out_of_memory&) {
    return {};
  }

  VKX_COLD std::optional<profile::run> noted(const char* name, std::uint64_t bytes) const {
    if (profile::active() == nullptr) return {};
    return profile::active()->run_of(gpu_.can.name, name, static_cast<std::int64_t>(bytes));
  }

  const context& gpu_;
  command_queue& queue_;
  retired_memory& retired_;
  memory_pool tensors_;
  memory_pool staging_;
  memory_pool overflow_;
};

}  // namespace vkx::detail::vulkan
