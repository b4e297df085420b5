// The GLSL with which a reduction combines values. `combine(a, b, result)` is the traced op.
#pragma once

#include <string>
#include <string_view>

#include "vkx/codegen/glsl_function.hpp"
#include "vkx/codegen/shader_plan.hpp"

namespace vkx::detail::glsl_text {

/// `lane()` numbers the invocations of a workgroup, and `shuffled(x, distance)` is the `x` of lane
/// `lane() ^ distance` if that is below `shuffle_width()`. Only full subgroups can be numbered without gaps.
constexpr std::string_view lane_functions(bool has_subgroup_shuffle) {
  if (!has_subgroup_shuffle) {
    return R"(int shuffle_width() { return 1; }
int lane() { return int(gl_LocalInvocationID.x); }
#define shuffled(x, distance) x
)";
  }
  return R"(int shuffle_width() { return team > 1 && gl_NumSubgroups * gl_SubgroupSize == gl_WorkGroupSize.x ? int(gl_SubgroupSize) : 1; }
int lane() { return int(shuffle_width() > 1 ? gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID : gl_LocalInvocationID.x); }
#define shuffled(x, distance) subgroupShuffleXor(x, distance)
)";
}

/// A team adds up its values as one tree, whose lower levels are shuffles and whose upper ones go through
/// shared memory. Where that line falls changes no bit of the result. Only the first `members` have a value.
VKX_COLD std::string combine_functions(int bytes) {
  std::string levels;
  for (std::uint32_t distance = 1; distance < workgroup_size; distance *= 2)
    levels +=
        fill("  if (team > $distance) combine_level(x, $distance, members);\n", {{"distance", distance}});
  return fill(R"(void combine_quads($word a[4], $word b[4], out $word c[4]) {
  combine(a[0], b[0], c[0]); combine(a[1], b[1], c[1]); combine(a[2], b[2], c[2]); combine(a[3], b[3], c[3]);
}
void combine_within_quad(inout $word x[4], int last) {
  if (last > 0) combine(x[0], x[1], x[0]);
  if (last > 2) combine(x[2], x[3], x[2]);
  if (last > 1) combine(x[0], x[2], x[0]);
}
shared $word handed_down[gl_WorkGroupSize.x];
void combine_level(inout $word x, int distance, int members) {
  int role = lane() & 2 * distance - 1;
  $word other;
  if (distance < shuffle_width()) {
    other = shuffled(x, distance);
  } else {
    if (role == distance) handed_down[lane()] = x;
    barrier();
    if (role == 0) other = handed_down[lane() + distance];
  }
  if (role == 0 && (lane() & team - 1) + distance < members) combine(x, other, x);
}
void combine_within_team(inout $word x, int members) {
$levels}
)",
              {{"word", words_type(bytes)}, {"levels", levels}});
}

}  // namespace vkx::detail::glsl_text
