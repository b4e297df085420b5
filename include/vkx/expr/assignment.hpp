// Runs chains, into new storage or into tensors. Chains over tensors alone are one launch, and need no graph.
#pragma once

#include <array>
#include <cstddef>
#include <type_traits>

#include "vkx/expr/chain.hpp"
#include "vkx/graph/compute.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

template <class... Chains>
constexpr void refuse_if_differentiated() {
  static_assert((std::is_void_v<typename Chains::inputs::owner> && ...),
                "evaluating a value that is being differentiated would drop its gradient: keep it an "
                "expression, or use stop_gradient");
}

/// The same where only a lazy value knows.
template <class... Chains>
void refuse_if_differentiated(const char* operation, const Chains&... sources) {
  refuse_if_differentiated<Chains...>();
  if constexpr ((Chains::inputs::moves || ...))
    (refuse_open_variables(operation, sources.arguments.inputs), ...);
}

template <class Formula, class Inputs>
decltype(auto) readable(const chain<Formula, Inputs>& source) {
  refuse_if_differentiated<chain<Formula, Inputs>>();
  if constexpr (Inputs::moves) {
    return stopped(source);
  } else {
    return source;
  }
}

template <class... Chains>
using body_of = store_each<typename Chains::formula...>;

/// Whether it is one input, whose bits are only copied.
template <class... Chains>
concept mere_copy = sizeof...(Chains) == 1 && (bare_chain<Chains> && ...);

template <class... Chains>
concept needs_no_graph = ((Chains::inputs::from == origin::tensor) && ...);

template <class... Chains>
bool are_in_memory(const Chains&... sources) {
  bool all = true;
  for (const array_ref<const graph_value>& inputs :
       {array_ref<const graph_value>(sources.arguments.inputs)...}) {
    for (const graph_value& input : inputs) all = all && !input->source;
  }
  return all;
}

/// The launch of chains whose inputs are in memory.
template <class... Chains>
class direct_launch {
 public:
  explicit direct_launch(const Chains&... sources) {
    slots next;
    (add(next, sources.arguments), ...);
  }

  launch into(array_ref<const view* const> outputs) const {
    return {*outputs[0], code(), outputs, inputs_, scalars_, functions_};
  }

 private:
  using body = body_of<Chains...>;

  static const kernel* code() {
    if constexpr (mere_copy<Chains...>) {
      return nullptr;
    } else {
#ifdef VKX_NO_VULKAN
      return &cpu_kernel_for<body>;
#else
      return &kernel_for<body>;
#endif
    }
  }

  void add(slots& next, const auto& part) {
    for (const graph_value& input : part.inputs) inputs_[next.inputs++] = input.get();
    for (const scalar_argument& scalar : part.scalars) scalars_[next.scalars++] = scalar;
    for (const shared_function& function : part.functions) functions_[next.functions++] = function.get();
  }

  std::array<const view*, body::uses.inputs> inputs_;
  std::array<scalar_argument, body::uses.scalars> scalars_;
  std::array<const void*, body::uses.functions> functions_;
};

/// The values of chains that one kernel computes over `space`.
template <class... Chains>
value_list forget_together(const domain& space, const Chains&... sources) {
  if constexpr (mere_copy<Chains...>) {
    return {forget(sources)...};
  } else {
    const shared_node made = elementwise_node(kernel_for<body_of<Chains...>>, space, {sources.arguments...});
    int output = 0;
    return {result_of(made, output++, space, dtype_of<typename Chains::value_type>, nullptr)...};
  }
}

template <std::size_t Count>
std::array<graph_value, Count> first_of(value_list values) {
  std::array<graph_value, Count> first;
  for (std::size_t i = 0; i < Count; ++i) first[i].swap(values[i]);
  return first;
}

/// Chains of one domain, each in new dense storage.
template <class... Chains>
std::array<graph_value, sizeof...(Chains)> evaluate(const domain& space, const Chains&... sources) {
  refuse_if_differentiated("eval", sources...);
  if constexpr (!needs_no_graph<Chains...>) {
    if (!are_in_memory(sources...))
      return first_of<sizeof...(Chains)>(compute(forget_together(space, sources...)));
  }
  backend& executor = backend_of(space.device);
  std::array results{share(allocate_view(executor, space, dtype_of<typename Chains::value_type>))...};
  std::array<const view*, sizeof...(Chains)> outputs;
  for (std::size_t i = 0; i < outputs.size(); ++i) outputs[i] = results[i].get();
  execute_disjoint(executor, direct_launch(sources...).into(outputs));
  return results;
}

template <class... Chains>
void assign_chains(const std::array<const view*, sizeof...(Chains)>& targets, const Chains&... sources) {
  refuse_if_differentiated("assign", sources...);
  const std::array spaces{sources.arguments.space.get()...};
  if constexpr (!needs_no_graph<Chains...>) {
    if (!are_in_memory(sources...)) {
      check_assignment(targets, spaces);
      return compute_into(targets, forget_together(*targets[0], sources...));
    }
  }
  execute_assignment(direct_launch(sources...).into(targets), spaces);
}

}  // namespace vkx::detail
