// The devices that a program can use.
#pragma once

#include <cstdint>
#include <vector>

#include "vkx/core/definitions.hpp"
#include "vkx/core/device.hpp"
#include "vkx/core/view.hpp"

namespace vkx {

device cpu();

/// Vulkan devices are numbered best first: discrete, integrated, virtual, software.
VKX_RARE device vulkan(std::int64_t index = 0);

/// The CPU, then the Vulkan devices that open.
VKX_RARE std::vector<device> devices();

/// `VKX_DEVICE` if it is set; else the best hardware GPU; else the CPU, which beats a software driver.
device default_device();
void set_default_device(const device& chosen);

namespace detail {

/// What `default_device` settles on at its first call.
VKX_RARE device choose_device();

}  // namespace detail

}  // namespace vkx

#include VKX_DEFINITIONS("vkx/runtime/devices.ipp")
