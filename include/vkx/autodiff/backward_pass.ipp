// Runs the kernels of one chain's sweep.
#pragma once

#include <algorithm>

#include "vkx/autodiff/backward_pass.hpp"
#include "vkx/expr/run_fold.hpp"

namespace vkx::detail {

VKX_DEFINITION small_vector<view> run_sweep(backend& executor, launch work,
                                            array_ref<const sweep_target> targets) {
  const auto is_whole = [&](const sweep_target& target) { return target.space->size == work.space.size; };
  small_vector<view> discarded;
  small_vector<view> results;
  for (const sweep_target& target : targets) {
    discarded.push_back(discarded_output(work.space, target.type));
    results.push_back(is_whole(target) ? allocate_view(executor, *target.space, target.type)
                                       : discarded.back());
  }
  small_vector<const view*> outputs(targets.size());
  work.outputs = outputs;
  for (std::size_t i = 0; i < targets.size(); ++i) outputs[i] = &results[i];
  if (std::any_of(targets.begin(), targets.end(), is_whole)) execute_disjoint(executor, work);

  for (std::size_t i = 0; i < targets.size(); ++i) outputs[i] = &discarded[i];
  for (std::size_t i = 0; i < targets.size(); ++i) {
    if (is_whole(targets[i])) continue;
    work.fold = targets[i].adder;
    results[i] = fold_output(executor, work, i, *targets[i].space, zero_of_any_type.data(), nullptr);
  }
  return results;
}

}  // namespace vkx::detail
