// The ways to run a reduction.
#pragma once

#include <cstddef>

#include "vkx/expr/axes.hpp"
#include "vkx/expr/evaluation.hpp"

namespace vkx::detail {

/// The CPU's way, for a `reducer` to point at.
void run_reduction(const launch& work);

/// Runs `work`, whose outputs are all discarded, and folds one of them into a new tensor of shape `kept`.
/// It may be left waiting in `waits_in`, unless that is null.
view fold_output(backend& executor, launch work, std::size_t output, const domain& kept, const void* identity,
                 evaluation* waits_in);

/// The input that a reduction of `work` becomes. It may be left waiting in the evaluation.
const view* bind_reduction(evaluation& context, launch work, const reducer& fold, dtype type,
                           const reduction_shape& how, const void* identity);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/expr/run_fold.ipp")
