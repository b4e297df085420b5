// Copies between the host and a device. The host's own copying happens outside the device's lock.
#pragma once

#include <algorithm>
#include <cstddef>
#include <optional>
#include <utility>

#include "vkx/vulkan/engine.hpp"

namespace vkx::detail::vulkan {

/// Memory that the host cannot reach moves in chunks, so that the host's copying overlaps the device's.
inline constexpr std::size_t chunk_bytes = std::size_t{8} << 20;

template <class Byte>
array_ref<Byte> chunk_of(array_ref<Byte> bytes, std::size_t start) {
  return bytes.from(start).first(std::min(chunk_bytes, bytes.size() - start));
}

/// `to` must be unused so far, so this need not wait for earlier work, on the host or on the device.
VKX_COLD void upload(engine& gpu, lease& to, std::size_t offset, array_ref<const std::byte> bytes) {
  if (to.place.is_mapped()) return to.place.block->write(to.place.offset + offset, bytes);
  // Whoever uploads a part at a time does so to spare the host's memory, so staged parts must not pile up.
  if (offset > 0 && offset % chunk_bytes < bytes.size())
    gpu.step([&](device_lock& lock) { gpu.queue.wait_for(lock, to.used.write_batch); });
  for (std::size_t done = 0; done < bytes.size(); done += chunk_bytes) {
    const auto chunk = chunk_of(bytes, done);
    std::optional<lease> stage;
    gpu.step(
        [&](device_lock& /*lock*/) { stage.emplace(gpu.memory.take(memory_role::staging, chunk.size())); });
    stage->place.block->write(stage->place.offset, chunk);
    gpu.step([&](device_lock& /*lock*/) {
      to.used.write_epoch = 0;  // chunks do not overlap, and a barrier would hold them behind earlier work
      gpu.memory.copy(to, offset + done, *stage, 0, chunk.size());
    });
  }
}

/// A copy to the host. Several that are begun before any is finished share one wait.
class download {
 public:
  VKX_COLD download(engine& gpu, lease& from, std::size_t offset, array_ref<std::byte> to)
      : gpu_(gpu), from_(from), offset_(offset), to_(to) {
    if (!from.place.is_read_in_place(to.size())) fetch(0);
  }

  /// Waits for the work that wrote the bytes, and in any case for the batch `not_before`.
  VKX_COLD void finish(std::uint64_t not_before = 0) {
    const auto read = [&](const lease& mapped, std::size_t start, array_ref<std::byte> into) {
      gpu_.step([&](device_lock& lock) {
        gpu_.queue.wait_for(lock, std::max(mapped.used.write_batch, not_before));
      });
      mapped.place.block->read(mapped.place.offset + start, into);
    };
    if (!next_ && !to_.empty()) return read(from_, offset_, to_);
    for (std::size_t done = 0; done < to_.size(); done += chunk_bytes) {
      const lease stage = std::move(*next_);
      fetch(done + chunk_bytes);
      read(stage, 0, chunk_of(to_, done));
    }
  }

 private:
  VKX_COLD void fetch(std::size_t start) {
    if (start >= to_.size()) return;
    gpu_.step([&](device_lock& /*lock*/) {
      const std::size_t count = chunk_of(to_, start).size();
      gpu_.memory.copy(next_.emplace(gpu_.memory.take(memory_role::staging, count)), 0, from_,
                       offset_ + start, count);
    });
  }

  engine& gpu_;
  lease& from_;
  std::size_t offset_;
  array_ref<std::byte> to_;
  std::optional<lease> next_;
};

}  // namespace vkx::detail::vulkan
