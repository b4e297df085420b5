// Sorting along the last axis, and searching what is sorted.
#pragma once

#include <cstdint>

#include "vkx/core/sort_task.hpp"
#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// For one element type, and for values or places.
struct sort_code {
  void (*on_cpu)(const sort_task&, backend& allocator);
  const kernel* keys;
  bool gives_places;
};

/// The first `kept` of each row, as a constant. Only places may be fewer than all.
graph_value sorted_rows(const sort_code& code, const graph_value& input, std::int64_t kept,
                        bool is_descending);

/// For each wanted key, how many of the sorted ones are less, or else no more, as a 32-bit word.
graph_value counts_before(const graph_value& sorted_keys, const graph_value& wanted_keys, bool takes_equal);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/primitives/order.ipp")
