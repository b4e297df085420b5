// One product as a device sees it: two factors in memory, and the launch that finishes each element of the
// result.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <utility>

#include "vkx/core/walk.hpp"
#include "vkx/products/code.hpp"
#include "vkx/products/labels.hpp"

namespace vkx::detail {

inline std::int64_t inner_stride(const walk& along, std::size_t operand) {
  return along.operands[operand].strides[along.rank() - 1];
}

/// Along how many axes, from the inside, an operand steps as along one.
inline int even_axes(const walk& along, std::size_t operand) {
  const shape& strides = along.operands[operand].strides;
  int axis = along.rank() - 1;
  while (axis > 0 && strides[axis - 1] == strides[axis] * along.extents[axis]) --axis;
  return along.rank() - axis;
}

inline bool is_even(const walk& along, std::size_t operand) {
  return even_axes(along, operand) == along.rank();
}

struct factor_view {
  view elements;
  shape labels;
  const kernel* widen;

  std::int64_t stride_of(std::int64_t label) const {
    const int axis = axis_labelled(labels, label);
    return axis < 0 ? 0 : elements.strides[axis];
  }
};

struct product_task {
  const product_code* code;
  std::array<factor_view, 2> factors;
  shape labels;  ///< The result's.

  product_sizes sizes() const {
    return {factors[0].elements.extents, factors[0].labels, factors[1].elements.extents, factors[1].labels,
            labels};
  }

  /// Makes the second factor the one that changes along the rows of `output`. Rows of vectors come from that
  /// one.
  void orient(const view& output) {
    int densest = -1;
    for (int axis = 0; axis < rank_of(labels); ++axis) {
      if (labels[axis] != no_label &&
          (densest < 0 || std::abs(output.strides[axis]) < std::abs(output.strides[densest])))
        densest = axis;
    }
    if (densest >= 0 && !has_label(factors[1].labels, labels[densest])) std::swap(factors[0], factors[1]);
  }

  /// Where each element of the result starts in a factor.
  view corners(std::size_t factor, const domain& result) const {
    shape strides = labels;
    for (std::int64_t& each : strides) each = factors[factor].stride_of(each);
    const view& whole = factors[factor].elements;
    return {result, whole.type, whole.memory, strides, whole.offset};
  }
};

/// The parameters of a launch whose outputs and kernel are those of `finish`, and whose inputs are the
/// factors.
struct product_job {
  product_task task;
  const launch& finish;
  const view* value;  ///< The input of `finish` that stands for the product.

  /// The CPU fallback swaps a launch's views, so they are taken from there.
  static product_task task_of(const launch& work) {
    product_task task = static_cast<const product_job*>(work.parameters)->task;
    for (std::size_t i = 0; i < task.factors.size(); ++i) task.factors[i].elements = *work.inputs[i];
    task.orient(*work.outputs[0]);
    return task;
  }
};

/// The axes of a product by kind, each kind as a walk of its own. All have the same operands, whose offsets
/// are in `batch`.
struct product_walks {
  walk batch;
  walk rows;
  walk columns;
  walk depth;

  /// The first two inputs are the factors' corners.
  VKX_OUTLINE product_walks(const product_task& task, const shape& extents,
                            array_ref<const view* const> outputs, array_ref<const view* const> inputs) {
    const walk all = plan_walk(extents, outputs, inputs);
    const std::size_t left = outputs.size();
    for (walk* each : {&batch, &rows, &columns, &depth}) {
      for (const walk::operand& own : all.operands)
        each->operands.push_back({own.elements, each == &batch ? own.offset : 0, {}});
    }
    for (int axis = 0; axis < all.rank(); ++axis) {
      walk& kind = all.operands[left].strides[axis] == 0       ? columns
                   : all.operands[left + 1].strides[axis] == 0 ? rows
                                                               : batch;
      kind.extents.push_back(all.extents[axis]);
      for (std::size_t i = 0; i < all.operands.size(); ++i)
        kind.operands[i].strides.push_back(all.operands[i].strides[axis]);
    }
    const factor_view& first = task.factors[0];
    for (int axis = 0; axis < rank_of(first.labels); ++axis) {
      if (first.labels[axis] == no_label || has_label(task.labels, first.labels[axis])) continue;
      depth.extents.push_back(first.elements.extents[axis]);
      for (std::size_t i = 0; i < all.operands.size(); ++i)
        depth.operands[i].strides.push_back(
            i == left || i == left + 1 ? task.factors[i - left].stride_of(first.labels[axis]) : 0);
    }
    for (walk* each : {&batch, &rows, &columns, &depth}) simplify(*each);
  }

  /// Where one of the matrices starts in an operand on the host.
  std::byte* corner(std::size_t operand, const shape& matrix) const {
    const walk::operand& own = batch.operands[operand];
    return own.elements->memory->host + own.offset_at(matrix) * own.elements->element_bytes();
  }

  /// Where the first output has long dense rows, the columns' other axes count as batch.
  void keep_columns_dense() {
    const auto outer = static_cast<std::size_t>(columns.rank() - even_axes(columns, 0));
    const auto inner = [&](const shape& all) { return shape(array_ref(all.data(), all.size()).from(outer)); };
    if (outer == 0 || batch.extents.size() + outer > max_rank ||
        checked_size("matmul", inner(columns.extents)) < 256)
      return;
    for (std::size_t axis = 0; axis < outer; ++axis) {
      batch.extents.push_back(columns.extents[axis]);
      for (std::size_t i = 0; i < batch.operands.size(); ++i)
        batch.operands[i].strides.push_back(columns.operands[i].strides[axis]);
    }
    columns.extents = inner(columns.extents);
    for (walk::operand& each : columns.operands) each.strides = inner(each.strides);
  }
};

}  // namespace vkx::detail
