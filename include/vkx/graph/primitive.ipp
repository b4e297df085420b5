// What a step offers a primitive.
#pragma once

#include "vkx/graph/primitive.hpp"
#include "vkx/runtime/row_fusion.hpp"

namespace vkx::detail {

VKX_DEFINITION void sequel::run_on(backend& executor, const view& result) const {
  small_vector<const view*> inputs;
  for (const view* input : work.inputs) inputs.push_back(input == value ? &result : input);
  launch apart = work;
  apart.inputs = inputs;
  execute(executor, apart);
}

VKX_DEFINITION view step::input(std::size_t i) const {
  const launch& work = *operands[i];
  if (work.code != nullptr) return evaluate_launch(executor, work, work.code->output_types[0]);
  return without_gathers(executor, broadcast_view(*work.inputs[0], work.space));
}

VKX_DEFINITION void step::submit(const launch& work) const { queue.run(executor, work, is_followed); }

}  // namespace vkx::detail
