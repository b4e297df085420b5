// Runs the launch of a reduction.
#pragma once

#include <array>

#include "vkx/expr/run_fold.hpp"
#include "vkx/runtime/row_fusion.hpp"

namespace vkx::detail {

VKX_DEFINITION void run_reduction(const launch& work) { reduction_runner(work).run(); }

VKX_DEFINITION view fold_output(backend& executor, launch work, std::size_t output, const domain& kept,
                                const void* identity, evaluation* waits_in) {
  small_vector<const view*> outputs(work.outputs.data(), work.outputs.size());
  view result = allocate_view(executor, kept, outputs[output]->type);
  if (work.space.size == 0) fill(executor, result, identity);
  outputs[output] = &result;
  work.outputs = outputs;
  if (waits_in == nullptr || !executor.is_cpu() || !waits_in->defer(work, by_rows::method))
    execute_disjoint(executor, work);
  return result;
}

VKX_DEFINITION const view* bind_reduction(evaluation& context, launch work, const reducer& fold, dtype type,
                                          const reduction_shape& how, const void* identity) {
  const view discarded = discarded_output(work.space, type);
  const std::array outputs{&discarded};
  work.outputs = outputs;
  work.fold = &fold;
  const auto results = context.once(&fold, how.kept.extents, work, [&] {
    return small_vector<view>{fold_output(context.executor, work, 0, how.kept, identity, &context)};
  });
  return context.keep(dense_view(how.result, type, results[0].memory));
}

}  // namespace vkx::detail
