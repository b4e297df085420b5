// A logical device with one compute queue, and the ownership of the objects made on it.
#pragma once

#include <concepts>
#include <cstdint>
#include <memory>
#include <mutex>
#include <utility>

#include "vkx/vulkan/capabilities.hpp"

namespace vkx::detail::vulkan {

struct context {
  dispatcher calls;
  capabilities can;  ///< Only the features that are enabled.
  vk::Device device = {};
  compute_family family = {};
  vk::Queue queue = {};
  std::mutex* queue_guard = nullptr;            ///< Set if other code submits to the queue as well.
  std::shared_ptr<void> device_ownership = {};  ///< Empty if the device is the application's.

  /// Names an object for debuggers.
  template <class Handle>
  void label(Handle object, const char* name) const {
    if (calls.vkSetDebugUtilsObjectNameEXT == nullptr) return;
    vk::DebugUtilsObjectNameInfoEXT info;
    info.objectType = Handle::objectType;
    info.objectHandle = reinterpret_cast<std::uint64_t>(static_cast<typename Handle::CType>(object));
    info.pObjectName = name;
    static_cast<void>(device.setDebugUtilsObjectNameEXT(&info, calls));  // it works without a name too
  }
};

/// A device of vkx's own, with every feature that it can use.
VKX_COLD context create_context(const dispatcher& calls, vk::PhysicalDevice physical,
                                const capabilities& can) {
  context gpu{calls, can};
  gpu.family = can.compute_families.at(0);
  const float priority = 1;
  vk::DeviceQueueCreateInfo one_queue;
  one_queue.queueFamilyIndex = gpu.family.index;
  one_queue.queueCount = 1;
  one_queue.pQueuePriorities = &priority;
  feature_chain enabled(can.api_version);
  enabled.all.features.shaderFloat64 = vk::Bool32{can.has_float64};
  enabled.all.features.shaderInt64 = vk::Bool32{can.has_int64};
  enabled.shorts.storageBuffer16BitAccess = vk::Bool32{can.shaders.stores_16_bits};
  enabled.bytes.storageBuffer8BitAccess = vk::Bool32{can.shaders.stores_8_bits};
  enabled.arithmetic.shaderFloat16 = vk::Bool32{can.shaders.converts_float16};
  vk::DeviceCreateInfo info;
  info.queueCreateInfoCount = 1;
  info.pQueueCreateInfos = &one_queue;
  info.pNext = &enabled.all;
  info.enabledExtensionCount = count_of(can.extensions);
  info.ppEnabledExtensionNames = can.extensions.data();
  check(physical.createDevice(&info, nullptr, &gpu.device, calls), "vkCreateDevice");
  gpu.calls.load(gpu.device);
  gpu.device_ownership.reset(static_cast<VkDevice>(gpu.device),
                             [destroy = gpu.calls.vkDestroyDevice](VkDevice own) { destroy(own, nullptr); });
  gpu.device.getQueue(gpu.family.index, 0, &gpu.queue, gpu.calls);
  return gpu;
}

/// A Vulkan object that has a name, and is destroyed with its owner.
template <class Handle>
class owned {
 public:
  owned() = default;

  /// `create(&handle)` calls the Vulkan function `call`.
  template <std::invocable<Handle*> Create>
  owned(const context& gpu, const char* name, const char* call, const Create& create) : gpu_(&gpu) {
    check(create(&handle_), call);
    gpu.label(handle_, name);
  }

  owned(owned&& other) noexcept : gpu_(std::exchange(other.gpu_, nullptr)), handle_(other.handle_) {}
  owned& operator=(owned other) noexcept {
    std::swap(gpu_, other.gpu_);
    std::swap(handle_, other.handle_);
    return *this;
  }

  ~owned() {
    if (gpu_ == nullptr) return;
    if constexpr (std::same_as<Handle, vk::DeviceMemory>) {
      gpu_->device.freeMemory(handle_, nullptr, gpu_->calls);
    } else {
      gpu_->device.destroy(handle_, nullptr, gpu_->calls);
    }
  }

  const Handle& operator*() const { return handle_; }

 private:
  const context* gpu_ = nullptr;
  Handle handle_;
};

}  // namespace vkx::detail::vulkan
