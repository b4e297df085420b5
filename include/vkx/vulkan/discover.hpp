// Lists the Vulkan devices that vkx can use.
#pragma once

#include <exception>
#include <memory>
#include <mutex>

#include "vkx/core/discovery.hpp"
#include "vkx/vulkan/backend.hpp"

namespace vkx::detail::vulkan {

class physical_candidate final : public candidate {
 public:
  physical_candidate(const instance& owner, vk::PhysicalDevice physical, vk::PhysicalDeviceType type)
      : owner_(owner), physical_(physical), type_(type) {}

  bool is_hardware() const override {
    return type_ != vk::PhysicalDeviceType::eCpu && type_ != vk::PhysicalDeviceType::eOther;
  }

  std::shared_ptr<backend> open() override {
    const std::lock_guard lock(guard_);
    if (!opened_) opened_ = std::make_shared<gpu_backend>(owner_, physical_, settings_for_vulkan);
    return opened_;
  }

 private:
  const instance& owner_;
  vk::PhysicalDevice physical_;
  vk::PhysicalDeviceType type_;
  std::mutex guard_;
  std::shared_ptr<backend> opened_;
};

/// A missing loader, driver or GPU is no error: the result is empty, and says why.
inline discovery discover() try {
  static const auto* const owner = new instance(settings_for_vulkan);
  discovery found{{}, "no Vulkan 1.1 device with a compute queue was found"};
  const auto physical_devices = owner->physical_devices();
  using type = vk::PhysicalDeviceType;
  for (const type wanted :
       {type::eDiscreteGpu, type::eIntegratedGpu, type::eVirtualGpu, type::eOther, type::eCpu}) {
    for (const vk::PhysicalDevice physical : physical_devices) {
      vk::PhysicalDeviceProperties properties;
      physical.getProperties(&properties, owner->calls);
      if (properties.deviceType == wanted && properties.apiVersion >= VK_API_VERSION_1_1 &&
          compute_family(physical, owner->calls)) {
        found.candidates.push_back(std::make_shared<physical_candidate>(*owner, physical, wanted));
      }
    }
  }
  return found;
} catch (const std::runtime_error& cause) {
  return {{}, join({"Vulkan is unavailable (", cause.what(), "); install the Vulkan loader and a driver"})};
}

}  // namespace vkx::detail::vulkan
