// Running sums or products along an axis.
#pragma once

#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// For one op and one element type.
struct scan_code {
  const reducer* fold;
  const kernel* combine;
  void (*scan_rows)(const view& input, const view& output, const reducer& fold, bool may_stream);
};

graph_value scanned(const scan_code& code, const graph_value& input, int axis, gradient_rule rule);

int scanned_axis(const node& source);

void cumulative_sum_gradient(backward_step& turn);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/scan.ipp")
