// Reads the index tensors that a user gives.
#pragma once

#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

// The places that a user gives, as they are, for values of the shape `values`.
coordinates checked_coo(const view& indices, const shape& values, const shape& extents);
coordinates checked_csr(const view& row_offsets, const view& columns, const shape& values,
                        const shape& extents);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/sparse/given_indices.ipp")
