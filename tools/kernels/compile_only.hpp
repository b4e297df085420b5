// Makes any Vulkan driver one that compiles and runs nothing, and notes what its compiler reports.
#pragma once

#include <cstdint>
#include <map>
#include <string>
#include <vector>

namespace kernels {

struct compiled_pipeline {
  std::map<std::string, std::uint64_t> statistics;  ///< Under the driver's own names.
  std::string assembly;
};

/// Call it before the first use of Vulkan. Every tensor then reads as zeros.
void compile_only();

/// The pipelines that have been made since the last call.
std::vector<compiled_pipeline> take_pipelines();

}  // namespace kernels
