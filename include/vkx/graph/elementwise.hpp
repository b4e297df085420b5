// A chain in the graph: a kernel and its arguments. This is the one primitive that the planner looks into.
#pragma once

#include <initializer_list>
#include <memory>

#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// The lambda of a `map`. Copies of a chain share it, and so are known to be the same.
using shared_function = std::shared_ptr<const void>;

struct kernel_arguments {
  array_ref<const graph_value> inputs = {};
  array_ref<const scalar_argument> scalars = {};
  array_ref<const shared_function> functions = {};
};

struct elementwise {
  static constexpr auto name = "an elementwise op";
  static constexpr auto role = node_role::elementwise;

  const kernel* code;
  small_vector<scalar_argument> scalars = {};
  small_vector<shared_function> functions = {};

  /// Scalars are equal only if they are copies of one, or a new value would change the shader.
  bool operator==(const elementwise& other) const;
};

kernel_arguments arguments_of(const node& source);

/// The kernel takes the arguments of all the parts, in order.
shared_node elementwise_node(const kernel& code, const domain& space,
                             std::initializer_list<kernel_arguments> parts, gradient_rule rule = nullptr);

/// The result of a kernel that has just one.
graph_value elementwise_value(const kernel& code, const domain& space, const kernel_arguments& arguments,
                              gradient_rule rule = nullptr, const gradient_code* gradients = nullptr);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/graph/elementwise.ipp")
