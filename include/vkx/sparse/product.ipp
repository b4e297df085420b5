// Runs a sparse product level by level, and differentiates it.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <utility>

#include "vkx/runtime/execute.hpp"
#include "vkx/sparse/product.hpp"
#include "vkx/sparse/segment_sums.hpp"
#include "vkx/sparse/segments.hpp"
#include "vkx/sparse/sort_places.hpp"

namespace vkx::detail {

/// Its inputs are the values, and a dense matrix or vector.
struct sparse_by_matrix {
  static constexpr auto name = segment_sums::name;

  sparse_product_type type;
  shared_pattern where;

  bool operator==(const sparse_by_matrix&) const = default;

  graph_value of(const graph_value& values, const graph_value& dense) const {
    shape extents = dense->extents;
    extents[0] = where->places.extents[0];
    const domain space = checked_domain(name, extents, dense->device);
    const bool moves = type.dense.gradients != nullptr;
    return result_of(make_node(*this, space, std::array{values, dense}, moves ? rule : nullptr), 0, space,
                     dense->type, type.dense.gradients);
  }

  void run(step& turn) const {
    backend& executor = turn.executor;
    if (turn.space.size == 0 || where->places.count == 0)
      return fill_with_zeros(
          executor, turn.results.push_back(allocate_view(executor, turn.space, type.dense.code->type)));
    const view values = turn.dense_input(0);
    view rows = turn.dense_input(1);
    const sequel* const next = turn.claim_sequel(rows.type);
    const view* const destination =
        next != nullptr ? next->destination(std::array<const view*, 2>{&values, &rows}) : nullptr;
    const small_vector<segment_level>& levels = where->segments().levels;
    for (const segment_level& level : levels) {
      const shape extents{level.count, turn.space.size / turn.space.extents[0]};
      const view sums = destination != nullptr && &level == &levels.back()
                            ? *reshape_view(*destination, extents)
                            : allocate_view(executor, checked_domain(name, extents, rows.device), rows.type);
      const std::array<const view*, 3> inputs{&level.table, &rows, &values};
      execute_disjoint(executor, {.space = sums,
                                  .outputs = std::array{&sums},
                                  .inputs = array_ref(inputs).first(&level == levels.begin() ? 3 : 2),
                                  .method = &segment_sums::method,
                                  .parameters = &type});
      rows = sums;
    }
    const view& result = turn.results.push_back(*reshape_view(rows, turn.space.extents));
    if (next != nullptr && destination == nullptr) next->run_on(executor, result);
  }

 private:
  /// A value's gradient is its row of the result's gradient times its column's row of the dense matrix.
  static void rule(backward_step& turn) {
    const auto& [type, where] = primitive_of<sparse_by_matrix>(*turn.source);
    const auto conjugate = [&, &own = type.dense](const graph_value& x) {
      return conjugated(own, {x}).value;
    };
    const auto picked = [](const graph_value& x, const graph_value& indices) {
      return gathered(x, {&indices, 1}, 0, gather_gradient);
    };
    if (where->places.count == 0) return;
    if (turn.wants(turn.input(0))) {
      const auto rows_at = [&, &indices = where->indices()](const graph_value& matrix,
                                                            const slice_item& axis) {
        return factor_value{picked(matrix, strided(indices, slice_map(indices->extents, {&axis, 1}))),
                            counted_labels(0, rank_of(matrix->extents))};
      };
      turn.send(turn.input(0), contracted(name, type.dense, rows_at(turn.gradient, 0),
                                          rows_at(conjugate(turn.input(1)), 1), {0}));
    }
    if (!turn.wants(turn.input(1))) return;
    const auto& [turned, entries] = where->transposed();
    turn.send(turn.input(1),
              sparse_by_matrix{type, turned}.of(picked(conjugate(turn.input(0)), entries), turn.gradient));
  }
};

VKX_DEFINITION int checked_sparse_product(const shape& extents, const shape& dense, int sparse_axis) {
  require_matrix("matmul", extents);
  const int axis = rank_of(dense) - (sparse_axis == 1 && dense.size() > 1 ? 2 : 1);
  if (axis < 0 || dense[axis] != extents[sparse_axis])
    fail<shape_error>("matmul", "shapes ", sparse_axis == 1 ? extents : dense, " and ",
                      sparse_axis == 1 ? dense : extents, " do not fit");
  return axis;
}

VKX_DEFINITION graph_value sparse_product(const sparse_product_type& type, const shared_pattern& where,
                                          const graph_value& values, const graph_value& dense, int axis) {
  require_same_device("matmul", values->device, dense->device);
  shape order = counted_labels(0, rank_of(dense->extents));
  std::swap(order[0], order[axis]);
  const auto exchanged = [&](const graph_value& x) {
    return axis == 0 ? x : strided(x, permute_map(x->extents, order));
  };
  if (dense->extents.size() <= 2)
    return exchanged(sparse_by_matrix{type, where}.of(values, exchanged(dense)));
  const graph_value turned = exchanged(dense);
  shape extents = turned->extents;
  extents[0] = 1;
  const graph_value matrix = reshaped(turned, {turned->extents[0], checked_size("matmul", extents)});
  extents[0] = where->places.extents[0];
  return exchanged(reshaped(sparse_by_matrix{type, where}.of(values, matrix), extents));
}

VKX_DEFINITION transposition flattened_for_sum(const shared_pattern& where, int axis) {
  const coordinates& places = where->places;
  if (places.rank() == 2) return axis == 1 ? transposition{where, {}} : where->transposed();
  shape kept = places.extents;
  kept[axis] = 1;
  // All in one column, so its places repeat, which a product does not mind.
  coordinates flat{{checked_size("sum", kept), 1}, places.count};
  const shape strides = row_major_strides(kept);
  for (std::int64_t entry = 0; entry < places.count; ++entry) {
    flat.at(0, entry) = flat.at(1, entry) = 0;
    for (int own = 0; own < places.rank(); ++own)
      flat.at(0, entry) += own == axis ? 0 : places.at(own, entry) * strides[own];
  }
  const graph_value entries = uploaded_entries(sort_places(flat), where->home);
  return {std::make_shared<const pattern>(std::move(flat), where->home), entries};
}

}  // namespace vkx::detail
