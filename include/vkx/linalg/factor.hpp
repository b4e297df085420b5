// The primitives of linear algebra: an LU factorisation, its pivots' product alone, and a solve. Their
// results are constants.
#pragma once

#include "vkx/linalg/factored.hpp"
#include "vkx/linalg/tasks.hpp"

namespace vkx::detail {

factored factor(const graph_value& matrices, const lu_code& code, bool needs_factors);

/// Null `sides` stand for the identity. Their batch axes and those of `lu` broadcast to `extents`.
graph_value solve_with(const factored& lu, const lu_code& code, const graph_value& sides,
                       const shape& extents, bool is_homogeneous = false);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/linalg/factor.ipp")
