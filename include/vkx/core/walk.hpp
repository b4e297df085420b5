// A launch's index space, reduced to the fewest axes and ordered as its memory is.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <span>
#include <utility>
#include <vector>

#include "vkx/core/view.hpp"

namespace vkx::detail {

struct walk {
  struct operand {
    const view* elements;
    std::int64_t offset;
    shape strides;

    std::int64_t offset_at(const shape& index) const {
      std::int64_t at = offset;
      for (std::size_t axis = 0; axis < index.size(); ++axis) at += index[axis] * strides[axis];
      return at;
    }
  };

  shape extents;  ///< Outermost first, and never empty.
  std::vector<operand> operands;

  int rank() const { return rank_of(extents); }
  std::int64_t size() const {
    std::int64_t product = 1;
    for (const std::int64_t extent : extents) product *= extent;
    return product;
  }

  void swap_axes(int a, int b) {
    std::swap(extents[a], extents[b]);
    for (operand& each : operands) std::swap(each.strides[a], each.strides[b]);
  }

  /// Adds an innermost axis of extent 1.
  void append_unit_axis() {
    extents.push_back(1);
    for (operand& each : operands) each.strides.push_back(1);
  }

  /// Adds an axis of extent 1 just outside the innermost.
  void insert_unit_row_axis() {
    append_unit_axis();
    swap_axes(rank() - 2, rank() - 1);
  }

  /// Keeps the indices [first, first + count) of one axis.
  void narrow(int axis, std::int64_t first, std::int64_t count) {
    extents[axis] = count;
    for (operand& each : operands) each.offset += first * each.strides[axis];
  }
};

/// The axes longer than 1, by falling stride in the first operand that tells them apart.
inline shape axes_in_memory_order(const shape& extents, const std::vector<walk::operand>& operands) {
  const int rank = rank_of(extents);
  const auto lies_outside = [&](std::int64_t a, std::int64_t b) {
    for (const walk::operand& each : operands) {
      const std::int64_t first = std::abs(each.elements->broadcast_stride(static_cast<int>(a), rank));
      const std::int64_t second = std::abs(each.elements->broadcast_stride(static_cast<int>(b), rank));
      if (first != 0 && second != 0 && first != second) return first > second;
    }
    return false;
  };
  shape order;
  for (int axis = 0; axis < rank; ++axis) {
    if (extents[axis] == 1) continue;
    order.push_back(axis);
    for (std::size_t i = order.size() - 1; i > 0 && lies_outside(order[i], order[i - 1]); --i) {
      std::swap(order[i], order[i - 1]);
    }
  }
  return order;
}

/// Lists the outputs, then the inputs, and merges the axes along which all of them step evenly.
VKX_OUTLINE walk plan_walk(const shape& extents, std::span<const view* const> outputs,
                           std::span<const view* const> inputs) {
  walk plan;
  plan.operands.reserve(outputs.size() + inputs.size());
  for (const auto views : {outputs, inputs}) {
    for (const view* elements : views) plan.operands.push_back({elements, elements->offset, {}});
  }
  for (const std::int64_t axis : axes_in_memory_order(extents, plan.operands)) {
    const auto stride = [&](const walk::operand& each) {
      return each.elements->broadcast_stride(static_cast<int>(axis), rank_of(extents));
    };
    const int last = plan.rank() - 1;
    bool merges = last >= 0;
    for (const walk::operand& each : plan.operands) {
      merges = merges && each.strides[last] == stride(each) * extents[axis];
    }
    if (!merges) plan.append_unit_axis();
    plan.extents[plan.rank() - 1] *= extents[axis];
    for (walk::operand& each : plan.operands) each.strides[plan.rank() - 1] = stride(each);
  }
  if (plan.extents.empty()) plan.append_unit_axis();
  return plan;
}

}  // namespace vkx::detail
