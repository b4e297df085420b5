// Lists the Vulkan devices that vkx can use.
#pragma once

#include <memory>
#include <mutex>
#include <stdexcept>
#include <utility>

#include "vkx/vulkan/backend.hpp"
#include "vkx/vulkan/discover.hpp"
#include "vkx/vulkan/instance.hpp"

namespace vkx::detail::vulkan {

class physical_candidate final : public candidate {
 public:
  VKX_COLD physical_candidate(const instance& owner, vk::PhysicalDevice physical, const capabilities& can)
      : owner_(owner), physical_(physical), can_(can) {}

  bool is_hardware() const override {
    return can_.type != vk::PhysicalDeviceType::eCpu && can_.type != vk::PhysicalDeviceType::eOther;
  }

  VKX_COLD std::shared_ptr<backend> open() override {
    refuse_if_inherited(process_);
    const std::lock_guard lock(guard_);
    if (opened_) return opened_;
    opened_ = std::make_shared<gpu_backend>(create_context(owner_.calls, physical_, can_));
    exit_guard::add(opened_);
    log_line({"opened '", can_.name, "'"});
    return opened_;
  }

 private:
  const instance& owner_;
  vk::PhysicalDevice physical_;
  capabilities can_;
  process_bound process_;
  std::mutex guard_;
  std::shared_ptr<gpu_backend> opened_;
};

VKX_COLD discovery usable_devices() {
  static const auto* const owner = new instance;
  const small_vector<vk::PhysicalDevice> all = owner->physical_devices();
  small_vector<capabilities> abilities;
  for (const vk::PhysicalDevice physical : all) {
    const capabilities& can = abilities.push_back(query_capabilities(physical, owner->calls));
    if (can.compute_families.empty())
      log_line({"'", can.name, "' is passed over: it lacks Vulkan 1.1 or a compute queue"});
  }
  discovery found{{}, "no Vulkan 1.1 device with a compute queue was found"};
  using type = vk::PhysicalDeviceType;
  for (const type wanted :
       {type::eDiscreteGpu, type::eIntegratedGpu, type::eVirtualGpu, type::eOther, type::eCpu}) {
    for (std::size_t i = 0; i < all.size(); ++i) {
      if (abilities[i].type == wanted && !abilities[i].compute_families.empty())
        found.candidates.push_back(std::make_shared<physical_candidate>(*owner, all[i], abilities[i]));
    }
  }
  return found;
}

VKX_DEFINITION discovery discover() try { return usable_devices(); } catch (const std::runtime_error& cause) {
  return {{}, join({"Vulkan is unavailable (", cause.what(), "); install the Vulkan loader and a driver"})};
}

}  // namespace vkx::detail::vulkan
