// Makes the node of a sweep.
#pragma once

#include "vkx/chain/sweep.hpp"
#include "vkx/primitives/reduce.hpp"

namespace vkx::detail {

VKX_DEFINITION graph_value constant_value(const gradient_code& code, const domain& space,
                                          const scalar_argument& number) {
  const auto words = static_cast<std::uint32_t>(facts(code.sum->type).bytes / 4);
  const scalar_argument sized{number.words, words, number.identity};
  return elementwise_value(*code.constant, space, {.scalars = {&sized, 1}});
}

VKX_DEFINITION shared_node add_sweep(backward_step& turn, const sweep_code& sweep, const domain& space,
                                     const kernel_arguments& chain, const kernel_arguments& upstream) {
  stack_vector<graph_value, 16> read;
  read.append(chain.inputs.data(), chain.inputs.size());
  for (std::size_t i = 0; i < read.size() && i < 64; ++i) {
    if ((sweep.unread >> i & 1) != 0 && read[i]->gradients != nullptr)
      read[i] = constant_value(*read[i]->gradients, *read[i]);
  }
  shared_node made = elementwise_node(*sweep.code, space, {{read, chain.scalars, chain.functions}, upstream});
  int sent = 0;
  for (std::size_t i = 0; i < read.size(); ++i) {
    if (sweep.inputs[i].gradient == sent)
      turn.send(chain.inputs[i], result_of(made, sent++, space, sweep.inputs[i].gradient_type, nullptr));
  }
  return made;
}

}  // namespace vkx::detail
