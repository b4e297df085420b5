// Transforms on a GPU: a workgroup takes some rows through all their passes in shared memory.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>
#include <string>
#include <string_view>

#include "vkx/codegen/job_source.hpp"
#include "vkx/fft/task.hpp"

namespace vkx::detail::gpu_transform {

/// An item has `rows` rows, of which a workgroup takes `together`. `schedule` has three bits for each pass's
/// radix.
inline constexpr std::string_view skeleton = R"(
#define Z WORDS0
BINDING0 Output { Z outputs[]; };
BINDING1 Input { Z inputs[]; };
BINDING2 Twiddles { Z twiddles[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count, rows, output_row, input_row, output_step, input_step; };
layout(constant_id = 1) const int n = 1;
layout(constant_id = 2) const int together = 1;
layout(constant_id = 3) const int schedule = 0;
layout(constant_id = 4) const int kind = 0;
const bool from_real = kind == $from_real, to_real = kind == $to_real, is_inverse = to_real || kind == $inverse;
shared Z tile[n * together];
#define EACH(i, end) for (int i = int(gl_LocalInvocationID.x); i < end; i += int(gl_WorkGroupSize.x))
#define EACH_PASS(radix) [[unroll]] for (int pass = 0, radix = schedule & 7; pass < 10; radix = schedule >> 3 * ++pass & 7) if (radix > 0)
#define TWIDDLE(k) twiddles[first[2] + k]

int place_of(int k) {
  int place = 0, block = n;
  EACH_PASS(radix) {
    block /= radix;
    place += k % radix * block;
    k /= radix;
  }
  return place;
}

void main() {
  int groups = (rows + together - 1) / together, item = workgroup() / groups, first_row = workgroup() % groups * together;
  if (item >= count) return;
  // Neighbouring invocations touch neighbours in memory.
  EACH(i, n * together) {
    int row = input_step == 1 ? i / n : i % together, k = input_step == 1 ? i % n : i / together;
    int at = first[1] + item * step[1] + min(first_row + row, rows - 1) * input_row;
    Z x = inputs[at + k * input_step];
    if (to_real) {
      Z mirror = inputs[at + (n - k) * input_step];
      if (k == 0) x.$imaginary = mirror.$imaginary = $zero;
      untangled(x, mirror, TWIDDLE(2 * n + 1 - k), x);
    }
    tile[row * n + k] = x;
  }
  int block = n;
  EACH_PASS(radix) {
    barrier();
    int gap = block / radix;
    EACH(i, n * together / radix) {
      int j = i % gap, at = i / gap * block + j;
      Z x[7];
      [[unroll]] for (int q = 0; q < 7; ++q) if (q < radix) x[q] = tile[at + q * gap];
$butterflies      [[unroll]] for (int q = 0; q < 7; ++q) if (q < radix) {
        if (q > 0 && j > 0) twiddled(x[q], TWIDDLE(j * q * (n / block)), x[q]);
        tile[at + q * gap] = x[q];
      }
    }
    block = gap;
  }
  barrier();
  const int results = from_real ? n + 1 : n;
  EACH(i, results * together) {
    int row = output_step == 1 ? i / results : i % together, k = output_step == 1 ? i % results : i / together;
    Z x = tile[row * n + place_of(is_inverse ? n - k : k)];
    if (from_real) untangled(x, tile[row * n + place_of(n - k)], TWIDDLE(n + 1 + k), x);
    if (is_inverse) twiddled(x, TWIDDLE(n), x);
    if (first_row + row < rows) outputs[first[0] + item * step[0] + (first_row + row) * output_row + k * output_step] = x;
  }
}
)";

VKX_COLD shader_source print(const shader_job& job, const shader_features& device) {
  using namespace glsl_text;
  const auto& code = *static_cast<const transform_code*>(job.subject);
  const int bytes = job.operands[0].items->element_bytes();
  job_source source(job, device);
  source.add_function("twiddled", code.twiddled, {bytes, bytes}, {bytes});
  source.add_function("untangled", code.untangled, {bytes, bytes, bytes}, {bytes});
  std::string calls;
  for (std::size_t i = 0; i < radices.size(); ++i) {
    const small_vector<int> each(static_cast<std::size_t>(radices[i]), bytes);
    source.add_function(join({"butterfly", radices[i]}), code.butterflies[i], each, each);
    std::string values = "x[0]";
    for (std::int64_t q = 1; q < radices[i]; ++q) values += fill(", x[$q]", {{"q", q}});
    calls += fill("      if (radix == $radix) butterfly$radix($values, $values);\n",
                  {{"radix", radices[i]}, {"values", values}});
  }
  return source.around(fill(skeleton, {{"butterflies", calls},
                                       {"imaginary", bytes == 8 ? "y" : "zw"},
                                       {"zero", bytes == 8 ? "0" : "uvec2(0)"},
                                       {"inverse", static_cast<int>(transform_kind::inverse)},
                                       {"from_real", static_cast<int>(transform_kind::from_real)},
                                       {"to_real", static_cast<int>(transform_kind::to_real)}}));
}

/// Returns false if the device lacks the type, or cannot bind the rows of one item.
inline bool run(shader_runner& gpu, const backend& executor, const transform_code& code,
                const transform_task& task) {
  const std::int64_t n = task.length;
  const int bytes = task.twiddles.element_bytes();
  std::int64_t schedule = 0;
  for (std::int64_t block = n, shift = 0; block > 1; block /= radix_for(block), shift += 3)
    schedule |= radix_for(block) << shift;

  // An item has the rows along the last axis, unless those are too long to bind; the axis before gives the
  // items.
  walk all = task.rows;
  const auto binds = [&] {
    const std::int64_t steps = all.extents[all.rank() - 1] - 1;
    const auto reach = [&](std::size_t operand, std::int64_t step) {
      return steps * std::abs(all.operands[operand].strides[all.rank() - 1]) + n * std::abs(step) + 1;
    };
    return item_fits(executor, std::max(reach(0, task.output_step), reach(1, task.input_step)) * bytes);
  };
  if (all.rank() == 1) all.insert_unit_row_axis();
  if (!binds()) all.swap_axes(all.rank() - 2, all.rank() - 1);
  if (!binds()) return false;
  const int last = all.rank() - 1;
  const std::int64_t items = all.extents[last - 1];
  const std::int64_t rows = all.extents[last];
  const std::int64_t together = std::clamp<std::int64_t>(
      (task.input_step == 1 && task.output_step == 1 ? 4096 : 16384) / (n * bytes), 1, 64);
  for (std::int64_t start = 0; start < all.size(); start += items * rows) {
    const auto part = [&](std::size_t operand, std::int64_t elements, std::int64_t step) {
      const walk::operand& own = all.operands[operand];
      return view{{{items, rows, elements}, items * rows * elements, own.elements->device},
                  own.elements->type,
                  own.elements->memory,
                  {own.strides[last - 1], own.strides[last], step},
                  own.offset_at(index_at(start, all.extents))};
    };
    const std::array views{part(0, task.outputs(), task.output_step), part(1, task.inputs(), task.input_step),
                           shared_by(items, task.twiddles)};
    const std::array<shader_job::operand, 3> operands{
        {{views.data(), true}, {&views[1], false}, {&views[2], false}}};
    if (!gpu.dispatch({.name = "fft",
                       .print = print,
                       .subject = &code,
                       .items = items,
                       .invocations_each = divide_up(rows, together) * usual_workgroup,
                       .operands = operands,
                       .arguments = std::array{rows, views[0].strides[1], views[1].strides[1],
                                               task.output_step, task.input_step},
                       .constants = std::array{n, together, schedule, static_cast<std::int64_t>(task.kind)},
                       .bytes_each = 2 * rows * n * bytes}))
      return false;
  }
  return true;
}

}  // namespace vkx::detail::gpu_transform
