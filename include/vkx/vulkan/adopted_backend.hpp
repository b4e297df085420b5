// The way into a back end on the application's device.
#pragma once

#include <memory>

#include "vkx/core/definitions.hpp"
#include "vkx/vulkan/adoption.hpp"

namespace vkx::detail {

std::shared_ptr<backend> backend_on(const interop::application_device& given);

}  // namespace vkx::detail

#include VKX_VULKAN_DEFINITIONS("vkx/vulkan/adopted_backend.ipp")
