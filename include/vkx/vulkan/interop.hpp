// vkx inside a Vulkan application: on its device and queue, in its buffers, and in step with its work.
#pragma once

#ifdef VKX_NO_VULKAN
#error "<vkx/vulkan/interop.hpp> needs Vulkan: link vkx::vkx or vkx::compiled, not vkx::cpu"
#endif

#include <cstdint>
#include <memory>
#include <string_view>
#include <utility>

#include "vkx/expr/tensor.hpp"
#include "vkx/vulkan/adopted_backend.hpp"

// With the header-only target, a program may rely on this header for Vulkan-Hpp under its own settings.
#include VKX_VULKAN_DEFINITIONS("vulkan/vulkan.hpp")

namespace vkx {
namespace detail {

inline adopted_device& require_adopted(std::string_view operation, const device& dev) {
  adopted_device* const adopted = backend_of(dev).as_adopted();
  if (adopted == nullptr)
    fail<device_error>(operation, "'", dev.name(), "' is not a device from vkx::interop::adopt");
  return *adopted;
}

inline VkSemaphore require_semaphore(std::string_view operation, VkSemaphore timeline) {
  if (timeline == VK_NULL_HANDLE) fail<value_error>(operation, "the semaphore is null");
  return timeline;
}

inline view wrapped_view(const domain& space, dtype type, const interop::application_buffer& given,
                         VkDeviceSize offset) {
  adopted_device& owner = require_adopted("wrap", space.device);
  view elements = dense_view(space, type, nullptr);
  const auto element_bytes = static_cast<VkDeviceSize>(elements.element_bytes());
  if (offset % element_bytes != 0)
    fail<value_error>("wrap", "the offset ", offset, " is not a multiple of ", element_bytes,
                      ", the size of a ", facts(type).name);
  const VkDeviceSize whole_words = given.size / 4 * 4;  // a shader reaches nothing smaller
  if (offset > whole_words || elements.bytes() > whole_words - offset) {
    fail<value_error>("wrap", "the buffer is too small: ", facts(type).name, " of shape ", space.extents,
                      " needs ", elements.bytes(), " bytes from offset ", offset, ", and it has ",
                      whole_words, whole_words < given.size ? " in whole 4-byte words" : "");
  }
  elements.memory = owner.wrap(given);
  elements.offset = static_cast<std::int64_t>(offset / element_bytes);
  return elements;
}

}  // namespace detail

namespace interop {

/// A device that runs on the application's queue. vkx destroys none of the handles that it is given.
inline device adopt(const application_device& given) { return device(detail::backend_on(given)); }

/// Finishes vkx's work, and destroys all that it made on the device. Tensors that remain throw when they are
/// used. This also happens by itself once the last handle and the last tensor of the device are gone.
inline void release(const device& adopted) { detail::require_adopted("release", adopted).release(); }

/// A row-major tensor in the application's buffer, `offset` bytes in; no copy.
template <element T>
tensor<T> wrap(const application_buffer& buffer, const shape& extents, const device& adopted,
               VkDeviceSize offset = 0) {
  return tensor<T>(detail::share(detail::wrapped_view(detail::checked_domain("wrap", extents, adopted),
                                                      detail::dtype_of<T>, buffer, offset)));
}

/// The bytes that hold a tensor's elements, in row-major order.
template <element T>
VkDescriptorBufferInfo buffer_of(const tensor<T>& dense) {
  const detail::view& elements = elements_of(dense);
  detail::adopted_device& owner = detail::require_adopted("buffer_of", elements.device);
  if (!elements.is_dense()) {
    detail::fail<value_error>("buffer_of", "the tensor is not row-major without gaps (shape ",
                              elements.extents, ", strides ", elements.strides, "); clone() it first");
  }
  const VkDescriptorBufferInfo whole = owner.locate(*elements.memory);
  return {whole.buffer, whole.offset + static_cast<VkDeviceSize>(elements.offset) * sizeof(T),
          elements.bytes()};
}

/// On the device, all that vkx is given from now on waits until the timeline semaphore reaches `value`.
inline void run_after(const device& adopted, VkSemaphore timeline, std::uint64_t value) {
  detail::require_adopted("run_after", adopted)
      .run_after(detail::require_semaphore("run_after", timeline), value);
}

/// Submits all that vkx has been given, and sets the timeline semaphore to `value` when that is done.
inline void signal(const device& adopted, VkSemaphore timeline, std::uint64_t value) {
  detail::require_adopted("signal", adopted).signal(detail::require_semaphore("signal", timeline), value);
}

}  // namespace interop
}  // namespace vkx
