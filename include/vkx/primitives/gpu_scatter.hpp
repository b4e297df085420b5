// A scatter on a GPU, with no atomics. The slices are put in the order of their indices, neighbours with
// equal indices are folded in a tree, and each place of the result looks for its own.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>
#include <string_view>

#include "vkx/primitives/gather.hpp"
#include "vkx/primitives/gpu_order.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail::gpu_scatter {

inline constexpr std::string_view arguments = R"(
BINDING1 Slices { WORDS1 slices[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count, entries, after, number, low, high; };
)";

/// The runs of `number` slices have been folded. This folds eight of them, into the first slice that has each
/// index.
inline constexpr std::string_view fold_runs = R"(
void main() {
  int column = invocation() % after, entry = invocation() / after % entries, item = invocation() / after / entries;
  if (item >= count) return;
  int at = first[1] + item * step[1] + column, run = entry / number;
  KEY own = sorted[first[0] + entry];
  if ((entry % number != 0 || run % 8 != 0) && sorted[first[0] + entry - 1] == own) return;
  WORDS1 total = slices[at + entry * after];
  for (++run; run % 8 != 0 && run <= (entries - 1) / number && sorted[first[0] + run * number] == own; ++run)
    combine(total, slices[at + run * number * after], total);
  slices[at + entry * after] = total;
}
)";

/// The result has `number` places. One without slices gets the words `low` and `high`.
inline constexpr std::string_view collect = R"(
BINDING2 Result { WORDS1 result[]; };
void main() {
  int column = invocation() % after, place = invocation() / after % number, item = invocation() / after / number;
  if (item >= count) return;
  int entry = count_before(first[0], entries, place, false);
  WORDS1 total = WORDS1(uvec4(low, high, low, high));
  if (entry < entries && sorted[first[0] + entry] == place) total = slices[first[1] + item * step[1] + entry * after + column];
  result[first[2] + item * step[2] + place * after + column] = total;
}
)";

VKX_COLD shader_source print_fold(const shader_job& job, const shader_features& device) {
  const auto& fold = *static_cast<const reducer*>(job.subject);
  const int bytes = facts(fold.type).bytes;
  glsl_text::job_source source(job, device);
  source.add_function("combine", fold.trace, {bytes, bytes}, {bytes});
  return source.around(join({gpu_order::keys_before, gpu_order::bisection, arguments, fold_runs}));
}

/// Returns false if the device lacks the type, or cannot bind one table of slices.
inline bool run(shader_runner& gpu, backend& executor, const reducer& fold, const view& slices,
                const view& indices, const view& result, bool is_signed) {
  const std::int64_t before = result.extents[0];
  const std::int64_t extent = result.extents[1];
  const std::int64_t after = result.extents[2];
  const std::int64_t count = indices.size;
  if (!item_fits(executor, std::max(count, extent) * after * result.element_bytes())) return false;
  const auto picked = [&](const view& table, const view& by, int axis, const domain& space) {
    const view source = *gather{axis}.apply(table, {space, {&by, 1}});
    const view copy = allocate_view(executor, space, table.type);
    return gpu.run({space, nullptr, std::array{&copy}, std::array{&source}}) ? std::optional(copy)
                                                                             : std::nullopt;
  };

  // Gathering positions checks the indices, and counts the negative ones from the end.
  const std::optional<view> places =
      picked(dense_view({{extent}, extent, result.device}, dtype::position, nullptr), indices, 0, indices);
  if (!places) return false;
  const view lower_words{{{1, count}, count, result.device}, dtype::uint32, places->memory, {0, 2}};
  const view order = allocate_view(executor, lower_words, dtype::uint32);
  const view sorted =
      shared_by(before, gpu_order::sort(gpu, executor, dense_copy(executor, lower_words), order, false));
  const std::optional<view> in_order = picked(slices, *reshape_view(order, {count}), 1, slices);
  if (!in_order) return false;

  for (std::int64_t run = 1; run < count; run *= 8) {
    const std::array<shader_job::operand, 2> operands{{{&sorted, false}, {&*in_order, true}}};
    if (!gpu.dispatch({.name = "scatter",
                       .print = print_fold,
                       .subject = &fold,
                       .items = before,
                       .invocations_each = count * after,
                       .operands = operands,
                       .arguments = std::array{count, after, run}}))
      return false;
  }
  const std::int64_t sign = is_signed && facts(fold.type).kind >= kind::floating ? std::int64_t{1} << 31 : 0;
  const std::array<shader_job::operand, 3> operands{{{&sorted, false}, {&*in_order, false}, {&result, true}}};
  return gpu.dispatch({.name = "scatter",
                       .print = gpu_order::print<gpu_order::bisection, arguments, collect>,
                       .items = before,
                       .invocations_each = extent * after,
                       .operands = operands,
                       .arguments = std::array{count, after, extent,
                                               real_dtype(fold.type) == dtype::float32 ? sign : 0, sign}});
}

}  // namespace vkx::detail::gpu_scatter
