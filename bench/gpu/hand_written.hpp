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

inline vkx::detail::shader_source print(const vkx::detail::shader_job& job,
                                        const vkx::detail::shader_features& /*device*/) {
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

inline std::array<vkx::detail::shader_job::operand, 3> operands_of(const vkx::detail::launch& work) {
  return {{{work.outputs[0], true}, {work.inputs[0], false}, {work.inputs[1], false}}};
}

/// Goes through vkx's own queue, so that only the shaders differ. The first tensor is the result.
inline void launch_on(const vkx::detail::routine& method, const std::array<vkx::tensor<float>, 3>& all,
                      const void* parameters) {
  backend_of(all[0].device())
      .run({.space = space_of(all[0]),
            .outputs = std::array{&elements_of(all[0])},
            .inputs = std::array{&elements_of(all[1]), &elements_of(all[2])},
            .method = &method,
            .parameters = parameters});
}

/// The tensors are fresh, of whole vec4s.
inline void run(const char* formula, const vkx::tensor<float>& z, const vkx::tensor<float>& x,
                const vkx::tensor<float>& y) {
  using namespace vkx::detail;
  static constexpr routine method{"hand-written", nullptr, [](shader_runner& gpu, const launch& work) {
                                    return gpu.dispatch({"hand-written", print, work.parameters,
                                                         work.space.extents[0], 1, 128, operands_of(work)});
                                  }};
  launch_on(method, {z.reshape({-1, 4}), x.reshape({-1, 4}), y.reshape({-1, 4})}, formula);
}

/// The textbook's product of square matrices: tiles of 32 x 32 in shared memory, with 2 x 4 sums an
/// invocation.
inline vkx::detail::shader_source print_tiled(const vkx::detail::shader_job& /*job*/,
                                              const vkx::detail::shader_features& /*device*/) {
  return {R"(#version 450
layout(local_size_x = 128) in;
layout(binding = 1) writeonly buffer C { vec4 c[]; };
layout(binding = 2) readonly buffer A { vec4 a[]; };
layout(binding = 3) readonly buffer B { vec4 b[]; };
layout(push_constant) uniform Arguments { uint first[4], step[4], count, side; };
shared vec4 left[32][8], right[32][8];
void main() {
  uint tile = gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x, quads = side / 4;
  uint x = gl_LocalInvocationID.x % 8, y = gl_LocalInvocationID.x / 8;
  uint row = tile / (side / 32) * 32 + y, quad = tile % (side / 32) * 8 + x;
  vec4 upper = vec4(0), lower = vec4(0);
  for (uint k = 0; k < side; k += 32) {
    for (uint i = 0; i < 32; i += 16) {
      left[y + i][x] = a[(row + i) * quads + k / 4 + x];
      right[y + i][x] = b[(k + y + i) * quads + quad];
    }
    barrier();
    for (uint i = 0; i < 8; ++i) {
      mat4 some = mat4(right[4 * i][x], right[4 * i + 1][x], right[4 * i + 2][x], right[4 * i + 3][x]);
      upper += some * left[y][i];
      lower += some * left[y + 16][i];
    }
    barrier();
  }
  c[row * quads + quad] = upper;
  c[(row + 16) * quads + quad] = lower;
}
)"};
}

/// The tensors are fresh, and their side is a multiple of 32.
inline void multiply(const vkx::tensor<float>& c, const vkx::tensor<float>& a, const vkx::tensor<float>& b) {
  using namespace vkx::detail;
  static constexpr routine method{
      "hand-written", nullptr, [](shader_runner& gpu, const launch& work) {
        return gpu.dispatch({"hand-written", print_tiled, nullptr, 1, work.space.size / 8, 128,
                             operands_of(work), std::array{work.space.extents[1]}});
      }};
  launch_on(method, {c.unsqueeze(0), a.unsqueeze(0), b.unsqueeze(0)}, nullptr);
}

}  // namespace bench::gpu::hand_written
