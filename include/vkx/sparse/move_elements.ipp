// Gathers and scatters on a tensor's own device, by offsets that the host has worked out.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <utility>

#include "vkx/codegen/glsl_memory.hpp"
#include "vkx/core/shader_job.hpp"
#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/threads.hpp"
#include "vkx/runtime/transfer.hpp"
#include "vkx/sparse/move_elements.hpp"

namespace vkx::detail {

inline constexpr std::uint32_t move_threads = 128;

/// It moves bits by 32-bit offsets, so it needs no optional feature of the device.
inline shader_source print_move_shader(const void* element_facts) {
  using namespace glsl_text;
  const int bytes = static_cast<const dtype_facts*>(element_facts)->bytes;
  return {header(false, move_threads) + buffer_declarations(0, 1, bytes, "") +
              buffer_declarations(1, 2, bytes, "readonly ") +
              fill(R"(layout(binding = 3) readonly buffer Moves { ivec2 moves[]; };
layout(push_constant) uniform Arguments { int count; };
$0 load(int at) { $1 }
void store(int at, $0 x) {
  $2
}
void main() {
  int index = workgroup() * int(gl_WorkGroupSize.x) + int(gl_LocalInvocationID.x);
  if (index < count) store(moves[index].x, load(moves[index].y));
}
)",
                   {words_type(bytes), fill(access_for(bytes).read_one, {1}),
                    fill(access_for(bytes).write_one, {0})}),
          false, false};
}

/// The offset to write, and the offset to read.
using element_move = std::array<std::int64_t, 2>;

/// The moves must lie within one binding of each tensor.
inline void dispatch_moves(backend& executor, const std::array<const view*, 2>& ends,
                           array_ref<const element_move> moves) {
  const int bytes = ends[0]->element_bytes();
  std::array<shader_job::buffer, 3> buffers{};
  small_vector<std::int32_t> relative(2 * moves.size());
  for (std::size_t end = 0; end < 2; ++end) {
    offset_range reached{moves[0][end], moves[0][end]};
    for (const element_move& each : moves)
      reached = {std::min(reached.first, each[end]), std::max(reached.last, each[end])};
    buffers[end] = {ends[end]->memory.get(), binding_window(reached, bytes), end == 0};
    for (std::size_t i = 0; i < moves.size(); ++i) {
      relative[2 * i + end] = static_cast<std::int32_t>(moves[i][end] - buffers[end].window.first / bytes);
    }
  }
  const auto list = executor.allocate(4 * relative.size());
  executor.upload(*list, array_ref(relative).bytes());
  buffers[2] = {list.get(), binding_window({0, std::ssize(relative) - 1}, 4), false};
  const auto count = static_cast<std::uint32_t>(moves.size());
  executor.run_shader({print_move_shader, &facts(ends[0]->type), buffers, std::array{count}, 0,
                       divide_up(count, move_threads)});
}

VKX_DEFINITION void move_elements(backend& executor, const view& to, const index_list& targets,
                                  const view& from, const index_list& sources) {
  const std::int64_t bytes = to.element_bytes();
  if (executor.is_cpu()) {
    share_elements(std::ssize(targets), std::ssize(targets), [&](std::int64_t first, std::int64_t end) {
      with_constant_size(bytes, [&, into = to.memory->host, out_of = from.memory->host](auto size) {
        for (std::int64_t i = first; i < end; ++i) {
          prefetch(out_of, sources.begin()[std::min(i + 32, end - 1)] * bytes);
          std::memcpy(into + targets.begin()[i] * bytes, out_of + sources.begin()[i] * bytes, size);
        }
      });
    });
    ++executor.dispatches;
    return;
  }
  small_vector<element_move> moves(targets.size());
  for (std::size_t i = 0; i < moves.size(); ++i) moves[i] = {targets[i], sources[i]};
  const std::int64_t reach = executor.max_binding_bytes() / binding_alignment * binding_alignment / bytes;
  const auto in_earlier_binding = [&](const element_move& a, const element_move& b) {
    return element_move{a[0] / reach, a[1] / reach} < element_move{b[0] / reach, b[1] / reach};
  };
  if (!std::is_sorted(moves.begin(), moves.end(), in_earlier_binding))
    std::sort(moves.begin(), moves.end(), in_earlier_binding);
  for (auto first = moves.begin(); first != moves.end();) {
    const auto limit = first + std::min(moves.end() - first, executor.max_binding_bytes() / 16);
    const auto end = std::upper_bound(first, limit, *first, in_earlier_binding);
    dispatch_moves(executor, {&to, &from}, {first, static_cast<std::size_t>(end - first)});
    first = end;
  }
}

VKX_DEFINITION view gathered(backend& executor, const view& source, const coordinates& places) {
  view result = allocate_view(executor, {{places.count}, places.count, source.device}, source.type);
  if (places.count == 0) return result;
  const index_list offsets = places.offsets_in(source);
  if (source.size == 0) {
    fill_with_zeros(executor, result);
  } else if (source.memory) {
    move_elements(executor, result, first_indices(places.count), source, offsets);
  } else {  // positions are their own offsets
    executor.upload(*result.memory, array_ref(offsets).bytes());
  }
  return result;
}

VKX_DEFINITION view scattered(const char* operation, const view& values, const coordinates& places) {
  backend& executor = backend_of(values.device);
  view result = allocate_view(checked_domain(operation, places.extents, values.device), values.type);
  fill_with_zeros(executor, result);
  const index_list sources = along_vector(places.count, first_indices(places.count)).offsets_in(values);
  if (places.count > 0) move_elements(executor, result, places.offsets_in(result), values, sources);
  return result;
}

}  // namespace vkx::detail
