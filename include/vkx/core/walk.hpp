// A launch's index space, reduced to the fewest axes and ordered as its memory is.
#pragma once

#include <cstdint>
#include <cstdlib>
#include <utility>

#include "vkx/core/view.hpp"

namespace vkx::detail {

struct walk {
  struct operand {
    const view* elements;
    std::int64_t offset;
    shape strides;
    std::size_t first_gather = 0;  ///< The operand that has the indices of its first gather.

    std::int64_t offset_at(const shape& index) const {
      std::int64_t at = offset;
      for (std::size_t axis = 0; axis < index.size(); ++axis) at += index[axis] * strides[axis];
      return at;
    }
  };

  shape extents;                   ///< Outermost first, and never empty.
  small_vector<operand> operands;  ///< The outputs, the inputs, and the indices of the inputs' gathers.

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
inline shape axes_in_memory_order(const walk& plan) {
  const auto lies_outside = [&](std::int64_t a, std::int64_t b) {
    for (const walk::operand& each : plan.operands) {
      const std::int64_t first = std::abs(each.strides[a]);
      const std::int64_t second = std::abs(each.strides[b]);
      if (first != 0 && second != 0 && first != second) return first > second;
    }
    return false;
  };
  shape order;
  for (int axis = 0; axis < plan.rank(); ++axis) {
    if (plan.extents[axis] == 1) continue;
    order.push_back(axis);
    for (std::size_t i = order.size() - 1; i > 0 && lies_outside(order[i], order[i - 1]); --i) {
      std::swap(order[i], order[i - 1]);
    }
  }
  return order;
}

/// Puts the axes in memory order, and merges those along which all the operands step evenly.
VKX_OUTLINE void simplify(walk& plan) {
  shape extents;
  shape innermost;  // of the old axes in each new one
  for (const std::int64_t axis : axes_in_memory_order(plan)) {
    bool merges = !extents.empty();
    for (const walk::operand& each : plan.operands) {
      merges =
          merges && each.strides[innermost[extents.size() - 1]] == each.strides[axis] * plan.extents[axis];
    }
    if (!merges) {
      extents.push_back(1);
      innermost.push_back(0);
    }
    extents[extents.size() - 1] *= plan.extents[axis];
    innermost[extents.size() - 1] = axis;
  }
  plan.extents = extents;
  for (walk::operand& each : plan.operands) {
    shape strides = innermost;
    for (std::int64_t& stride : strides) stride = each.strides[stride];
    each.strides = strides;
  }
  if (extents.empty()) plan.append_unit_axis();
}

VKX_OUTLINE walk plan_walk(const shape& extents, array_ref<const view* const> outputs,
                           array_ref<const view* const> inputs) {
  walk plan{extents, {}};
  plan.operands.reserve(outputs.size() + inputs.size());
  const auto add = [&](const view& elements) {
    plan.operands.push_back({&elements, elements.offset, extents});
    for (int axis = 0; axis < plan.rank(); ++axis)
      plan.operands.back().strides[axis] = elements.broadcast_stride(axis, plan.rank());
  };
  for (const auto& views : {outputs, inputs}) {
    for (const view* elements : views) add(*elements);
  }
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    plan.operands[outputs.size() + i].first_gather = plan.operands.size();
    for (const gather_term& each : gathers_of(*inputs[i])) add(each.indices);
  }
  simplify(plan);
  return plan;
}

/// The outer axis along which some operand is denser than along the last one, or -1.
inline int transposed_axis(const walk& plan) {
  const int last = plan.rank() - 1;
  for (const walk::operand& each : plan.operands) {
    for (int axis = 0; axis < last; ++axis) {
      const std::int64_t stride = std::abs(each.strides[axis]);
      if (stride != 0 && stride * 8 < std::abs(each.strides[last]) && plan.extents[axis] >= 4) return axis;
    }
  }
  return -1;
}

}  // namespace vkx::detail
