// The back end behind `glsl`.
#pragma once

#include <string>

#include "vkx/core/box.hpp"
#include "vkx/core/definitions.hpp"
#include "vkx/core/device.hpp"

namespace vkx::detail {

/// A back end that runs nothing, and appends each distinct shader to `source`.
box<backend> shader_listing_into(std::string& source);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/codegen/shader_listing.ipp")
