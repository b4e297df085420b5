// Runs a program of phases on any device.
#pragma once

#include "vkx/phases/program.hpp"

namespace vkx::detail {

void run_phases(backend& executor, const phase_program& code, const phase_task& task);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/phases/run.ipp")
