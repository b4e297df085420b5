// Writes each stored value at an offset that the host has worked out. The offsets rise, and none repeats.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>

#include "vkx/codegen/glsl_memory.hpp"
#include "vkx/codegen/job_source.hpp"
#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/threads.hpp"
#include "vkx/runtime/execute.hpp"
#include "vkx/sparse/gather.hpp"
#include "vkx/sparse/scatter.hpp"

namespace vkx::detail {

struct scatter {
  static constexpr auto name = "to_dense";

  shared_pattern where;

  bool operator==(const scatter&) const = default;

  void run(step& turn) const { turn.results.push_back(scattered(turn.executor, turn.input(0), *where)); }

  // The launch's inputs are the values, and the lower words of the offsets. Its parameters are the offsets.

  static void on_cpu(const launch& work) {
    const auto* const offsets = static_cast<const std::int64_t*>(work.parameters);
    const view& values = *work.inputs[0];
    const std::int64_t bytes = values.element_bytes();
    share_elements(values.size, values.size, [&](std::int64_t first, std::int64_t end) {
      with_constant_size(bytes,
                         [&, to = work.outputs[0]->host_address(), from = values.host_address()](auto size) {
                           for (std::int64_t i = first; i < end; ++i)
                             std::memcpy(to + offsets[i] * bytes, from + i * values.strides[0] * bytes, size);
                         });
    });
  }

  static bool on_gpu(shader_runner& gpu, const launch& work) {
    const std::array<shader_job::operand, 3> operands{
        {{work.outputs[0], true, static_cast<const std::int64_t*>(work.parameters)},
         {work.inputs[0], false},
         {work.inputs[1], false}}};
    return gpu.dispatch({.name = name, .print = print, .items = work.space.size, .operands = operands});
  }

  static constexpr routine method{name, on_cpu, on_gpu};

 private:
  /// It moves bits, and its sums of offsets wrap round, so it needs no optional feature of the device.
  static shader_source print(const shader_job& job, const shader_features& device) {
    using namespace glsl_text;
    const int bytes = facts(job.operands[0].items->type).bytes;
    const element_access single = single_access(bytes, device);
    return job_source(job, device)
        .around(fill(R"(BINDING0 Dense { $single singles0[]; };
BINDING1 Values { $single singles1[]; };
BINDING2 Offsets { int offsets[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count; };
$word load(int at) { $read }
void store(int at, $word x) {
  $write
}
void main() {
  int item = invocation();
  if (item < count) store(first[0] + offsets[first[2] + item], load(first[1] + item * step[1]));
}
)",
                     {{"word", words_type(bytes)},
                      {"single", single.item_type},
                      {"read", fill(single.read, {{"k", 1}})},
                      {"write", fill(single.write, {{"k", 0}})}}));
  }
};

inline void scatter_gradient(backward_step& turn) {
  const pattern& where = *primitive_of<scatter>(*turn.source).where;
  turn.send(turn.input(0), at_places(turn.gradient, where.indices(), gather_gradient));
}

VKX_DEFINITION view scattered(backend& executor, const view& values, const pattern& where) {
  view result = allocate_view(executor, checked_domain(scatter::name, where.places.extents, values.device),
                              values.type);
  fill_with_zeros(executor, result);
  if (values.size == 0) return result;
  const index_list offsets = where.places.offsets_in(result);
  small_vector<std::uint32_t> lower_words(offsets.size());
  for (std::size_t i = 0; i < offsets.size(); ++i) lower_words[i] = static_cast<std::uint32_t>(offsets[i]);
  const view listed = upload(lower_words.data(), values, dtype::uint32);
  const view flat = *reshape_view(result, {result.size});
  execute_disjoint(executor, {.space = values,
                              .outputs = std::array{&flat},
                              .inputs = std::array{&values, &listed},
                              .method = &scatter::method,
                              .parameters = offsets.data()});
  return result;
}

VKX_DEFINITION graph_value scattered(const graph_value& values, const shared_pattern& where) {
  return result_of(make_node(scatter{where},
                             checked_domain(scatter::name, where->places.extents, values->device),
                             {&values, 1}, scatter_gradient));
}

}  // namespace vkx::detail
