// The product of two values, summed over some of their shared axes. `matmul`, `einsum` and `conv` are all
// this, and so are its own gradients, with the labels in other roles.
#pragma once

#include "vkx/products/code.hpp"
#include "vkx/products/labels.hpp"

namespace vkx::detail {

struct factor_value {
  graph_value value;
  shape labels = {};
  const kernel* widen = nullptr;  ///< Unless it has the type of the terms.
};

/// Each label is in at least two of the three lists, and at most once in each. Its extents agree or are 1.
graph_value contracted(const char* operation, const product_type& type, factor_value a, factor_value b,
                       shape result);

/// The same value, conjugated if it is complex.
factor_value conjugated(const product_type& type, factor_value factor);

/// NumPy's rules for vectors and batches. The labels are ignored.
graph_value matrix_product(const product_type& type, factor_value a, factor_value b);

/// Over one axis of each, which counts from the end. The others broadcast.
graph_value vector_product(const product_type& type, factor_value a, factor_value b, std::int64_t axis);

/// Over the listed axes of each, in pairs.
graph_value tensor_product(const product_type& type, factor_value a, factor_value b, const shape& a_axes,
                           const shape& b_axes);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/products/contraction.ipp")
