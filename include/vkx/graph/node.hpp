// The graph: nodes that each apply a primitive to values. Building one runs nothing, and none ever changes.
#pragma once

#include <atomic>
#include <cstdint>
#include <memory>
#include <optional>
#include <utility>

#include "vkx/graph/primitive.hpp"
#include "vkx/graph/value.hpp"

namespace vkx::detail {

using value_list = small_vector<graph_value>;
using shared_node = std::shared_ptr<const node>;

/// One node's turn in the walk backwards. Its rule builds the gradients of its inputs as further nodes.
struct backward_step {
  const node* source = nullptr;
  graph_value result = {};
  graph_value gradient = {};  ///< In the result's shape, and in the type that the result computes in.
  std::uint64_t first_variable = 0;
  stack_vector<graph_value, 8> sent;  ///< Inputs, each followed by its gradient.

  const graph_value& input(std::size_t i) const;

  bool wants(const graph_value& of) const {
    return of->gradients != nullptr && of->newest_variable >= first_variable;
  }

  /// `part` has any shape that `to` broadcasts to, and is summed down to that of `to`.
  void send(const graph_value& to, graph_value part);
};

using gradient_rule = void (*)(backward_step&);

/// A primitive's members, without its type.
struct primitive_table {
  const char* name;
  node_role role;
  bool (*equals)(const node&, const node&);
  void (*destroy)(const node*);
  void (*run)(const node&, step&) = nullptr;
  std::optional<view> (*apply)(const node&, const view&, const view_arguments&) = nullptr;
};

struct node {
  node(const primitive_table& table, const domain& over, array_ref<const graph_value> operands,
       gradient_rule backward, int outputs);
  node(const node&) = delete;
  node& operator=(const node&) = delete;
  ~node();

  const primitive_table& kind;
  domain space;
  stack_vector<graph_value, 6> inputs;
  gradient_rule rule;  ///< Null if it has no gradient, or if none can be asked for.
  int output_count;
  std::int64_t footprint = 0;  ///< The most elements of any one thing in memory that it is made from.
  std::uint64_t order;         ///< A later node has a higher one, so this sorts any graph.
  /// Whether this is an argument of a `grad` that has not returned yet.
  mutable std::atomic<bool> is_open_variable = false;
};

inline const graph_value& backward_step::input(std::size_t i) const { return source->inputs[i]; }

template <primitive P>
struct node_of : node {
  P own;
};

template <primitive P>
const P& primitive_of(const node& given) {
  return static_cast<const node_of<P>&>(given).own;
}

template <primitive P>
inline constexpr primitive_table table_for = [] {
  primitive_table table{P::name, view_primitive<P> ? node_role::view : node_role::reads_memory,
                        [](const node& a, const node& b) { return primitive_of<P>(a) == primitive_of<P>(b); },
                        [](const node* made) { delete static_cast<const node_of<P>*>(made); }};
  if constexpr (requires { P::role; }) table.role = P::role;
  if constexpr (requires { &P::run; })
    table.run = [](const node& own, step& turn) { primitive_of<P>(own).run(turn); };
  if constexpr (view_primitive<P>) {
    table.apply = [](const node& own, const view& input, const view_arguments& arguments) {
      return primitive_of<P>(own).apply(input, arguments);
    };
  }
  return table;
}();

shared_node adopt(const node* made);

template <primitive P>
shared_node make_node(P own, const domain& space, array_ref<const graph_value> inputs, gradient_rule rule,
                      int outputs = 1) {
  return adopt(new node_of<P>{{table_for<P>, space, inputs, rule, outputs}, std::move(own)});
}

/// One of a node's results. If `gradients` is null, it is a constant.
graph_value result_of(const shared_node& source, int output, const domain& space, dtype type,
                      const gradient_code* gradients);

/// The one result of a node that keeps the element type of its first input.
graph_value result_of(const shared_node& source);

/// Lists the nodes that `roots` depend on, newest first: all, or just those through which a gradient flows.
void list_nodes_below(array_ref<const graph_value> roots, small_vector<const node*>& found,
                      bool only_differentiated = false);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/graph/node.ipp")
