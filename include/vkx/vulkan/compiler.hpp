// From GLSL to SPIR-V, by shaderc.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <shaderc/shaderc.hpp>
#include <string>
#include <string_view>
#include <vector>

#include "vkx/vulkan/capabilities.hpp"

namespace vkx::detail::vulkan {

using spirv = std::vector<std::uint32_t>;

/// Part of the key of cached SPIR-V, so it has to change whenever the options below do.
inline constexpr std::string_view compiler_options = "shaderc, Vulkan 1.1, not optimised";

/// Its optimiser stays off: it takes longer than the rest, and drivers do the same work again.
inline spirv compile_glsl(const std::string& source) {
  static const auto* const compiler = new shaderc::Compiler;  // slow to start, and safe to share
  shaderc::CompileOptions options;
  options.SetTargetEnvironment(shaderc_target_env_vulkan, shaderc_env_version_vulkan_1_1);
  const auto result = compiler->CompileGlslToSpv(source, shaderc_compute_shader, "vkx", options);
  if (result.GetCompilationStatus() != shaderc_compilation_status_success) {
    fail<device_error>("shaderc", result.GetErrorMessage());
  }
  return {result.begin(), result.end()};
}

/// Asks the driver to keep NaN, infinities and signed zeros, and to round to nearest, where it can.
/// GLSL cannot ask for two widths at once, so the instructions are added to the module.
inline void request_float_controls(spirv& module, const float_controls& float32,
                                   const float_controls& float64) {
  constexpr std::uint32_t op_extension = 10;
  constexpr std::uint32_t op_entry_point = 15;
  constexpr std::uint32_t op_execution_mode = 16;
  constexpr std::uint32_t op_capability = 17;
  constexpr std::ptrdiff_t header_words = 5;
  struct feature {
    bool float_controls::*is_offered;
    std::uint32_t capability;
    std::uint32_t mode;
  };
  constexpr std::array<feature, 2> features{{{&float_controls::preserves_special_values, 4466, 4461},
                                             {&float_controls::rounds_to_even, 4467, 4462}}};

  const auto opcode = [&](std::ptrdiff_t at) { return module.begin()[at] & 0xffffU; };
  const auto next = [&](std::ptrdiff_t at) { return at + (module.begin()[at] >> 16); };
  std::ptrdiff_t after_capabilities = header_words;
  while (opcode(after_capabilities) == op_capability) after_capabilities = next(after_capabilities);
  std::ptrdiff_t entry = after_capabilities;
  while (opcode(entry) != op_entry_point) entry = next(entry);
  const std::uint32_t main_id = module.begin()[entry + 2];

  spirv declarations;
  spirv modes;
  for (const auto [is_offered, capability, mode] : features) {
    if (float32.*is_offered || float64.*is_offered) {
      declarations.insert(declarations.end(), {2U << 16 | op_capability, capability});
    }
    if (float32.*is_offered) modes.insert(modes.end(), {4U << 16 | op_execution_mode, main_id, mode, 32});
    if (float64.*is_offered) modes.insert(modes.end(), {4U << 16 | op_execution_mode, main_id, mode, 64});
  }
  if (modes.empty()) return;
  std::array<std::uint32_t, 7> extension{7U << 16 | op_extension};
  std::memcpy(&extension[1], "SPV_KHR_float_controls", sizeof "SPV_KHR_float_controls");
  declarations.insert(declarations.end(), extension.begin(), extension.end());
  module.insert(module.begin() + next(entry), modes.begin(), modes.end());
  module.insert(module.begin() + after_capabilities, declarations.begin(), declarations.end());
}

}  // namespace vkx::detail::vulkan
