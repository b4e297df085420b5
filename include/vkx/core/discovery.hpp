// What the search for Vulkan devices returns, in terms that need no Vulkan header.
#pragma once

#include <memory>
#include <string>
#include <string_view>

#include "vkx/core/device.hpp"
#include "vkx/core/small_vector.hpp"

namespace vkx::detail {

/// A device that has been found, and is opened only when someone asks for it.
class candidate {
 public:
  virtual ~candidate() = default;

  /// A GPU, as opposed to a software driver.
  virtual bool is_hardware() const = 0;
  /// The same back end on each call. Throws `device_error`.
  virtual std::shared_ptr<backend> open() = 0;
};

struct discovery {
  small_vector<std::shared_ptr<candidate>> candidates;  ///< Best first.
  std::string why_none;
};

using entry_point = void (*)();

/// Switches for tests, which must set them before the first use of Vulkan.
struct vulkan_settings {
  /// If set, turns on the validation layer with synchronization checks, and receives its messages.
  void (*on_validation_message)(const char* message) = nullptr;
  /// If set, sees each Vulkan function as it is loaded, and returns the one that vkx will call.
  entry_point (*intercept)(std::string_view name, entry_point real) = nullptr;
  /// For a driver that compiles but cannot run: its arithmetic is not probed, and `fma` counts as fused.
  bool assumes_fused = false;
};

inline vulkan_settings settings_for_vulkan;

}  // namespace vkx::detail
