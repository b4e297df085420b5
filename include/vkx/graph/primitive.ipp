// What a step offers a primitive.
#pragma once

#include "vkx/core/overlap.hpp"
#include "vkx/graph/primitive.hpp"
#include "vkx/runtime/row_fusion.hpp"

namespace vkx::detail {

VKX_DEFINITION bool sequel::can_run_beside(array_ref<const view* const> read) const {
  for (const view* output : work.outputs) {
    for (const view* each : read) {
      if (overlap(*output, *each)) return false;
    }
    for (const view* input : work.inputs) {
      if (input->gathers || (input->memory && overlap(*input, *output) && !reads_in_place(*input, *output)))
        return false;
    }
  }
  return true;
}

VKX_DEFINITION const view* sequel::destination(array_ref<const view* const> read) const {
  const bool only_copies = work.code == nullptr && work.outputs.size() == 1 && work.outputs[0]->is_dense();
  return only_copies && can_run_beside(read) ? work.outputs[0] : nullptr;
}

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

VKX_DEFINITION view step::dense_input(std::size_t i) const {
  const view given = input(i);
  return given.is_dense() ? given : dense_copy(executor, given);
}

VKX_DEFINITION void step::submit(const launch& work) const { queue.run(executor, work, is_followed); }

}  // namespace vkx::detail
