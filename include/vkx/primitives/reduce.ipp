// Runs a reduction, and differentiates a sum.
#pragma once

#include <array>

#include "vkx/cpu/reduction.hpp"
#include "vkx/primitives/alias.hpp"
#include "vkx/primitives/reduce.hpp"
#include "vkx/primitives/reshape.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

inline void reduce_on_cpu(const launch& work) { reduction_runner(work).run(); }

inline constexpr routine reduce_routine{reduce::name, reduce_on_cpu};

VKX_DEFINITION void set_fold(launch& work, const reducer& fold) {
  work.method = &reduce_routine;
  work.fold = &fold;
}

VKX_DEFINITION void reduce::run(step& turn) const {
  launch work = *turn.operands[0];
  const view& result = turn.results.push_back(allocate_view(turn.executor, turn.space, fold->type));
  if (work.space.size == 0) fill(turn.executor, result, fold->identity);
  const std::array outputs{&result};
  work.outputs = outputs;
  set_fold(work, *fold);
  if (work.code == operand) work.partial_fold = partial_fold;
  turn.submit(work);
}

VKX_DEFINITION graph_value reduced(const reduce& how, const graph_value& input, const shape& kept,
                                   gradient_rule rule) {
  if (kept == input->extents) return input;
  return result_of(make_node(how, checked_domain("reduce", kept, input->device), {&input, 1}, rule));
}

VKX_DEFINITION void sum_gradient(backward_step& turn) {
  turn.send(turn.input(0), broadcast(turn.gradient, *turn.input(0)));
}

VKX_DEFINITION graph_value summed_to(const graph_value& input, const shape& extents,
                                     const gradient_code& code) {
  shape kept;
  while (kept.size() + extents.size() < input->extents.size()) kept.push_back(1);
  for (const std::int64_t extent : extents) kept.push_back(extent);
  return reshaped(reduced({code.sum}, input, kept, sum_gradient), extents);
}

}  // namespace vkx::detail
