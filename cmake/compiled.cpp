// The Vulkan back end, compiled once for vkx::compiled.
#include "vkx/runtime/execute.hpp"
#include "vkx/vulkan/discover.hpp"

vkx::detail::discovery vkx::detail::discover_with_compiled_backend() { return vulkan::discover(); }

void vkx::detail::run_on_cpu_from_compiled_backend(backend& executor, const launch& work) {
  run_on_cpu_instead(executor, work);
}
