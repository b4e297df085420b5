// Sorting and searching unsigned keys on a GPU. The sort merges runs of doubling length, a dispatch for each
// length. An invocation finds where its few outputs start by bisection, so none waits for another.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <string_view>
#include <utility>

#include "vkx/codegen/job_source.hpp"

namespace vkx::detail::gpu_order {

/// Operand 0 has keys of one or two words.
inline constexpr std::string_view keys_before = R"(
#define KEY WORDS0
bool is_before(uint a, uint b) { return a < b; }
bool is_before(uvec2 a, uvec2 b) { return a.y < b.y || a.y == b.y && a.x < b.x; }
)";

/// Each input run stands for `span` elements of the row, and keeps the first `held` of them. The first pass
/// has the row itself.
inline constexpr std::string_view merge = R"(
BINDING0 Keys { KEY keys[]; };
BINDING1 Places { uint places[]; };
BINDING2 MergedKeys { KEY merged_keys[]; };
BINDING3 MergedPlaces { uint merged_places[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count, elements, span, held, merged_held, pairs, pieces, flip; };
void main() {
  int piece = invocation() % pieces, pair = invocation() / pieces % pairs, row = invocation() / pieces / pairs;
  if (row >= count) return;
  int left = elements - 2 * pair * span, a_count = min(held, left), b_count = clamp(left - span, 0, held);
  int a = 2 * pair * held, b = a + held, at = first[0] + row * step[0];
  int done = 8 * piece, end = min(done + 8, min(merged_held, a_count + b_count));
  if (done >= end) return;
#define KEY_AT(i) (keys[at + i] ^ uint(flip))
  int i = max(done - b_count, 0);
  for (int high = min(done, a_count); i < high;) {
    int middle = i + (high - i) / 2;
    if (is_before(KEY_AT(b + done - 1 - middle), KEY_AT(a + middle))) high = middle; else i = middle + 1;
  }
  for (; done < end; ++done) {
    int j = done - i, from = a + i;
    if (j < b_count && (i == a_count || is_before(KEY_AT(b + j), KEY_AT(from)))) from = b + j; else ++i;
    merged_keys[first[2] + row * step[2] + pair * merged_held + done] = KEY_AT(from);
    merged_places[first[3] + row * step[3] + pair * merged_held + done] = span == 1 ? from : places[first[1] + row * step[1] + from];
  }
}
)";

/// How many of the sorted keys come before the wanted one, or with `takes_equal` do not come after it.
inline constexpr std::string_view bisection = R"(
BINDING0 Sorted { KEY sorted[]; };
int count_before(int start, int count, KEY wanted, bool takes_equal) {
  int low = 0;
  for (int high = count; low < high;) {
    int middle = low + (high - low) / 2;
    KEY key = sorted[start + middle];
    if (takes_equal ? !is_before(wanted, key) : is_before(key, wanted)) low = middle + 1; else high = middle;
  }
  return low;
}
)";

inline constexpr std::string_view search = R"(
BINDING1 Wanted { KEY wanted[]; };
BINDING2 Found { uint found[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count, elements, takes_equal; };
void main() {
  int item = invocation();
  if (item < count) found[first[2] + item] = count_before(first[0], elements, wanted[first[1] + item], takes_equal != 0);
}
)";

template <const std::string_view&... Parts>
VKX_COLD shader_source print(const shader_job& job, const shader_features& device) {
  return glsl_text::job_source(job, device).around(join({keys_before, Parts...}));
}

/// `keys` is [rows, length], and dense. Writes the first places of each row's order to `places`, which is
/// [rows, kept], and returns the keys that go with them.
inline view sort(shader_runner& gpu, backend& executor, view keys, const view& places, bool is_descending) {
  const std::int64_t rows = keys.extents[0];
  const std::int64_t length = keys.extents[1];
  const std::int64_t kept = places.extents[1];
  view earlier = keys;  // the first pass reads no places
  for (std::int64_t span = 1; span == 1 || span < length; span *= 2) {
    const std::int64_t pairs = divide_up(length, 2 * span);
    const std::int64_t merged_held = std::min(2 * span, kept);
    const std::int64_t pieces = divide_up(merged_held, 8);
    const domain space = checked_domain("sort", {rows, std::min(pairs * merged_held, length)}, keys.device);
    view merged = allocate_view(executor, space, keys.type);
    view later = pairs == 1 ? places : allocate_view(executor, space, dtype::uint32);
    const std::array<shader_job::operand, 4> operands{
        {{&keys, false}, {&earlier, false}, {&merged, true}, {&later, true}}};
    gpu.dispatch(
        {.name = "sort",
         .print = print<merge>,
         .items = rows,
         .invocations_each = pairs * pieces,
         .operands = operands,
         .arguments = std::array<std::int64_t, 7>{length, span, std::min(span, kept), merged_held, pairs,
                                                  pieces, span == 1 && is_descending ? -1 : 0}});
    keys = std::move(merged);
    earlier = std::move(later);
  }
  return keys;
}

}  // namespace vkx::detail::gpu_order
