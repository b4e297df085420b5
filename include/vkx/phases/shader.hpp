// The two skeletons round an algorithm's traced phases.
#pragma once

#include <algorithm>
#include <string>
#include <string_view>

#include "vkx/codegen/job_source.hpp"
#include "vkx/codegen/procedure.hpp"
#include "vkx/phases/traced.hpp"

namespace vkx::detail::phase_shader {

/// The operands are the first input, the first output, and the second of either. Each one's layout is its
/// rows, its columns, and their strides.
inline constexpr std::string_view common = R"(
#define REAL $real
#define PARTS $parts
layout(push_constant) uniform Arguments {
  int first[4], step[4], count, sizes[3], layouts[12], spread, turns[2];
};
BINDING0 Operand0 { REAL operand0[]; };
BINDING1 Operand1 { REAL operand1[]; };
BINDING2 Operand2 { REAL operand2[]; };
#define OUTSIDE(k, at, part) operand##k[(first[k] + matrix * step[k] + at) * PARTS + part]
)";

/// A workgroup has several matrices, whose elements alternate in shared memory. A team of `spread`
/// invocations shares the items of each matrix's phases.
inline constexpr std::string_view in_shared_memory = R"(
shared REAL arrays[$shared_reals];
shared bool goes_on;
#define AT(at, part) arrays[((at) * PARTS + part) * matrices + slot]
#define PHASE(number, i, from, to) for (int i = from + member; i < to; i += spread)
#define COLUMNS(number, i, to) PHASE(number, i, 0, to)
#define END_OF_PHASE barrier();
#define REPEAT(depth, turn, to) for (int turn = 0; turn < to; ++turn)
#define WHILE(test) barrier(); goes_on = false; barrier(); if (test) goes_on = true; barrier(); if (!goes_on) break;
#define ALONG(i, from, to) for (int i##s = from; i##s < to; i##s += $unrolled) \
  [[unroll]] for (int i##u = 0, i = i##s; i##u < $unrolled; ++i##u, ++i) if (i < to)
#define ALONE
#define TOGETHER
#define BUTTERFLY(distance) for (int distance = 0; false;)
#define exchanged(x, distance) x
void main() {
  int matrices = int(gl_WorkGroupSize.x) / spread, slot = int(gl_LocalInvocationID.x) % matrices;
  int member = int(gl_LocalInvocationID.x) / matrices, matrix = min(workgroup() * matrices + slot, count - 1);
  if (workgroup() * matrices >= count) return;
  bool is_wanted = workgroup() * matrices + slot < count;
$body}
)";

/// A dispatch is one phase, and a workgroup is one of a matrix's `spread` items. Its invocations share the
/// places along a row, and all hold the same value of anything else.
inline constexpr std::string_view one_by_one = R"(
layout(constant_id = 1) const int phase = 0;
const int helpers = int(gl_WorkGroupSize.x);
BINDING3 Arrays { coherent REAL arrays[]; };
shared REAL offered[helpers];
#define HELPER int(gl_LocalInvocationID.x)
#define AT(at, part) arrays[(first[3] + matrix * step[3] + at) * PARTS + part]
#define PHASE(number, i, from, to) int i = from + item; if (phase == number) if (i < to)
#define COLUMNS(number, i, to) int i = item * helpers + HELPER; if (phase == number) if (i < to)
#define END_OF_PHASE
#define REPEAT(depth, turn, to) int turn = turns[depth];
#define WHILE(test) if (test)
#define ALONG(i, from, to) for (int i = from + HELPER; i < to; i += helpers)
#define ALONE TOGETHER if (HELPER == 0)
#define TOGETHER memoryBarrierBuffer(); barrier();
#define BUTTERFLY(distance) for (int distance = helpers / 2; distance > 0; distance >>= 1)
REAL exchanged(REAL x, int distance) {
  barrier();
  offered[HELPER] = x;
  barrier();
  return offered[HELPER ^ distance];
}
void main() {
  int matrix = workgroup() / spread, item = workgroup() % spread;
  if (matrix >= count) return;
  const bool is_wanted = true;
$body}
)";

VKX_COLD procedure traced(const phase_program& code, const shader_features& device) {
  procedure steps(device);
  const trace_arguments none{};
  const recorder recording_here(steps, none, 0);
  code.trace(steps);
  return steps;
}

template <const std::string_view& Skeleton>
VKX_COLD shader_source print(const shader_job& job, const shader_features& device) {
  const procedure steps = traced(*static_cast<const phase_program*>(job.subject), device);
  const dtype type = job.operands[0].items->type;
  const int real_bytes = facts(real_dtype(type)).bytes;
  // Sweeps over all pairs would otherwise take more turns than lavapipe allows. Unrolling is slow to compile.
  const bool has_pairs =
      std::any_of(steps.statements.begin(), steps.statements.end(),
                  [](const statement& each) { return each.pattern == phase_statement::each_pair; });
  glsl_text::job_source source(job, device);
  source.allow(steps.types());
  return source.around(glsl_text::fill(common, {{"real", glsl_text::type_name(real_dtype(type))},
                                                {"parts", facts(type).bytes / real_bytes}}) +
                       glsl_text::fill(Skeleton, {{"shared_reals", shared_bytes / real_bytes},
                                                  {"unrolled", has_pairs ? 2 : 1},
                                                  {"body", glsl_text::procedure_printer(steps).print()}}));
}

}  // namespace vkx::detail::phase_shader
