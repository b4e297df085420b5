// The GLSL with which a reduction combines values. `combineK(a, b, result)` is the traced op of reduction K.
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
#define leaders(x) x
)";
  }
  return R"(int shuffle_width() { return team > 1 && gl_NumSubgroups * gl_SubgroupSize == gl_WorkGroupSize.x ? int(gl_SubgroupSize) : 1; }
int lane() { return int(shuffle_width() > 1 ? gl_SubgroupID * gl_SubgroupSize + gl_SubgroupInvocationID : gl_LocalInvocationID.x); }
#define shuffled(x, distance) subgroupShuffleXor(x, distance)
#define leaders(x) subgroupShuffle(x, gl_SubgroupInvocationID & -team)
)";
}

/// What a team hands on through shared memory. Reductions of one width take turns with it.
VKX_COLD std::string shared_values(int bytes) {
  return fill("shared $word handed_$word[gl_WorkGroupSize.x];\n", {{"word", words_type(bytes)}});
}

/// For reduction `k`. A team adds up its values as one tree, whose lower levels are shuffles and whose upper
/// ones go through shared memory. Where that line falls changes no bit of the result. Only the first
/// `members` have a value.
VKX_COLD std::string combine_functions(int k, int bytes, const shader_features& device) {
  std::string levels;
  for (std::int64_t distance = 1; distance < device.max_workgroup; distance *= 2)
    levels += fill("  if (team > $distance) combine_level$k(x, $distance, members);\n",
                   {{"k", k}, {"distance", distance}});
  return fill(R"(void combine_quads$k($word a[4], $word b[4], out $word c[4]) {
  combine$k(a[0], b[0], c[0]); combine$k(a[1], b[1], c[1]); combine$k(a[2], b[2], c[2]); combine$k(a[3], b[3], c[3]);
}
void combine_within_quad$k(inout $word x[4], int last) {
  if (last > 0) combine$k(x[0], x[1], x[0]);
  if (last > 2) combine$k(x[2], x[3], x[2]);
  if (last > 1) combine$k(x[0], x[2], x[0]);
}
void combine_level$k(inout $word x, int distance, int members) {
  int role = lane() & 2 * distance - 1;
  $word other;
  if (distance < shuffle_width()) {
    other = shuffled(x, distance);
  } else {
    if (role == distance) handed_$word[lane()] = x;
    barrier();
    if (role == 0) other = handed_$word[lane() + distance];
  }
  if (role == 0 && (lane() & team - 1) + distance < members) combine$k(x, other, x);
}
void combine_within_team$k(inout $word x, int members) {
$levels}
$word from_leader$k($word x) {
  int leader = lane() & -team;
  if (team <= shuffle_width()) return team > 1 ? leaders(x) : x;
  if (lane() == leader) handed_$word[leader] = x;
  barrier();
  return handed_$word[leader];
}
)",
              {{"k", k}, {"word", words_type(bytes)}, {"levels", levels}});
}

}  // namespace vkx::detail::glsl_text
