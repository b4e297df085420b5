// Finding and choosing devices.
#pragma once

#include <charconv>
#include <cstdlib>
#include <memory>
#include <mutex>
#include <optional>
#include <string_view>
#include <vector>

#include "vkx/core/log.hpp"
#include "vkx/cpu/backend.hpp"
#include "vkx/runtime/devices.hpp"
#include "vkx/vulkan/discover.hpp"

namespace vkx {
namespace detail {

// The objects below are never destroyed, so that static tensors may outlive main.

inline const discovery& vulkan_discovery() {
#ifdef VKX_NO_VULKAN
  static const auto* const found = new discovery{{}, "this program was built with VKX_NO_VULKAN"};
#else
  static const auto* const found = new discovery(vulkan::discover());
#endif
  return *found;
}

struct default_choice {
  std::mutex guard;
  std::optional<device> chosen;
};

inline default_choice& the_default_choice() {
  static auto* const choice = new default_choice;
  return *choice;
}

}  // namespace detail

VKX_DEFINITION device cpu() {
  static auto* const backend = new detail::cpu_backend;
  return device({std::shared_ptr<void>(), backend});  // it owns nothing, so copies count no references
}

VKX_DEFINITION device vulkan(std::int64_t index) {
  const detail::discovery& found = detail::vulkan_discovery();
  if (found.candidates.empty()) detail::fail<device_error>("vulkan", "no device: ", found.why_none);
  if (index < 0 || index >= std::ssize(found.candidates)) {
    detail::fail<device_error>("vulkan", "there is no device ", index, "; the last is ",
                               found.candidates.size() - 1);
  }
  return device(found.candidates[static_cast<std::size_t>(index)]->open());
}

VKX_DEFINITION std::vector<device> devices() {
  std::vector<device> usable{cpu()};
  for (const auto& candidate : detail::vulkan_discovery().candidates) {
    try {
      usable.emplace_back(candidate->open());
    } catch (const device_error&) {  // vulkan(i) gives the reason
    }
  }
  return usable;
}

namespace detail {

VKX_COLD device named_device(std::string_view name) {
  if (name == "cpu") return cpu();
  constexpr std::string_view prefix = "vulkan:";
  std::uint32_t index = 0;
  bool is_valid = name == "vulkan";
  if (name.starts_with(prefix)) {
    const char* const end = name.data() + name.size();
    const auto parsed = std::from_chars(name.data() + prefix.size(), end, index);
    is_valid = parsed.ec == std::errc{} && parsed.ptr == end;
  }
  if (!is_valid) fail<device_error>("VKX_DEVICE", "'", name, "' is not one of cpu, vulkan and vulkan:N");
  try {
    return vkx::vulkan(index);
  } catch (const device_error& cause) {
    fail<device_error>("VKX_DEVICE", "cannot use '", name, "': ", cause.what());
  }
}

VKX_COLD device announced(device chosen, std::string_view reason) {
  log_line({"the default device is '", chosen.name(), "': ", reason});
  return chosen;
}

VKX_DEFINITION device choose_device() {
  const char* const named = std::getenv("VKX_DEVICE");
  if (named != nullptr && *named != '\0')
    return announced(named_device(named), join({"VKX_DEVICE is ", named}));
  const discovery& found = vulkan_discovery();
  std::string why_cpu =
      found.candidates.empty() ? found.why_none : "Vulkan has only software drivers, which are slower";
  for (const auto& candidate : found.candidates) {
    try {
      if (candidate->is_hardware())
        return announced(device(candidate->open()), "it is the best GPU that opens");
    } catch (const device_error& cause) {  // the next one, or the CPU, gives the same answers
      log_line({"a GPU does not open: ", cause.what()});
      why_cpu = "no GPU opens";
    }
  }
  return announced(cpu(), why_cpu);
}

}  // namespace detail

VKX_DEFINITION device default_device() {
  detail::default_choice& choice = detail::the_default_choice();
  const std::lock_guard lock(choice.guard);
  if (!choice.chosen) choice.chosen = detail::choose_device();
  return *choice.chosen;
}

VKX_DEFINITION void set_default_device(const device& chosen) {
  detail::default_choice& choice = detail::the_default_choice();
  const std::lock_guard lock(choice.guard);
  choice.chosen = detail::announced(chosen, "the program set it");
}

}  // namespace vkx
