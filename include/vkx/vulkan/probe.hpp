// Finds out what Vulkan leaves open about a device's arithmetic, by running a little of it.
// GLSL promises that every `precise` fma of a type rounds alike, so one stands for all.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <string_view>

#include "vkx/codegen/job_source.hpp"

namespace vkx::detail::vulkan {

struct arithmetic_findings {
  bool fuses_multiply_add = true;
  bool rounds_each_step = true;
  bool keeps_nan = true;
};

/// Each of its types writes three remainders and four NaNs. The operands come at run time, so that the
/// compiler cannot work those out. The square of `root` has a last term that the type cannot hold.
template <bool HasDouble>
VKX_COLD shader_source print_probe(const shader_job& job, const shader_features& device) {
  constexpr std::string_view one_type = R"(  {
    const $real scale = $scale, large = 2 * scale * scale;
    precise $real one = given_one, nan = given_nan, root = one + 1 / scale, most = one + 2 / scale;
    precise $real square = root * root;
    precise $real shifted = one + large;
    precise $real results[7] = {fma(root, root, -most), square - most, shifted - large,
                                nan + one, fma(nan, one, one), one / nan, sqrt(nan)};
    for (int i = 0; i < 7; ++i) found[at++] = float(results[i]);
  }
)";
  shader_source source =
      glsl_text::job_source(job, device)
          .around(join({R"(BINDING0 Findings { float found[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count; float given_one, given_nan; };
void main() {
  int at = first[0];
)",
                        glsl_text::fill(one_type, {{"real", "float"}, {"scale", 1 << 13}}),
                        HasDouble ? glsl_text::fill(one_type, {{"real", "double"}, {"scale", 1 << 27}}) : "",
                        "}\n"}));
  source.uses.float64 = HasDouble;
  return source;
}

VKX_COLD arithmetic_findings probe_arithmetic(backend& executor, shader_runner& gpu, bool has_double) {
  constexpr std::array<std::int64_t, 2> one_and_nan{0x3f800000, 0x7fc00000};
  std::array<std::array<std::uint32_t, 7>, 2> types{};
  const device borrowed(std::shared_ptr<backend>(std::shared_ptr<void>(), &executor));
  const view results = allocate_view(executor, {{1, 14}, 14, borrowed}, dtype::float32);
  gpu.dispatch({.name = "probe",
                .print = has_double ? print_probe<true> : print_probe<false>,
                .items = 1,
                .workgroup_size = 1,
                .operands = std::array{shader_job::operand{&results, true}},
                .arguments = one_and_nan});
  executor.download(*results.memory, 0, array_ref(types).bytes());

  arithmetic_findings found;
  for (const auto& bits : array_ref(types).first(has_double ? 2 : 1)) {
    found.fuses_multiply_add = found.fuses_multiply_add && bits[0] != 0;
    found.rounds_each_step = found.rounds_each_step && bits[1] == 0 && bits[2] == 0;
    for (const std::uint32_t nan : array_ref(bits).from(3))
      found.keeps_nan = found.keeps_nan && nan << 1 > 0xff000000U;
  }
  return found;
}

}  // namespace vkx::detail::vulkan
