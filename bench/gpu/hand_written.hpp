// The baseline: shaders as one would write them by hand, on whole vec4s and GLSL's built-in functions.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vkx/core/shader_job.hpp>
#include <vkx/vkx.hpp>

namespace bench::gpu::hand_written {

// Each gives the result from the vec4s `a` and `b`.
inline constexpr auto add = "a + b";
inline constexpr auto chain = "tanh(1.5 * a + 0.25) * (1.0 / (1.0 + exp(-b))) + a";

inline vkx::detail::shader_source print(const void* formula) {
  return {std::string(R"(#version 450
layout(local_size_x = 128) in;
layout(binding = 1) writeonly buffer Z { vec4 z[]; };
layout(binding = 2) readonly buffer X { vec4 x[]; };
layout(binding = 3) readonly buffer Y { vec4 y[]; };
layout(push_constant) uniform Arguments { uint count; };
void main() {
  uint i = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 128 + gl_LocalInvocationID.x;
  if (i >= count) return;
  vec4 a = x[i], b = y[i];
  z[i] = )") + static_cast<const char*>(formula) +
              ";\n}\n",
          false, false};
}

/// Goes through vkx's own queue, so that only the shaders differ. The tensors are fresh, of whole vec4s.
inline void run(const char* formula, const vkx::tensor<float>& z, const vkx::tensor<float>& x,
                const vkx::tensor<float>& y) {
  using namespace vkx::detail;
  const auto whole = [](const vkx::tensor<float>& t, bool is_written) {
    return shader_job::buffer{elements_of(t).memory.get(), binding_window({0, t.size() - 1}, 4), is_written};
  };
  const auto count = static_cast<std::uint32_t>(z.size() / 4);
  backend_of(z.device())
      .run_shader({print, formula, std::array{whole(z, true), whole(x, false), whole(y, false)},
                   std::array{count}, 0, divide_up(count, 128)});
}

}  // namespace bench::gpu::hand_written
