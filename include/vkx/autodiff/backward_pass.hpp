// The walk backwards, from graph to graph. It visits each node once, after all its users: it adds up the
// gradients that they sent, and the node's rule sends them on. Nothing runs, and the results are nodes too.
#pragma once

#include "vkx/graph/node.hpp"

namespace vkx::detail {

class backward_pass {
 public:
  backward_pass() = default;
  backward_pass(const backward_pass&) = delete;
  backward_pass& operator=(const backward_pass&) = delete;
  ~backward_pass();

  /// The same elements as a new node, so that only what is made from the result counts as depending on it.
  graph_value add_variable(const graph_value& of, const gradient_code& code);

  /// From here on the variables are ordinary values again. The first gradients are sent to the step returned.
  backward_step& close();

  /// The gradient of each variable, in the type that it computes in.
  value_list gradients();

 private:
  stack_vector<graph_value, 8> variables_;
  backward_step turn_;
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/autodiff/backward_pass.ipp")
