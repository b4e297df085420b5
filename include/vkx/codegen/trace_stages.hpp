// Traces the stages of a fused kernel into one program, in which they pass their values on in registers.
#pragma once

#include <utility>

#include "vkx/codegen/program.hpp"
#include "vkx/core/fusion.hpp"

namespace vkx::detail {

inline void trace_stages(program& target, const trace_arguments& arguments) {
  const fusion& fused = *arguments.stages;
  target.passed_on.resize(fused.element_bytes.size());
  small_vector<int> operands;
  for (const fusion::stage& each : fused.stages) {
    operands.clear();
    for (const int place : fused.inputs_of(each))
      operands.push_back(fused.is_input(place) ? arguments.input_operands.begin()[place - fused.output_count]
                                               : ~place);
    each.code->trace(target,
                     {operands, arguments.scalar_words.from(static_cast<std::size_t>(each.first_scalar)),
                      arguments.functions + each.first_function});
    auto* words = target.outputs.begin();
    for (const int place : fused.outputs_of(each)) target.passed_on[place] = std::move(*words++);
    target.outputs.clear();
  }
  target.outputs.append(target.passed_on.data(), static_cast<std::size_t>(fused.output_count));
}

}  // namespace vkx::detail
