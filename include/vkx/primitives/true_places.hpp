// The places where a mask holds, for the CPU.
#pragma once

#include "vkx/core/view.hpp"

namespace vkx::detail {

/// [rank, count], on the mask's device.
view true_places(const view& mask);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/true_places.ipp")
