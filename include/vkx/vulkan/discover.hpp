// The way into the Vulkan back end, which needs no Vulkan header.
#pragma once

#include "vkx/core/definitions.hpp"
#include "vkx/core/discovery.hpp"

namespace vkx::detail::vulkan {

/// A missing loader, driver or GPU is no error: the result is empty, and says why.
discovery discover();

}  // namespace vkx::detail::vulkan

#include VKX_VULKAN_DEFINITIONS("vkx/vulkan/discover.ipp")
