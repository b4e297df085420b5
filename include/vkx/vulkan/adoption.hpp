// What an application tells vkx about its device and buffers, in terms that need only Vulkan's C header.
#pragma once

#include <vulkan/vulkan_core.h>

#include <cstdint>
#include <memory>
#include <mutex>

#include "vkx/core/device.hpp"

namespace vkx::interop {

/// The features that the application enabled when it created the device; Vulkan has no way to ask.
struct enabled_features {
  bool timeline_semaphore = false;  ///< Required.
  bool shader_float64 = false;      ///< Without these two, 64-bit types fall back to the CPU.
  bool shader_int64 = false;
  bool shader_float16 = false;  ///< These three only make narrow types faster.
  bool storage_buffer_16_bit_access = false;
  bool storage_buffer_8_bit_access = false;
};

struct application_device {
  PFN_vkGetInstanceProcAddr get_instance_proc_addr = nullptr;
  VkInstance instance = VK_NULL_HANDLE;
  std::uint32_t api_version = 0;  ///< As in the instance's VkApplicationInfo: 1.2 or later.
  VkPhysicalDevice physical_device = VK_NULL_HANDLE;
  VkDevice device = VK_NULL_HANDLE;
  enabled_features features = {};
  VkQueue queue = VK_NULL_HANDLE;
  std::uint32_t queue_family = 0;
  /// Any call into vkx may submit. If other threads use the queue meanwhile, vkx locks this around that.
  std::mutex* queue_guard = nullptr;
};

/// The usage flags that a buffer needs in order to hold a tensor.
inline constexpr VkBufferUsageFlags required_usage =
    VK_BUFFER_USAGE_STORAGE_BUFFER_BIT | VK_BUFFER_USAGE_TRANSFER_SRC_BIT | VK_BUFFER_USAGE_TRANSFER_DST_BIT;

/// A buffer that is bound to memory, with the size and usage of its VkBufferCreateInfo.
struct application_buffer {
  VkBuffer buffer = VK_NULL_HANDLE;
  VkDeviceSize size = 0;
  VkBufferUsageFlags usage = 0;
};

}  // namespace vkx::interop

namespace vkx::detail {

/// What a back end on the application's device does besides.
class adopted_device {
 public:
  /// Storage over the whole buffer: the same for as long as any tensor holds it, so that overlap is seen.
  virtual std::shared_ptr<storage> wrap(const interop::application_buffer& given) = 0;
  /// The buffer and the offset at which storage starts.
  virtual VkDescriptorBufferInfo locate(storage& memory) = 0;
  virtual void run_after(VkSemaphore timeline, std::uint64_t value) = 0;
  virtual void signal(VkSemaphore timeline, std::uint64_t value) = 0;
  virtual void release() = 0;

 protected:
  ~adopted_device() = default;
};

}  // namespace vkx::detail
