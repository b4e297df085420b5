// Lets tracing lanes be used inside loops and around memory, by recording statements between their
// instructions.
#pragma once

#include <string_view>

#include "vkx/core/launch.hpp"

namespace vkx::detail {

class procedure;

/// A name that a statement has to declare. What is computed from it must not outlive a change to it.
value_id record_variable(procedure& target, dtype type);

void record_statement(procedure& target, std::string_view pattern, value_id a = -1, value_id b = -1,
                      value_id c = -1, value_id d = -1);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/codegen/statements.ipp")
