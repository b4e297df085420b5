// Runs the launch of a reduction.
#pragma once

#include <array>
#include <vector>

#include "vkx/expr/axes.hpp"
#include "vkx/expr/evaluation.hpp"
#include "vkx/runtime/row_fusion.hpp"

namespace vkx::detail {

/// Runs `work`, whose outputs are all discarded, and folds one of them into a new tensor of shape `kept`.
template <class Run = decltype(execute_apart)>
VKX_OUTLINE view fold_output(backend& executor, launch work, std::size_t output, const domain& kept,
                             const void* identity, const Run& run = execute_apart) {
  std::vector<const view*> outputs(work.outputs.begin(), work.outputs.end());
  view result = allocate_view(executor, kept, outputs[output]->type);
  if (work.space.size == 0) fill(executor, result, identity);
  outputs[output] = &result;
  work.outputs = outputs;
  run(executor, work);
  return result;
}

VKX_DEFINITION const view* bind_reduction(evaluation& context, launch work, const reducer& fold, dtype type,
                                          const reduction_shape& how, const void* identity) {
  const view discarded = discarded_output(work.space, type);
  const std::array outputs{&discarded};
  work.outputs = outputs;
  work.fold = &fold;
  const auto run_or_wait = [&](backend& executor, const launch& ready) {
    if (!executor.is_cpu() || !context.defer(ready, by_rows::method)) execute_apart(executor, ready);
  };
  const auto results = context.once(&fold, how.kept.extents, work, [&] {
    return std::vector{fold_output(context.executor, work, 0, how.kept, identity, run_or_wait)};
  });
  return context.keep(dense_view(how.result, type, results[0].memory));
}

}  // namespace vkx::detail
