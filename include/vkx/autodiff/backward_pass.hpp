// Walks an expression from its root to its variables: one sweep for each elementwise chain, and between
// chains the rule `pull_back(cut, pass, gradient)` of the node that cuts them.
#pragma once

#include <cstddef>

#include "vkx/autodiff/tape.hpp"
#include "vkx/expr/reduce_node.hpp"

namespace vkx::detail {

/// What a sweep's output is the gradient of.
struct sweep_target {
  const domain* space;
  dtype type;
  const reducer* adder;  ///< Sums over the axes along which the cut was broadcast.
};

/// One kernel stores the gradients that have the chain's shape; each of the others takes a reduction with
/// the same kernel fused in, so that nothing of the chain's size is stored for it.
small_vector<view> run_sweep(backend& executor, launch work, array_ref<const sweep_target> targets);

template <class Node>
void for_each_cut(const Node& node, const auto& visit) {
  if constexpr (chain_node<Node>) {
    node.operands.for_each([&](const auto& operand) { for_each_cut(operand, visit); });
  } else if constexpr (Node::is_differentiated) {
    visit(node);
  }
}

template <class T>
leaf_node<T> leaf_of(view elements) {
  return leaf_node<T>(share(std::move(elements)));
}

/// Gradients have the type that their node computes in: float for the 16-bit floats.
template <class Node>
using gradient_t = compute_t<typename Node::value_type>;

/// The part of a pass that is the same for every function, and so is compiled once for them all.
struct gradient_totals {
  VKX_OUTLINE gradient_totals(backend& executor, std::size_t variables)
      : context(executor), totals(variables) {}
  VKX_OUTLINE ~gradient_totals() = default;

  /// Also serves the forward values, so a reduction that both directions need runs once.
  evaluation context;
  small_vector<shared_view> totals;  ///< Of each variable; null until some gradient reaches it.
};

inline namespace VKX_ISA {

template <class T>
VKX_OUTLINE void add_to_total(gradient_totals& pass, std::size_t variable, const view& gradient) {
  shared_view& total = pass.totals[variable];
  total =
      share(total ? stored<purpose::run>(pass.context, leaf_of<T>(*total) + leaf_of<T>(gradient)) : gradient);
}

}  // namespace VKX_ISA

template <class Owner>
class backward_pass : public gradient_totals {
 public:
  using gradient_totals::gradient_totals;

  /// The elements of a node, in a domain that it broadcasts to.
  template <class Node>
  view spread(const Node& node, const domain& space) {
    if constexpr (stored_node<Node>) {
      return broadcast_view(stored<purpose::run>(context, node), space);
    } else {
      const domain own = node.space() == nullptr ? domain{{}, 1, space.device} : *node.space();
      return broadcast_view(evaluate_fresh<purpose::run>(context, own, node)[0], space);
    }
  }

  /// Sends `upstream`, which broadcasts to the node, back through it.
  template <class Node, class Upstream>
  void send(const Node& node, const Upstream& upstream) {
    if constexpr (requires { pass_on(node, *this, upstream); }) {
      pass_on(node, *this, upstream);
    } else if constexpr (chain_node<Node>) {
      sweep<false>(node, upstream);
    } else if constexpr (Node::is_differentiated) {
      pull_back(node, *this, spread(upstream, *node.space()));
    }
  }

  /// Returns the chain's value if `KeepsValue`.
  template <bool KeepsValue, chain_node Node, class Upstream>
  view sweep(const Node& node, const Upstream& upstream) {
    using body = sweep_body<Node, typename Upstream::formula, KeepsValue>;
    const auto for_each_gatherer = [&](const auto& visit) {
      std::size_t number = 0;
      for_each_cut(node, [&](const auto& cut) {
        if (body::cuts::gatherer[number] == number) visit(cut);
        ++number;
      });
    };
    std::array<sweep_target, body::output_count> targets;
    std::size_t output = 0;
    if constexpr (KeepsValue)
      targets[output++] = {node.space(), dtype_of<typename Node::value_type>, nullptr};
    for_each_gatherer([&]<class Cut>(const Cut& cut) {
      targets[output++] = {cut.space(), dtype_of<gradient_t<Cut>>,
                           &reducer_for<add_op, gradient_t<Cut>, purpose::run>};
    });

    const bound_kernel<body, purpose::run> bound(context, node, upstream);
    small_vector<view> results = run_sweep(context.executor, bound.over(*node.space(), {}), targets);
    output = KeepsValue ? 1 : 0;
    for_each_gatherer([&](const auto& cut) { pull_back(cut, *this, results[output++]); });
    return std::move(results[0]);
  }
};

template <class T, int Index, class Owner, class PassOwner>
void pull_back(const variable_node<T, Index, Owner>& /*variable*/, backward_pass<PassOwner>& pass,
               const view& gradient) {
  static_assert(std::same_as<Owner, PassOwner>,
                "nested gradients are not supported: this one would drop the outer one");
  add_to_total<compute_t<T>>(pass, Index, gradient);
}

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/autodiff/backward_pass.ipp")
