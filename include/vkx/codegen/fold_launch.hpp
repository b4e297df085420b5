// How a GPU runs a launch that starts with a reduction. Each reducer points here, so a program without one
// compiles none of it.
#pragma once

#include "vkx/core/definitions.hpp"
#include "vkx/core/launch.hpp"

namespace vkx::detail {

/// Returns false if the device cannot run the shader, or if its steps have to run one by one.
bool fold_in_passes(const pass_runner& runner);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/codegen/fold_launch.ipp")
