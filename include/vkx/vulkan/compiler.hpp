// From GLSL to SPIR-V, by shaderc.
#pragma once

#include <shaderc/shaderc.hpp>
#include <string>
#include <string_view>

#include "vkx/vulkan/spirv.hpp"

namespace vkx::detail::vulkan {

/// Part of the key of cached SPIR-V, so it has to change whenever the options below do.
inline constexpr std::string_view compiler_options = "shaderc, Vulkan 1.1, not optimised";

/// Its optimiser stays off: it takes longer than the rest, and drivers do the same work again.
VKX_COLD spirv compile_glsl(const std::string& source) {
  static const auto* const compiler = new shaderc::Compiler;  // slow to start, and safe to share
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
  const auto result = compiler->CompileGlslToSpv(source, shaderc_compute_shader, "vkx", options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    fail<device_error>("shaderc", result.GetErrorMessage());
  }
  return {result.begin(), static_cast<std::size_t>(result.end() - result.begin())};
}

}  // namespace vkx::detail::vulkan
