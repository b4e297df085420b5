// Turns a tree of nodes into launches.
//
// A node has a `formula`; `space()`, its domain (null for a scalar); and `bind`, which lists its
// arguments in the order in which the formula takes them.
// It `is_differentiated` if a gradient flows through it.
#pragma once

#include <array>

#include "vkx/expr/evaluation.hpp"
#include "vkx/expr/formula.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

/// Where the next argument of each sort goes.
template <purpose Purpose>
struct binder {
  evaluation& context;
  const view** inputs;
  scalar_argument* scalars;
  const void** functions;
};

/// Leaves the reductions among the inputs waiting. The caller settles the evaluation before it reads any.
struct unsettled {};

/// A kernel body with the arguments of the nodes that it was made from.
template <class Body, purpose Purpose>
struct bound_kernel {
  std::array<const view*, Body::uses.inputs> inputs;
  std::array<scalar_argument, Body::uses.scalars> scalars;
  std::array<const void*, Body::uses.functions> functions;

  explicit bound_kernel(evaluation& context, const auto&... nodes)
      : bound_kernel(unsettled{}, context, nodes...) {
    context.settle();
  }

  bound_kernel(unsettled /*tag*/, evaluation& context, const auto&... nodes) {
    binder<Purpose> next{context, inputs.data(), scalars.data(), functions.data()};
    (nodes.bind(next), ...);
  }

  launch over(const domain& space, array_ref<const view* const> outputs) const {
    return {space, code(), outputs, inputs, scalars, functions};
  }

 private:
  template <bare_input Formula>
  static std::true_type copies(store_each<Formula>* /*body*/);
  static std::false_type copies(void* /*body*/);

  static const kernel* code() {
    if constexpr (decltype(copies(static_cast<Body*>(nullptr)))::value) {
      return nullptr;
    } else {
      return &kernel_for<Body, Purpose>;
    }
  }
};

template <purpose Purpose, class... Nodes>
using bound_nodes = bound_kernel<store_each<typename Nodes::formula...>, Purpose>;

/// Evaluates nodes of one domain into new storage, with one kernel.
template <purpose Purpose, class... Nodes>
std::array<view, sizeof...(Nodes)> evaluate_fresh(evaluation& context, const domain& space,
                                                  const Nodes&... nodes) {
  const bound_nodes<Purpose, Nodes...> bound(unsettled{}, context, nodes...);
  std::array results{allocate_view(context.executor, space, dtype_of<typename Nodes::value_type>)...};
  std::array<const view*, sizeof...(Nodes)> outputs;
  for (std::size_t i = 0; i < results.size(); ++i) outputs[i] = &results[i];
  const launch work = bound.over(space, outputs);
  if (!context.settle_with(work)) execute_disjoint(context.executor, work);
  return results;
}

/// A node that only names elements in memory, at the latest once it is bound.
template <class Node>
concept stored_node = bare_input<typename Node::formula>;

/// The node's elements in memory, which may be those of an operand and may repeat.
template <purpose Purpose, class Node>
view stored(evaluation& context, const Node& node) {
  if constexpr (stored_node<Node>) {
    const bound_nodes<Purpose, Node> bound(context, node);
    const view& input = *bound.inputs[0];
    return input.gathers ? evaluate_launch(context.executor, bound.over(input, {}), input.type) : input;
  } else {
    return std::move(evaluate_fresh<Purpose>(context, *node.space(), node)[0]);
  }
}

template <class... Nodes>
constexpr void refuse_if_differentiated() {
  static_assert(
      !(Nodes::is_differentiated || ...),
      "evaluating a value that is being differentiated would drop its gradient: keep it an expression");
}

/// The elements of a node that is not a tensor, in dense storage of their own.
template <purpose Purpose, class Node>
view materialise(evaluation& context, const Node& node) {
  refuse_if_differentiated<Node>();
  return context.claim(stored<Purpose>(context, node));
}

template <class... Nodes>
void assign_nodes(const std::array<const view*, sizeof...(Nodes)>& targets, const Nodes&... nodes) {
  refuse_if_differentiated<Nodes...>();
  check_assignment(targets, std::array{nodes.space()...});
  evaluation context(backend_of(targets[0]->device));
  const bound_nodes<purpose::run, Nodes...> bound(unsettled{}, context, nodes...);
  const launch work = bound.over(*targets[0], targets);
  if (!context.settle_with(work)) execute(context.executor, work);
}

}  // namespace vkx::detail
