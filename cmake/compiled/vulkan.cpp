// The Vulkan back end of vkx::compiled.
#ifndef VKX_NO_VULKAN
#include "vkx/vulkan/adopted_backend.ipp"
#include "vkx/vulkan/discover.ipp"
#endif
