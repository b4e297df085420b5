// The Vulkan back end, compiled once for vkx::compiled.

// In a namespace of its own, so that the linker cannot swap Vulkan-Hpp's functions for the program's, which
// may have been compiled with other settings.
#undef VULKAN_HPP_NAMESPACE
#define VULKAN_HPP_NAMESPACE vkx_vulkan_hpp
// Vulkan-Hpp 1.4.341 uses the usual name in one place.
namespace vkx_vulkan_hpp {}
namespace vk = vkx_vulkan_hpp;  // NOLINT(misc-unused-alias-decls)

#include "vkx/runtime/execute.hpp"
#include "vkx/vulkan/adopted_backend.hpp"
#include "vkx/vulkan/discover.hpp"

namespace vkx::detail {

discovery discover_with_compiled_backend() { return vulkan::discover(); }

std::shared_ptr<backend> adopt_with_compiled_backend(const interop::application_device& given) {
  return std::make_shared<vulkan::adopted_backend>(given);
}

void run_on_cpu_from_compiled_backend(backend& executor, const launch& work) {
  run_on_cpu_instead(executor, work);
}

}  // namespace vkx::detail
