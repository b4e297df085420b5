// Evaluating a graph.
#pragma once

#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// Each value in dense storage of its own. A `stand_in` takes the place of every device.
value_list compute(array_ref<const graph_value> values, backend* stand_in = nullptr);

/// Writes one value, or all the results of one kernel. Every tensor is read as it was before.
void compute_into(array_ref<const view* const> targets, array_ref<const graph_value> values,
                  backend* stand_in = nullptr);

/// Whether a gradient that is being taken flows through any of the values.
bool is_being_differentiated(array_ref<const graph_value> values);

/// Throws if so, as a tensor of such a value would drop its gradient.
void refuse_open_variables(const char* operation, array_ref<const graph_value> values);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/graph/compute.ipp")
