// Lists the Vulkan devices that vkx can use.
#pragma once

#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>
#include <vector>

#include "vkx/core/discovery.hpp"
#include "vkx/vulkan/backend.hpp"
#include "vkx/vulkan/instance.hpp"

namespace vkx::detail::vulkan {

class physical_candidate final : public candidate {
 public:
  physical_candidate(const instance& owner, vk::PhysicalDevice physical, capabilities can)
      : owner_(owner), physical_(physical), can_(std::move(can)) {}

  bool is_hardware() const override {
    return can_.type != vk::PhysicalDeviceType::eCpu && can_.type != vk::PhysicalDeviceType::eOther;
  }

  std::shared_ptr<backend> open() override {
    const std::lock_guard lock(guard_);
    if (opened_) return opened_;
    opened_ = std::make_shared<gpu_backend>(create_context(owner_.calls, physical_, can_));
    exit_guard::add([watched = std::weak_ptr(opened_)] {
      if (const auto alive = watched.lock()) alive->wait_for_submitted();
    });
    log_line("opened '", can_.name, "'");
    return opened_;
  }

 private:
  const instance& owner_;
  vk::PhysicalDevice physical_;
  capabilities can_;
  std::mutex guard_;
  std::shared_ptr<gpu_backend> opened_;
};

/// A missing loader, driver or GPU is no error: the result is empty, and says why.
VKX_DEFINITION discovery discover() try {
  static const auto* const owner = new instance;
  std::vector<std::pair<vk::PhysicalDevice, capabilities>> usable;
  for (const vk::PhysicalDevice physical : owner->physical_devices()) {
    capabilities can = query_capabilities(physical, owner->calls);
    if (can.compute_families.empty()) {
      log_line("'", can.name, "' is passed over: it lacks Vulkan 1.1 or a compute queue");
    } else {
      usable.emplace_back(physical, std::move(can));
    }
  }
  discovery found{{}, "no Vulkan 1.1 device with a compute queue was found"};
  using type = vk::PhysicalDeviceType;
  for (const type wanted :
       {type::eDiscreteGpu, type::eIntegratedGpu, type::eVirtualGpu, type::eOther, type::eCpu}) {
    for (const auto& [physical, can] : usable) {
      if (can.type == wanted)
        found.candidates.push_back(std::make_shared<physical_candidate>(*owner, physical, can));
    }
  }
  return found;
} catch (const std::runtime_error& cause) {
  return {{}, join({"Vulkan is unavailable (", cause.what(), "); install the Vulkan loader and a driver"})};
}

}  // namespace vkx::detail::vulkan
