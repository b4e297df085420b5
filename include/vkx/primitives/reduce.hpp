// Folds a value along some axes with one op. The kernel that computes the value is fused in.
#pragma once

#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// What the gradients of one type are added up with. A value that is being differentiated points at these, so
/// that the rules of views and sums need no templates.
struct gradient_code {
  const kernel* add;
  const kernel* constant;  ///< Gives its one scalar.
  const reducer* sum;
};

struct reduce {
  static constexpr auto name = "a reduction";
  static constexpr auto role = node_role::reduction;

  const reducer* fold;
  /// Optional: a kernel that computes the input, and its loop with the fold in registers.
  const kernel* operand = nullptr;
  const kernel* partial_fold = nullptr;

  bool operator==(const reduce&) const = default;

  void run(step& turn) const;
};

/// Makes a launch fold the axes along which its one output broadcasts.
void set_fold(launch& work, const reducer& fold);

/// `kept` has the input's extents, but 1 on each folded axis.
graph_value reduced(const reduce& how, const graph_value& input, const shape& kept, gradient_rule rule);

void sum_gradient(backward_step& turn);

/// Sums over the axes along which a value of shape `extents` would be broadcast to `input`.
graph_value summed_to(const graph_value& input, const shape& extents, const gradient_code& code);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/reduce.ipp")
