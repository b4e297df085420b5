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
VKX_COLD void upload(engine& gpu, lease& to, array_ref<const std::byte> bytes) {
  if (to.place.is_mapped()) return to.place.block->write(to.place.offset, bytes);
  for (std::size_t done = 0; done < bytes.size(); done += chunk_bytes) {
    const auto chunk = chunk_of(bytes, done);
    std::optional<lease> stage;
    gpu.step(
        [&](device_lock& /*lock*/) { stage.emplace(gpu.memory.take(memory_role::staging, chunk.size())); });
    stage->place.block->write(stage->place.offset, chunk);
    gpu.step([&](device_lock& /*lock*/) {
      to.used.write_epoch = 0;  // chunks do not overlap, and a barrier would hold them behind earlier work
      gpu.queue.finished();     // a busy queue gets the chunk later, and the host goes on
      gpu.memory.copy(to, done, *stage, 0, chunk.size(), gpu.queue.has_free_slot() ? chunk.size() : 0);
    });
  }
}

/// Waits for the work that wrote `from`, and in any case for the batch `not_before`.
VKX_COLD void download(engine& gpu, lease& from, std::size_t offset, array_ref<std::byte> bytes,
                       std::uint64_t not_before) {
  const auto read = [&](const lease& mapped, std::size_t start, array_ref<std::byte> into) {
    gpu.step(
        [&](device_lock& lock) { gpu.queue.wait_for(lock, std::max(mapped.used.write_batch, not_before)); });
    mapped.place.block->read(mapped.place.offset + start, into);
  };
  if (from.place.is_mapped()) return read(from, offset, bytes);

  std::optional<lease> next;
  const auto fetch = [&](std::size_t start) {
    if (start >= bytes.size()) return;
    gpu.step([&](device_lock& /*lock*/) {
      const std::size_t count = chunk_of(bytes, start).size();
      gpu.memory.copy(next.emplace(gpu.memory.take(memory_role::staging, count)), 0, from, offset + start,
                      count);
    });
  };
  fetch(0);
  for (std::size_t done = 0; done < bytes.size(); done += chunk_bytes) {
    const lease stage = std::move(*next);
    fetch(done + chunk_bytes);
    read(stage, 0, chunk_of(bytes, done));
  }
}

}  // namespace vkx::detail::vulkan
