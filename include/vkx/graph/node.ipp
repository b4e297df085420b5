// Makes, lists and destroys nodes.
#pragma once

#include <algorithm>
#include <atomic>
#include <utility>

#include "vkx/graph/newest_first.hpp"
#include "vkx/graph/node.hpp"

namespace vkx::detail {

inline std::atomic<std::uint64_t> nodes_made = 0;

/// Set while this thread destroys a node. The nodes that die with it leave their inputs there.
inline thread_local value_list* orphans = nullptr;

inline std::int64_t distinct_elements(const view& elements) {
  std::int64_t count = 1;
  for (int axis = 0; axis < rank_of(elements.extents); ++axis)
    count *= elements.strides[axis] != 0 || elements.gathers ? elements.extents[axis] : 1;
  return count;
}

VKX_DEFINITION void backward_step::send(const graph_value& to, graph_value part) {
  if (!wants(to)) return;
  sent.push_back(to);
  sent.push_back(std::move(part));
}

VKX_DEFINITION node::node(const primitive_table& table, const domain& over,
                          array_ref<const graph_value> operands, gradient_rule backward, int outputs)
    : kind(table),
      space(over),

      rule(backward),
      output_count(outputs),
      order(++nodes_made) {
  inputs.append(operands.data(), operands.size());
  for (const graph_value& input : operands)
    footprint = std::max(footprint, input->source ? input->source->footprint : distinct_elements(*input));
  footprint = kind.run != nullptr ? space.size : std::min(footprint, space.size);
}

VKX_DEFINITION node::~node() {
  if (orphans != nullptr) {
    while (!inputs.empty()) orphans->push_back(inputs.pop_back());
    return;
  }
  orphans = &inputs;
  while (!inputs.empty()) inputs.pop_back();
  orphans = nullptr;
}

VKX_DEFINITION shared_node adopt(const node* made) { return {made, made->kind.destroy}; }

VKX_DEFINITION graph_value result_of(const shared_node& source, int output, const domain& space, dtype type,
                                     const gradient_code* gradients) {
  std::uint64_t newest = source->is_open_variable ? source->order : 0;
  for (const graph_value& input : source->inputs) newest = std::max(newest, input->newest_variable);
  if (gradients == nullptr) newest = 0;
  return graph_value({{space, type, nullptr, {}}, source, output, newest > 0 ? gradients : nullptr, newest});
}

VKX_DEFINITION graph_value result_of(const shared_node& source) {
  const gradient_code* gradients = nullptr;
  for (const graph_value& input : source->inputs)
    gradients = gradients != nullptr ? gradients : input->gradients;
  return result_of(source, 0, source->space, source->inputs[0]->type, gradients);
}

VKX_DEFINITION void list_nodes_below(array_ref<const graph_value> roots, small_vector<const node*>& found,
                                     bool only_differentiated) {
  newest_first<node> queue;
  const auto reach = [&](array_ref<const graph_value> values) {
    for (const graph_value& each : values) {
      if (each->source && (each->gradients != nullptr || !only_differentiated))
        queue.push({each->source.get(), 0});
    }
  };
  for (reach(roots); queue.next() != nullptr;) {
    const node* const next = queue.pop().source;
    if (found.empty() || found.back() != next) reach(found.push_back(next)->inputs);
  }
}

}  // namespace vkx::detail
