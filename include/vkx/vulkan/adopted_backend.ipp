// A back end on a device that the application owns.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <utility>

#include "vkx/vulkan/adopted_backend.hpp"
#include "vkx/vulkan/backend.hpp"

namespace vkx::detail::vulkan {

inline context adopted_context(const interop::application_device& given) {
  for (const auto& [is_null, member] :
       {std::pair{given.get_instance_proc_addr == nullptr, "get_instance_proc_addr"},
        {given.instance == nullptr, "instance"},
        {given.physical_device == nullptr, "physical_device"},
        {given.device == nullptr, "device"},
        {given.queue == nullptr, "queue"}}) {
    if (is_null) fail<value_error>("adopt", member, " is null");
  }
  if (given.api_version < VK_API_VERSION_1_2)
    fail<device_error>("adopt",
                       "api_version must be VK_API_VERSION_1_2 or later, here and in VkApplicationInfo");
  if (!given.features.timeline_semaphore) {
    fail<device_error>("adopt",
                       "the feature timelineSemaphore is missing: enable it on the device, and set "
                       "features.timeline_semaphore");
  }

  dispatcher calls(given.get_instance_proc_addr);
  calls.load(vk::Instance(given.instance));
  capabilities can = query_capabilities(vk::PhysicalDevice(given.physical_device), calls);
  if (can.api_version < VK_API_VERSION_1_2)
    fail<device_error>("adopt", "'", can.name, "' predates Vulkan 1.2");
  const compute_family* family = can.compute_families.begin();
  while (family != can.compute_families.end() && family->index != given.queue_family) ++family;
  if (family == can.compute_families.end())
    fail<device_error>("adopt", "queue family ", given.queue_family, " of '", can.name,
                       "' lacks VK_QUEUE_COMPUTE_BIT");
  const auto enable = [&](bool& is_usable, bool is_enabled, const char* feature) {
    if (is_enabled && !is_usable)
      fail<device_error>("adopt", "'", can.name, "' does not have the feature ", feature);
    is_usable = is_enabled;
  };
  enable(can.has_float64, given.features.shader_float64, "shaderFloat64");
  enable(can.has_int64, given.features.shader_int64, "shaderInt64");
  enable(can.shaders.stores_16_bits, given.features.storage_buffer_16_bit_access, "storageBuffer16BitAccess");
  enable(can.shaders.stores_8_bits, given.features.storage_buffer_8_bit_access, "storageBuffer8BitAccess");
  can.shaders.converts_float16 = can.shaders.converts_float16 && given.features.shader_float16;
  can.drops_precise = false;  // only a probe could allow it
  calls.load(vk::Device(given.device));
  return {calls, can, vk::Device(given.device), *family, vk::Queue(given.queue), given.queue_guard};
}

class adopted_backend final : public gpu_backend, adopted_device {
 public:
  explicit adopted_backend(const interop::application_device& given) : gpu_backend(adopted_context(given)) {
    is_probed_ = true;  // a probe waits for the queue, which may be waiting for the caller
    log_line({"adopted the application's device '", name(), "'"});
  }

  adopted_device* as_adopted() override { return this; }

  std::shared_ptr<storage> wrap(const interop::application_buffer& given) override {
    const vk::Buffer buffer(given.buffer);
    std::shared_ptr<storage> whole;
    gpu().step([&](device_lock& /*lock*/) {
      require_usable(given);
      std::erase_if(wrapped_, [](const auto& each) { return each.second.expired(); });
      whole = wrapped_[given.buffer].lock();
      if (whole) return;
      whole = std::make_shared<device_storage>(*this, 0, lease(nullptr, {nullptr, buffer, 0, given.size}));
      whole->is_padded = given.size % largest_quad_bytes == 0;
      wrapped_[given.buffer] = whole;
      gpu().queue.record_full_barrier();  // nothing is known of the work that has used it so far
    });
    if (const std::uint64_t known = lease_of(*whole).place.bytes; known != given.size)
      fail<value_error>("wrap", "the size is ", given.size,
                        ", but a live tensor wraps this buffer with size ", known);
    return whole;
  }

  VkDescriptorBufferInfo locate(storage& memory) override {
    gpu();  // a released device has no buffers
    const allocation& place = lease_of(memory).place;
    return {static_cast<VkBuffer>(place.buffer), place.offset, place.bytes};
  }

  void run_after(VkSemaphore timeline, std::uint64_t value) override {
    gpu().step([&](device_lock& lock) {
      retired_.shared_until = gpu().queue.record_wait(lock, vk::Semaphore(timeline), value);
    });
  }

  void signal(VkSemaphore timeline, std::uint64_t value) override {
    gpu().step([&](device_lock& lock) { gpu().queue.signal(lock, vk::Semaphore(timeline), value); });
  }

  void release() override { engine_.reset(); }

 private:
  static constexpr std::uint64_t largest_quad_bytes = 64;

  void require_usable(const interop::application_buffer& given) {
    if (given.buffer == VK_NULL_HANDLE) fail<value_error>("wrap", "the buffer is null");
    if (gpu().memory.owns(vk::Buffer(given.buffer)))
      fail<value_error>("wrap", "the buffer is vkx's own; use the tensor that lies in it");
    for (const auto& [flag, spelling] : {std::pair{VK_BUFFER_USAGE_STORAGE_BUFFER_BIT, "STORAGE_BUFFER"},
                                         {VK_BUFFER_USAGE_TRANSFER_SRC_BIT, "TRANSFER_SRC"},
                                         {VK_BUFFER_USAGE_TRANSFER_DST_BIT, "TRANSFER_DST"}}) {
      if ((given.usage & flag) == 0) {
        fail<value_error>("wrap", "the buffer lacks VK_BUFFER_USAGE_", spelling,
                          "_BIT; create it with vkx::interop::required_usage");
      }
    }
    vk::MemoryRequirements needs;
    context_.device.getBufferMemoryRequirements(vk::Buffer(given.buffer), &needs, context_.calls);
    if (given.size > needs.size)
      fail<value_error>("wrap", "the size is given as ", given.size, " bytes, but the buffer has at most ",
                        needs.size);
  }

  std::map<VkBuffer, std::weak_ptr<storage>> wrapped_;  // under the device's lock
};

}  // namespace vkx::detail::vulkan

namespace vkx::detail {

VKX_DEFINITION std::shared_ptr<backend> backend_on(const interop::application_device& given) {
  return std::make_shared<vulkan::adopted_backend>(given);
}

}  // namespace vkx::detail
