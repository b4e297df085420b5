// Storage on a Vulkan device, and the copies to and from it.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstring>
#include <span>

#include "vkx/codegen/shader_plan.hpp"
#include "vkx/core/device.hpp"
#include "vkx/vulkan/command_queue.hpp"
#include "vkx/vulkan/memory_pool.hpp"

namespace vkx::detail::vulkan {

/// Pool memory that goes back once its last batch has finished.
class lease {
 public:
  lease(memory_pool& pool, const allocation& given) : place(given), pool_(pool) {}
  lease(const lease&) = delete;
  lease& operator=(const lease&) = delete;
  ~lease() { pool_.retire(place, used.batch); }

  const allocation place;
  usage used;

 private:
  memory_pool& pool_;
};

/// The caller holds the device's lock.
class device_memory {
 public:
  device_memory(const context& gpu, command_queue& queue)
      : gpu_(gpu), queue_(queue), tensors_(gpu, memory_role::tensors), staging_(gpu, memory_role::staging) {}

  /// Whole multiples of the binding alignment, so a quad that starts in the memory also ends in it.
  lease take(memory_role role, std::uint64_t wanted) {
    if (wanted > gpu_.can.max_allocation_bytes) {
      fail<out_of_memory>("allocate", wanted, " bytes are more than the ", gpu_.can.max_allocation_bytes,
                          " that '", gpu_.name, "' allows in one allocation");
    }
    const std::uint64_t bytes =
        (std::max<std::uint64_t>(wanted, 1) + binding_alignment - 1) / binding_alignment * binding_alignment;
    memory_pool& pool = role == memory_role::tensors ? tensors_ : staging_;
    pool.collect(queue_.known_finished());
    std::optional<allocation> found = pool.reuse(bytes);
    if (!found) {
      pool.collect(queue_.finished());
      found = pool.reuse(bytes);
    }
    if (!found) found = pool.grow(bytes, false);
    if (!found) {
      queue_.wait_for_all();
      for (memory_pool* each : {&tensors_, &staging_}) {
        each->collect(queue_.finished());
        each->release_empty_blocks();
      }
      found = pool.reuse(bytes);
    }
    if (!found) found = pool.grow(bytes, true);
    if (!found) fail<out_of_memory>("allocate", "'", gpu_.name, "' has no room for ", wanted, " bytes");
    return {pool, *found};
  }

  void copy(lease& to, std::uint64_t to_offset, lease& from, std::uint64_t from_offset, std::uint64_t bytes) {
    const auto region = vk::BufferCopy()
                            .setSrcOffset(from.place.offset + from_offset)
                            .setDstOffset(to.place.offset + to_offset)
                            .setSize(bytes);
    queue_.record(std::array{touch{&from.used, false}, touch{&to.used, true}}, bytes,
                  [&](vk::CommandBuffer commands) {
                    commands.copyBuffer(from.place.buffer(), to.place.buffer(), 1, &region, gpu_.calls);
                  });
  }

  /// `to` must be unused so far. Does not wait for the device.
  void upload(lease& to, std::span<const std::byte> bytes) {
    if (std::byte* const mapped = to.place.mapped()) {
      std::memcpy(mapped, bytes.data(), bytes.size());
      return;
    }
    for (std::size_t done = 0; done < bytes.size(); done += chunk_bytes) {
      const std::size_t count = std::min(chunk_bytes, bytes.size() - done);
      lease stage = take(memory_role::staging, count);
      std::memcpy(stage.place.mapped(), &bytes[done], count);
      copy(to, done, stage, 0, count);
    }
  }

  void download(lease& from, std::size_t offset, std::span<std::byte> bytes) {
    if (from.place.mapped() != nullptr) return read_mapped(from, offset, bytes);
    for (std::size_t done = 0; done < bytes.size(); done += chunk_bytes) {
      const std::size_t count = std::min(chunk_bytes, bytes.size() - done);
      lease stage = take(memory_role::staging, count);
      copy(stage, 0, from, offset + done, count);
      read_mapped(stage, 0, bytes.subspan(done, count));
    }
  }

 private:
  static constexpr std::size_t chunk_bytes = std::size_t{8} << 20;

  void read_mapped(const lease& from, std::size_t offset, std::span<std::byte> bytes) {
    queue_.wait_for(from.used.write_batch);
    std::memcpy(bytes.data(), from.place.mapped() + offset, bytes.size());
  }

  const context& gpu_;
  command_queue& queue_;
  memory_pool tensors_;
  memory_pool staging_;
};

struct device_storage final : storage {
  device_storage(backend& owner, device_memory& source, std::size_t bytes)
      : storage(owner, bytes), memory(source.take(memory_role::tensors, bytes)) {}

  lease memory;
};

inline lease& lease_of(storage& memory) { return static_cast<device_storage&>(memory).memory; }

}  // namespace vkx::detail::vulkan
