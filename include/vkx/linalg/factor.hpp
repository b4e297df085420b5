// Factorisations and solves within one evaluation, on whichever device the operand is.
#pragma once

#include "vkx/expr/evaluation.hpp"
#include "vkx/linalg/factored.hpp"
#include "vkx/linalg/tasks.hpp"

namespace vkx::detail {

factored factor(evaluation& context, const launch& operand, const lu_code& code, bool needs_factors);

/// `sides` is dense, or has no storage for the identity. Its batch axes and those of `lu` broadcast.
view solve_with(backend& executor, const lu_code& code, const factored& lu, const view& sides,
                const domain& space, bool is_homogeneous);

inline view inverse_with(backend& executor, const lu_code& code, const factored& lu, bool is_homogeneous) {
  return solve_with(executor, code, lu, dense_view(lu.factors, code.type, nullptr), lu.factors,
                    is_homogeneous);
}

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/linalg/factor.ipp")
