// Makes and compares elementwise nodes.
#pragma once

#include <utility>

#include "vkx/graph/elementwise.hpp"

namespace vkx::detail {

VKX_DEFINITION bool elementwise::operator==(const elementwise& other) const {
  bool is_same = code == other.code;
  for (std::size_t i = 0; is_same && i < scalars.size(); ++i) is_same = scalars[i] == other.scalars[i];
  for (std::size_t i = 0; is_same && i < functions.size(); ++i) is_same = functions[i] == other.functions[i];
  return is_same;
}

VKX_DEFINITION kernel_arguments arguments_of(const node& source) {
  const auto& own = primitive_of<elementwise>(source);
  return {source.inputs, own.scalars, own.functions};
}

VKX_DEFINITION shared_node elementwise_node(const kernel& code, const domain& space,
                                            std::initializer_list<kernel_arguments> parts,
                                            gradient_rule rule) {
  elementwise own{&code};
  stack_vector<graph_value, 16> inputs;
  for (const kernel_arguments& part : parts) {
    inputs.append(part.inputs.data(), part.inputs.size());
    own.scalars.append(part.scalars.data(), part.scalars.size());
    own.functions.append(part.functions.data(), part.functions.size());
  }
  return make_node(std::move(own), space, inputs, rule, static_cast<int>(code.output_types.size()));
}

VKX_DEFINITION graph_value elementwise_value(const kernel& code, const domain& space,
                                             const kernel_arguments& arguments, gradient_rule rule,
                                             const gradient_code* gradients) {
  return result_of(elementwise_node(code, space, {arguments}, rule), 0, space, code.output_types[0],
                   gradients);
}

}  // namespace vkx::detail
