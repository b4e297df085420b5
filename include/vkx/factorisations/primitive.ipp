// Allocates a factorisation's results, and runs its method.
#pragma once

#include <algorithm>

#include "vkx/factorisations/primitive.hpp"
#include "vkx/linalg/factored.hpp"
#include "vkx/primitives/alias.hpp"
#include "vkx/primitives/reshape.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

struct factorisation {
  static constexpr auto name = "factorisation";

  matrix_method method;
  small_vector<matrix_result> results;

  bool operator==(const factorisation& other) const {
    return method == other.method &&
           std::equal(results.begin(), results.end(), other.results.begin(), other.results.end());
  }

  static domain space_for(const domain& batch, const matrix_result& result) {
    return checked_domain(name, {batch.extents[0], result.rows, result.columns}, batch.device);
  }

  void run(step& turn) const {
    value_list operands;
    small_vector<const view*> read;
    for (std::size_t i = 0; i < turn.operands.size(); ++i)
      read.push_back(operands.push_back(share(turn.input(i))).get());
    const auto compute = [&] {
      for (std::size_t i = turn.results.size(); i < results.size(); ++i)
        turn.results.push_back(
            allocate_view(turn.executor, space_for(turn.space, results[i]), results[i].type));
      for (const view& each : turn.results) operands.push_back(share(each));
      if (turn.space.size > 0) method(turn.executor, operands);
    };
    if (results.size() > 1) return compute();
    turn.give(results[0].type, read, [&](const view& /*result*/) { compute(); });
  }
};

VKX_DEFINITION value_list of_matrices(matrix_method method, array_ref<const graph_value> inputs,
                                      std::initializer_list<matrix_result> results) {
  factorisation own{method, {}};
  own.results.append(results.begin(), results.size());
  const shared_node made = make_node(own, factorisation::space_for(*inputs[0], own.results[0]), inputs,
                                     nullptr, static_cast<int>(results.size()));
  value_list values;
  for (const matrix_result& each : results)
    values.push_back(result_of(made, static_cast<int>(values.size()),
                               factorisation::space_for(*inputs[0], each), each.type, nullptr));
  return values;
}

VKX_DEFINITION graph_value as_one_batch(const graph_value& matrices, const shape& batch) {
  const std::int64_t rows = matrices->extents[matrices->extents.size() - 2];
  const std::int64_t columns = matrices->extents[matrices->extents.size() - 1];
  return reshaped(
      broadcast(matrices, checked_domain("linalg", followed_by(batch, {rows, columns}), matrices->device)),
      {checked_size("linalg", batch), rows, columns});
}

}  // namespace vkx::detail
