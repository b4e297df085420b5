// The one primitive of all the factorisations: a function from batches of matrices to further ones.
#pragma once

#include <initializer_list>

#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// Gets the inputs and then the results, all [count, rows, columns]. The first result has elements.
using matrix_method = void (*)(backend& executor, array_ref<const graph_value> operands);

struct matrix_result {
  std::int64_t rows;
  std::int64_t columns;
  dtype type;

  bool operator==(const matrix_result&) const = default;
};

/// The results are constants.
value_list of_matrices(matrix_method method, array_ref<const graph_value> inputs,
                       std::initializer_list<matrix_result> results);

/// The operand's batch axes, broadcast to `batch`, as one.
graph_value as_one_batch(const graph_value& matrices, const shape& batch);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/factorisations/primitive.ipp")
