// Adds statements and their variables to a procedure.
#pragma once

#include "vkx/codegen/procedure.hpp"
#include "vkx/codegen/statements.hpp"

namespace vkx::detail {

VKX_DEFINITION value_id record_variable(procedure& target, dtype type) {
  return target.add({.what = instruction::form::variable, .type = type, .literal = target.code.size()});
}

VKX_DEFINITION void record_statement(procedure& target, std::string_view pattern, value_id a, value_id b,
                                     value_id c, value_id d) {
  target.statements.push_back({pattern, {a, b, c, d}, static_cast<value_id>(target.code.size())});
}

}  // namespace vkx::detail
