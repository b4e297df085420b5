// The first half of planning: the nodes that an evaluation needs, in order and numbered, with equal ones
// merged.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>

#include "vkx/graph/node.hpp"

namespace vkx::detail::planning {

inline constexpr int none = -1;

VKX_OUTLINE bool same_elements(const view& a, const view& b) {
  return &a == &b ||
         (a.memory == b.memory && a.offset == b.offset && a.type == b.type && a.extents == b.extents &&
          a.strides == b.strides && a.device == b.device && a.gathers == b.gathers);
}

class merged_graph {
 public:
  /// A node, or else a tensor. A slot is the number of one of its results.
  struct vertex {
    const node* source;
    const graph_value* tensor;
    int first_input;  ///< In `edges`.
    int first_slot;
    int same_hash;  ///< An earlier vertex.
    int depth = 0;  ///< The longest series of kernels between memory and it, its own included.

    int slot_count() const { return source != nullptr ? source->output_count : 1; }
  };

  stack_vector<vertex, 32> vertices;  ///< Each comes after its inputs.
  stack_vector<int, 32> edges;        ///< Slots.
  stack_vector<int, 32> owners;       ///< The vertex of each slot.
  stack_vector<int, 8> roots;         ///< Slots.

  explicit merged_graph(array_ref<const graph_value> wanted) {
    list_nodes_below(wanted, nodes_);
    std::size_t edge_count = wanted.size();
    for (const node* each : nodes_) edge_count += each->inputs.size();
    buckets_.resize(std::bit_ceil(2 * edge_count), none);
    first_slots_.resize(nodes_.size());
    for (std::size_t i = nodes_.size(); i-- > 0;) first_slots_[i] = add_node(*nodes_[i]);
    for (const graph_value& each : wanted) roots.push_back(slot_of(each));
  }

  array_ref<const int> inputs_of(const vertex& user) const {
    return {edges.data() + user.first_input, user.source->inputs.size()};
  }

 private:
  int slot_of(const graph_value& given) {
    if (!given->source) {
      const auto hash =
          reinterpret_cast<std::uintptr_t>(given->memory.get()) + static_cast<std::uint64_t>(given->offset);
      return add({nullptr, &given, 0, 0, none}, hash);
    }
    const auto is_newer = [](const node* listed, std::uint64_t order) { return listed->order > order; };
    return first_slots_[std::lower_bound(nodes_.begin(), nodes_.end(), given->source->order, is_newer) -
                        nodes_.begin()] +
           given->output;
  }

  int add_node(const node& added) {
    vertex own{&added, nullptr, static_cast<int>(edges.size()), 0, none};
    auto hash = static_cast<std::uint64_t>(reinterpret_cast<std::uintptr_t>(&added.kind));
    for (const graph_value& input : added.inputs) {
      const int slot = edges.push_back(slot_of(input));
      hash = hash * 31 + static_cast<std::uint64_t>(slot);
      own.depth = std::max(own.depth, vertices[owners[slot]].depth);
    }
    if (added.kind.role == node_role::elementwise) ++own.depth;
    if (added.kind.run != nullptr || added.footprint == 0) own.depth = 0;
    return add(own, hash);
  }

  bool is_same(const vertex& a, const vertex& b) const {
    if (a.source == nullptr || b.source == nullptr)
      return a.source == b.source && same_elements(**a.tensor, **b.tensor);
    const node& first = *a.source;
    const node& second = *b.source;
    return &first.kind == &second.kind && first.inputs.size() == second.inputs.size() &&
           std::equal(inputs_of(a).begin(), inputs_of(a).end(), inputs_of(b).begin()) &&
           first.space.extents == second.space.extents && first.space.device == second.space.device &&
           first.kind.equals(first, second);
  }

  /// Returns the first slot of an equal vertex, or of the new one.
  VKX_OUTLINE int add(vertex added, std::uint64_t hash) {
    // Any number of nodes may differ only in their parameters. To miss a merge costs less than to search them
    // all.
    constexpr int longest_search = 16;
    int& newest = buckets_[(hash * 0x9e3779b97f4a7c15 >> 32) & (buckets_.size() - 1)];
    int other = newest;
    for (int searched = 0; other != none && searched < longest_search; ++searched) {
      if (is_same(vertices[other], added)) return vertices[other].first_slot;
      other = vertices[other].same_hash;
    }
    added.first_slot = static_cast<int>(owners.size());
    added.same_hash = std::exchange(newest, static_cast<int>(vertices.size()));
    owners.resize(owners.size() + static_cast<std::size_t>(added.slot_count()), newest);
    return vertices.push_back(added).first_slot;
  }

  stack_vector<const node*, 32> nodes_;  // newest first
  stack_vector<int, 32> first_slots_;    // of each of those
  stack_vector<int, 64> buckets_;
};

}  // namespace vkx::detail::planning
