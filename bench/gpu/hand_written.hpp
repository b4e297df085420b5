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

inline vkx::detail::shader_source print(const vkx::detail::shader_job& job, const vkx::detail::shader_features& /*device*/) {
  return {std::string(R"(#version 450
layout(local_size_x = 128) in;
layout(binding = 1) writeonly buffer Z { vec4 z[]; };
layout(binding = 2) readonly buffer X { vec4 x[]; };
layout(binding = 3) readonly buffer Y { vec4 y[]; };
layout(push_constant) uniform Arguments { uint first[4], step[4], count; };
void main() {
  uint i = (gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x) * 128 + gl_LocalInvocationID.x;
  if (i >= count) return;
  vec4 a = x[first[1] / 4 + i], b = y[first[2] / 4 + i];
  z[first[0] / 4 + i] = )") +
              static_cast<const char*>(job.subject) + ";\n}\n"};
}

/// Goes through vkx's own queue, so that only the shaders differ. The tensors are fresh, of whole vec4s.
inline void run(const char* formula, const vkx::tensor<float>& z, const vkx::tensor<float>& x,
                const vkx::tensor<float>& y) {
  using namespace vkx::detail;
  static constexpr routine method{
      "hand-written", nullptr, [](shader_runner& gpu, const launch& work) {
        const std::array<shader_job::operand, 3> operands{
            {{work.outputs[0], true}, {work.inputs[0], false}, {work.inputs[1], false}}};
        return gpu.dispatch(
            {"hand-written", print, work.parameters, work.space.extents[0], 1, 128, operands});
      }};
  const std::array quads{z.reshape({-1, 4}), x.reshape({-1, 4}), y.reshape({-1, 4})};
  backend_of(z.device())
      .run({.space = space_of(quads[0]),
            .outputs = std::array{&elements_of(quads[0])},
            .inputs = std::array{&elements_of(quads[1]), &elements_of(quads[2])},
            .method = &method,
            .parameters = formula});
}

}  // namespace bench::gpu::hand_written
