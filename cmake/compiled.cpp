// The Vulkan back end, compiled once for vkx::compiled.
#include "vkx/vulkan/discover.hpp"

vkx::detail::discovery vkx::detail::discover_with_compiled_backend() { return vulkan::discover(); }
