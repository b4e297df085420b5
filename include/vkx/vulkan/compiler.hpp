// From GLSL to SPIR-V, by shaderc.
#pragma once

#include <shaderc/shaderc.h>

#include <cstring>
#include <string>
#include <string_view>

#include "vkx/vulkan/spirv.hpp"

namespace vkx::detail::vulkan {

/// Part of the key of cached SPIR-V, so it has to change whenever the options below do.
inline constexpr std::string_view compiler_options = "shaderc, Vulkan 1.1, not optimised";

/// Its optimiser stays off: it takes longer than the rest, and drivers do the same work again.
VKX_COLD spirv compile_glsl(const std::string& source) {
  struct compilation {
    shaderc_compile_options_t options = shaderc_compile_options_initialize();
    shaderc_compilation_result_t result = nullptr;

    ~compilation() {
      shaderc_result_release(result);
      shaderc_compile_options_release(options);
    }
  } own;
  static shaderc_compiler* const compiler =
      shaderc_compiler_initialize();  // slow to start, and safe to share
  shaderc_compile_options_set_target_env(own.options, shaderc_target_env_vulkan,
                                         shaderc_env_version_vulkan_1_1);
  own.result = shaderc_compile_into_spv(compiler, source.data(), source.size(), shaderc_compute_shader, "vkx",
                                        "main", own.options);
  if (own.result == nullptr) fail<out_of_memory>("shaderc", "the host has no room to compile a shader");
  if (shaderc_result_get_compilation_status(own.result) != shaderc_compilation_status_success)
    fail<device_error>("shaderc", shaderc_result_get_error_message(own.result));
  spirv code(shaderc_result_get_length(own.result) / 4);
  std::memcpy(code.data(), shaderc_result_get_bytes(own.result), 4 * code.size());
  return code;
}

}  // namespace vkx::detail::vulkan
