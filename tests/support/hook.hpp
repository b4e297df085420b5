// Puts a test's own code between vkx and the driver.
#pragma once

#include <vulkan/vulkan_core.h>

#include <string_view>
#include <vkx/vulkan/discover.hpp>

namespace test {

using vkx::detail::entry_point;

/// Sees each function that vkx loads, and returns the one to call in its place.
using hooks = entry_point (*)(std::string_view name, entry_point next);

/// For devices that open later. Hooks that are added later are called earlier.
bool add_hooks(hooks added);

/// Fails the test as a message from the validation layer does.
inline void report_misuse(const char* message) {
  vkx::detail::settings_for_vulkan.on_validation_message(message);
}

/// A Vulkan device of the caller's own, with no memory and no shader yet.
inline vkx::device fresh_device() {
  return vkx::device(vkx::detail::vulkan::discover().candidates.at(0)->open());
}

template <class Result, class... Arguments, class Body>
entry_point hooked(Result (*given)(Arguments...), Body /*body*/) {
  static Result (*next)(Arguments...) = nullptr;
  next = given;
  return reinterpret_cast<entry_point>(
      +[](Arguments... arguments) -> Result { return Body{}(next, arguments...); });
}

}  // namespace test

/// In a `hooks` function: HOOK(vkFunction, [](auto call, its arguments) { ... call(its arguments) ... });
#define HOOK(function, ...) \
  next = name == #function ? test::hooked(reinterpret_cast<PFN_##function>(next), __VA_ARGS__) : next
