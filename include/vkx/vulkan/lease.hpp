// The use of a part of a buffer, and that part's way back to its block.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <mutex>
#include <utility>

#include "vkx/vulkan/hazards.hpp"
#include "vkx/vulkan/memory_block.hpp"

namespace vkx::detail::vulkan {

struct allocation {
  memory_block* block;  ///< Null in a buffer of the application's.
  vk::Buffer buffer;
  std::uint64_t offset;
  std::uint64_t bytes;

  bool is_mapped() const { return block != nullptr && block->is_mapped(); }
  /// Whether the host is quicker to read so many bytes where they are than to have them copied.
  bool is_read_in_place(std::size_t count) const {
    return is_mapped() && (block->reads_quickly() || count <= 256);
  }
};

/// Memory that no tensor holds, but that a batch may still use. It has a lock of its own and calls no Vulkan
/// function, so that dropping a tensor never waits, and is safe at any time.
class retired_memory {
 public:
  /// The latest batch that waits for the application, which may use any tensor until then.
  std::atomic<std::uint64_t> shared_until{0};

  VKX_OUTLINE void add(const allocation& unused, std::uint64_t last_batch) {
    const std::lock_guard lock(guard_);
    entries_.push_back({unused, std::max(last_batch, shared_until.load())});
    count(entries_.back());
  }

  /// Frees what is no longer in flight. The caller holds the device's lock.
  void collect(std::uint64_t finished_batch) {
    const std::lock_guard lock(guard_);
    if (finished_batch < earliest_batch_) return;
    entries_.erase_if([&](const entry& each) {
      if (each.last_batch > finished_batch) return false;
      each.place.block->ranges.give_back(each.place.offset, each.place.bytes);
      return true;
    });
    earliest_batch_ = never;
    largest_ = 0;
    bytes_beside_largest_ = 0;
    for (const entry& each : entries_) count(each);
  }

  /// Whether the host should wait for some of it. One piece of any size is allowed, so that a loop over
  /// huge tensors can queue its next step.
  bool is_excessive() const { return bytes_beside_largest_ > std::uint64_t{256} << 20; }

 private:
  static constexpr std::uint64_t never = ~std::uint64_t{0};

  struct entry {
    allocation place;
    std::uint64_t last_batch;
  };

  void count(const entry& added) {
    earliest_batch_ = std::min(earliest_batch_, added.last_batch);
    bytes_beside_largest_ += std::min(largest_, added.place.bytes);
    largest_ = std::max(largest_, added.place.bytes);
  }

  std::mutex guard_;
  small_vector<entry> entries_;
  std::uint64_t earliest_batch_ = never;
  std::uint64_t largest_ = 0;
  std::atomic<std::uint64_t> bytes_beside_largest_{0};
};

/// Memory that goes back once its last batch has finished.
class lease {
 public:
  /// `returns_to` is null for a buffer of the application's.
  lease(retired_memory* returns_to, const allocation& given) : place(given), returns_to_(returns_to) {}
  lease(lease&& other) noexcept
      : place(other.place), used(other.used), returns_to_(std::exchange(other.returns_to_, nullptr)) {}
  ~lease() {
    if (returns_to_ != nullptr) returns_to_->add(place, used.batch);
  }

  /// A window may reach past the end of an application's buffer, which the result does not.
  vk::DescriptorBufferInfo range(offset_range window) const {
    const auto first = static_cast<std::uint64_t>(window.first);
    vk::DescriptorBufferInfo part;
    part.buffer = place.buffer;
    part.offset = place.offset + first;
    part.range = std::min(static_cast<std::uint64_t>(window.length()), place.bytes - first);
    return part;
  }

  allocation place;
  usage used;

 private:
  retired_memory* returns_to_;
};

struct device_storage final : storage {
  device_storage(backend& owner, std::size_t bytes, lease given)
      : storage(owner, bytes), memory(std::move(given)) {}

  lease memory;
};

inline lease& lease_of(storage& memory) { return static_cast<device_storage&>(memory).memory; }

}  // namespace vkx::detail::vulkan
