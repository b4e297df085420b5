// A program with statements, and its GLSL. Each value is defined just before the statement that first needs
// it, or before a block that uses it but did not compute it.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "vkx/codegen/glsl_function.hpp"

namespace vkx::detail {

/// GLSL in which `$a` to `$d` stand for values, and `$type` for the first one's type. One that ends in `{`
/// opens a block, and one that starts with `}` closes it.
struct statement {
  std::string_view pattern;
  std::array<value_id, 4> values;
  value_id position;  ///< How many instructions came before it.
};

class procedure : public program {
 public:
  using program::program;

  small_vector<statement> statements;
};

namespace glsl_text {

class procedure_printer : function_printer {
 public:
  explicit procedure_printer(const procedure& source)
      : function_printer(source, {}, {}, 0), source_(source) {}

  VKX_COLD std::string print() {
    for (const statement& each : source_.statements) {
      if (opens(each)) define_what_enters(each);
      if (closes(each)) close_block();
      const auto [a, b, c, d] = each.values;
      line(fill(each.pattern, {{"a", name(a)},
                               {"b", name(b)},
                               {"c", name(c)},
                               {"d", name(d)},
                               {"type", a < 0 ? "" : type_name(source_[a].type)}}));
      if (opens(each)) open_block();
    }
    return body();
  }

 private:
  static bool opens(const statement& each) { return each.pattern.ends_with('{'); }
  static bool closes(const statement& each) { return each.pattern[0] == '}'; }

  VKX_COLD void define_what_enters(const statement& opening) {
    const auto define_if_earlier = [&](const auto& values) {
      for (const value_id id : values) {
        if (id < opening.position) name(id);
      }
    };
    const statement* inner = &opening;
    for (int depth = 1; depth > 0;) {
      ++inner;
      depth += (opens(*inner) ? 1 : 0) - (closes(*inner) ? 1 : 0);
      define_if_earlier(inner->values);
    }
    for (value_id id = opening.position; id < inner->position; ++id) define_if_earlier(source_[id].operands);
  }

  const procedure& source_;
};

}  // namespace glsl_text
}  // namespace vkx::detail
