// Says what evaluating a graph would run.
#pragma once

#include <string>

#include "vkx/graph/value.hpp"

namespace vkx::detail {

std::string explain_values(array_ref<const graph_value> roots);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/graph/explain.ipp")
