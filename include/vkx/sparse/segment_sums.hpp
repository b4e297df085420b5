// The launch of one level of a sparse product. Its output is [segments, length]. Its inputs are the level's
// table, the dense rows, and in the first level the values.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vkx/codegen/job_source.hpp"
#include "vkx/cpu/threads.hpp"
#include "vkx/sparse/segment_task.hpp"

namespace vkx::detail {

class segment_sums {
  static const sparse_product_type& type_of(const launch& work) {
    return *static_cast<const sparse_product_type*>(work.parameters);
  }

  /// Threads get equal shares of the entries and the segments together.
  static void on_cpu(const launch& work) {
    const auto* const starts = reinterpret_cast<const std::int32_t*>(work.inputs[0]->host_address());
    const std::int64_t count = work.space.extents[0];
    const std::int64_t length = work.space.extents[1];
    const bool has_values = work.inputs.size() > 2;
    const auto segment_at = [&](std::int64_t cost) {
      return std::partition_point(
                 starts, starts + count,
                 [&](const std::int32_t& start) { return start + (&start - starts) < cost; }) -
             starts;
    };
    const std::int64_t cost = starts[count] + count;
    share_elements(cost, cost * length, [&](std::int64_t first, std::int64_t end) {
      type_of(work).sum_segments({starts, has_values ? starts + count + 1 : nullptr,
                                  has_values ? work.inputs[2]->host_address() : nullptr,
                                  work.inputs[1]->host_address(), work.outputs[0]->host_address(), length,
                                  segment_at(first), segment_at(end)});
    });
  }

  /// An item is a segment, with an invocation for each column. Any item may read anywhere in the inputs.
  static bool on_gpu(shader_runner& gpu, const launch& work) {
    const std::int64_t count = work.space.extents[0];
    const std::int64_t length = work.space.extents[1];
    small_vector<view> whole;
    for (const view* input : {work.inputs[0], work.inputs[1], work.inputs[work.inputs.size() - 1]}) {
      if (binding_window(input->reach(), input->element_bytes()).length() >
          backend_of(work.space.device).binding_bytes())
        return false;
      whole.push_back({{{count, input->size}, input->size, input->device},
                       input->type,
                       input->memory,
                       {0, 1},
                       input->offset});
    }
    const std::array<shader_job::operand, 4> operands{
        {{work.outputs[0], true}, {whole.data(), false}, {&whole[1], false}, {&whole[2], false}}};
    return gpu.dispatch({.name = name,
                         .print = print,
                         .subject = type_of(work).dense.code,
                         .items = count,
                         .invocations_each = length,
                         .operands = operands,
                         .arguments = std::array{length, count + 1},
                         .constants = std::array<std::int64_t, 1>{work.inputs.size() > 2 ? 1 : 0}});
  }

  VKX_COLD static shader_source print(const shader_job& job, const shader_features& device) {
    const auto& code = *static_cast<const product_code*>(job.subject);
    const int bytes = facts(code.type).bytes;
    glsl_text::job_source source(job, device);
    source.add_function("plus_product", code.plus_product, {bytes, bytes, bytes}, {bytes});
    source.add_function("add", code.sum_of_products.fold->trace, {bytes, bytes}, {bytes});
    return source.around(R"(BINDING0 Sums { WORDS0 sums[]; };
BINDING1 Table { int table[]; };
BINDING2 Dense { WORDS0 dense[]; };
BINDING3 Values { WORDS0 values[]; };
layout(push_constant) uniform Arguments { int first[4], step[4], count, length, columns; layout(offset = 124) int first_item; };
layout(constant_id = 1) const bool has_values = true;
void main() {
  int item = invocation() / length, j = invocation() % length, own = first[1] + first_item + item;
  if (item >= count) return;
  WORDS0 sum = WORDS0(0);
  for (int entry = table[own], end = table[own + 1]; entry < end; ++entry) {
    if (has_values) {
      plus_product(sum, values[first[3] + entry], dense[first[2] + table[first[1] + columns + entry] * length + j], sum);
    } else {
      add(sum, dense[first[2] + entry * length + j], sum);
    }
  }
  sums[first[0] + invocation()] = sum;
}
)");
  }

 public:
  static constexpr auto name = "sparse matmul";
  static constexpr routine method{name, on_cpu, on_gpu};
};

}  // namespace vkx::detail
