// Prints a program as one GLSL function over the raw words of its elements.
#pragma once

#include <array>
#include <bit>
#include <charconv>
#include <cinttypes>
#include <cmath>
#include <concepts>
#include <cstdio>
#include <string>
#include <string_view>

#include "vkx/codegen/program.hpp"
#include "vkx/codegen/shader_plan.hpp"

namespace vkx::detail::glsl_text {

struct hole {
  const char* name;
  text filling;
};

/// `pattern` with each `$name` or `${name}` replaced by that hole's filling.
VKX_COLD std::string fill(std::string_view pattern, std::initializer_list<hole> holes) {
  std::string filled;
  for (std::size_t i = 0; i < pattern.size();) {
    if (pattern[i] != '$') {
      filled += pattern[i++];
      continue;
    }
    const std::size_t brace = pattern[++i] == '{' ? 1 : 0;
    const std::size_t first = i += brace;
    while (i < pattern.size() && (pattern[i] == '_' || (pattern[i] >= 'a' && pattern[i] <= 'z'))) ++i;
    const hole* named = holes.begin();
    while (named != holes.end() && pattern.substr(first, i - first) != named->name) ++named;
    if (named == holes.end()) fail<error>("glsl", "nothing fills $", pattern.substr(first, i - first));
    named->filling.append_to(filled);
    i += brace;
  }
  return filled;
}

constexpr std::string_view type_name(dtype type) {
  switch (type) {
    case dtype::boolean: return "bool";
    case dtype::int32: return "int";
    case dtype::uint32: return "uint";
    case dtype::int64: return "int64_t";
    case dtype::uint64: return "uint64_t";
    case dtype::float32: return "float";
    default: return "double";
  }
}

/// The type that holds an element's bits. Narrow ones sit in the low bits of a word.
constexpr std::string_view words_type(int bytes) {
  return bytes <= 4 ? "uint" : bytes == 8 ? "uvec2" : "uvec4";
}

/// `a` to `c` are the operands, and `type` is the result's.
constexpr std::string_view operation_pattern(opcode op, dtype result, dtype operand) {
  const bool is_logic = result == dtype::boolean;
  switch (op) {
    case opcode::add: return "$a + $b";
    case opcode::subtract: return "$a - $b";
    case opcode::multiply: return "$a * $b";
    case opcode::divide: return "$a / $b";
    case opcode::negate: return "-$a";
    case opcode::multiply_add: return "fma($a, $b, $c)";
    case opcode::multiply_high: return "multiply_high($a, $b)";
    case opcode::sqrt: return "sqrt($a)";
    case opcode::lesser: return "mix($b, $a, $a < $b)";  // min and max treat NaN differently on each driver
    case opcode::greater: return "mix($b, $a, $a > $b)";
    case opcode::bit_and: return is_logic ? "$a && $b" : "$a & $b";
    case opcode::bit_or: return is_logic ? "$a || $b" : "$a | $b";
    case opcode::bit_xor: return is_logic ? "$a != $b" : "$a ^ $b";
    case opcode::bit_not: return is_logic ? "!$a" : "~$a";
    case opcode::shift_left: return "$a << uint($b)";
    case opcode::shift_right: return "$a >> uint($b)";
    case opcode::equal: return "$a == $b";
    case opcode::not_equal: return "$a != $b";
    case opcode::less: return "$a < $b";
    case opcode::less_equal: return "$a <= $b";
    case opcode::select:
      return "mix($c, $b, $a)";  // `?:` may become a branch, and SwiftShader chokes on many
    case opcode::round: return "roundEven($a)";
    case opcode::floor: return "floor($a)";
    case opcode::convert: return "$type($a)";
    case opcode::from_float16: return "float(unpackFloat2x16($a).x)";
    case opcode::to_float16: return "packFloat2x16(f16vec2($a, 0))";
    case opcode::reinterpret: break;
  }
  if (operand == dtype::float32) return "$type(floatBitsToUint($a))";
  if (operand == dtype::float64) return "$type(doubleBitsToUint64($a))";
  if (result == dtype::float32) return "uintBitsToFloat(uint($a))";
  if (result == dtype::float64) return "uint64BitsToDouble(uint64_t($a))";
  return "$type($a)";
}

/// What every shader starts with. Workgroups are spread over two axes, as one holds only 65,535.
VKX_COLD std::string header(const shader_types& uses, const shader_features& device, bool shuffles = false) {
  std::string source = "#version 450\n";
  const auto require = [&](bool is_needed, const char* extension) {
    if (is_needed) append_all(source, {"#extension GL_", extension, " : require\n"});
  };
  require(true, "EXT_control_flow_attributes");
  require(uses.int64, "EXT_shader_explicit_arithmetic_types_int64");
  require(uses.float16, "EXT_shader_explicit_arithmetic_types_float16");
  require(device.stores_8_bits, "EXT_shader_8bit_storage");
  require(device.stores_16_bits, "EXT_shader_16bit_storage");
  require(shuffles, "KHR_shader_subgroup_shuffle");
  return source += fill(R"(layout(local_size_x = $size, local_size_x_id = 0) in;
int workgroup() { return int(gl_WorkGroupID.y * gl_NumWorkGroups.x + gl_WorkGroupID.x); }
uint multiply_high(uint a, uint b) { uint high, low; umulExtended(a, b, high, low); return high; }

)",
                        {{"size", usual_workgroup}});
}

template <std::floating_point Number>
VKX_COLD std::string digits(Number number, auto... format) {
  std::array<char, 32> buffer{};
  return {buffer.data(), std::to_chars(buffer.data(), buffer.data() + buffer.size(), number, format...).ptr};
}

VKX_COLD std::string hexadecimal(std::uint64_t bits) {
  std::array<char, 24> buffer{};
  static_cast<void>(std::snprintf(buffer.data(), buffer.size(), "0x%" PRIx64, bits));
  return buffer.data();
}

VKX_COLD std::string literal(dtype type, std::uint64_t bits) {
  const auto low = static_cast<std::uint32_t>(bits);
  std::string low_word = join({hexadecimal(low), "u"});
  const std::string both_words =
      fill("uvec2($low, ${high}u)", {{"low", low_word}, {"high", hexadecimal(bits >> 32)}});
  if (type == dtype::boolean) return bits != 0 ? "true" : "false";
  if (type == dtype::uint32) return low_word;
  if (type == dtype::int32) return fill("int($bits)", {{"bits", low_word}});
  if (facts(type).kind == kind::integer)
    return fill("$type(${bits}ul)", {{"type", type_name(type)}, {"bits", hexadecimal(bits)}});

  // Only normal numbers and +0 have a decimal form that every compiler keeps.
  const bool is_double = type == dtype::float64;
  const std::uint64_t top_exponent = is_double ? 0x7ff : 0xff;
  const std::uint64_t exponent = bits >> (is_double ? 52 : 23) & top_exponent;
  if (bits != 0 && (exponent == 0 || exponent == top_exponent)) {
    return is_double ? fill("packDouble2x32($bits)", {{"bits", both_words}})
                     : fill("uintBitsToFloat($bits)", {{"bits", low_word}});
  }
  std::string decimal = is_double ? digits(std::bit_cast<double>(bits))
                                  : digits(std::bit_cast<float>(low), std::chars_format::general, 9);
  if (decimal.find_first_of(".e") == std::string::npos) decimal += ".0";
  return fill(decimal[0] == '-' ? "($digits$suffix)" : "$digits$suffix",
              {{"digits", decimal}, {"suffix", is_double ? "lf" : ""}});
}

/// Prints on demand from the outputs. That drops dead code, and leaves inside a rare branch just the values
/// that nothing before it needed.
class function_printer {
  using form = instruction::form;

 public:
  /// An input or an output of 0 bytes is left out. Scalar word `i` is argument `first_scalar + i`.
  function_printer(const program& code, array_ref<const int> input_bytes, array_ref<const int> output_bytes,
                   int first_scalar)
      : code_(code),
        input_bytes_(input_bytes),
        output_bytes_(output_bytes),
        first_scalar_(first_scalar),
        in_scope_(code.code.size()) {}

  VKX_COLD std::string print(std::string_view function_name) {
    std::string parameters;
    for (std::size_t i = 0; i < input_bytes_.size(); ++i) {
      if (input_bytes_[i] == 0) continue;
      parameters += fill(", $type in$k", {{"type", words_type(input_bytes_[i])}, {"k", i}});
    }
    for (std::size_t i = 0; i < output_bytes_.size(); ++i) {
      if (output_bytes_[i] == 0) continue;
      parameters += fill(", out $type out$k", {{"type", words_type(output_bytes_[i])}, {"k", i}});
      std::string words;
      for (const value_id word : code_.outputs[i]) append_all(words, {words.empty() ? "" : ", ", name(word)});
      line(fill("out$k = $type($words);",
                {{"k", i}, {"type", words_type(output_bytes_[i])}, {"words", words}}));
    }
    return fill("void $name($parameters) {\n$body}\n",
                {{"name", function_name}, {"parameters", parameters.substr(2)}, {"body", body_}});
  }

 protected:
  const std::string& body() const { return body_; }

  /// What is defined within a block is forgotten after it.
  VKX_COLD void open_block() {
    outer_scopes_.push_back(in_scope_);
    indent_ += "  ";
  }

  VKX_COLD void close_block() {
    in_scope_ = std::move(outer_scopes_.back());
    outer_scopes_.pop_back();
    indent_.resize(indent_.size() - 2);
  }

  VKX_COLD void line(const std::string& statement) { append_all(body_, {indent_, statement, "\n"}); }

  /// With no choice left to the driver: SwiftShader takes minutes to fold hundreds of them.
  VKX_COLD static std::string argument(int word) {
    return fill(word < pushed_words ? "pushed[$word]" : "spilled[$quad][$part]",
                {{"word", word}, {"quad", (word - pushed_words) / 4}, {"part", word % 4}});
  }

  /// What to call a value, which is defined first if need be.
  VKX_COLD std::string name(value_id id) {
    if (id < 0) return {};
    const instruction& step = code_[id];
    const auto literal_index = static_cast<std::size_t>(step.literal);
    if (step.what == form::constant) return literal(step.type, step.literal);
    if (step.what == form::scalar) return argument(first_scalar_ + static_cast<int>(literal_index));
    if (step.what == form::input) {
      return fill(input_bytes_[literal_index / 4] <= 4 ? "in$k" : "in$k[$word]",
                  {{"k", literal_index / 4}, {"word", literal_index % 4}});
    }
    if (step.what != form::variable) define(id);
    return fill("v$id", {{"id", id}});
  }

 private:
  /// An operand that has to be defined before `id` can be, or -1. A branch or a loop defines its inside
  /// itself.
  value_id missing_operand(value_id id) const {
    const instruction& step = code_[id];
    for (std::size_t i = 0; i < (step.what == form::loop ? 0U : step.what == form::branch ? 2U : 3U); ++i) {
      const value_id operand = step.operands[i];
      if (operand >= 0 && code_[operand].operands[0] >= 0 && !in_scope_[operand]) return operand;
    }
    return -1;
  }

  /// With a stack, as a long chain would be too deep for recursion.
  VKX_COLD void define(value_id wanted) {
    for (small_vector<value_id> pending{wanted}; !pending.empty();) {
      const value_id id = pending.back();
      if (in_scope_[id]) {
        pending.pop_back();
      } else if (const value_id missing = missing_operand(id); missing >= 0) {
        pending.push_back(missing);
      } else if (code_[id].what == form::loop) {
        define_loop(id);
      } else {
        code_[id].what == form::branch ? define_branches(id) : declare(id, right_side(code_[id]));
      }
    }
  }

  VKX_COLD std::string right_side(const instruction& step) {
    if (step.what == form::after_loop) return name(step.operands[1]);
    const dtype operand = code_[step.operands[0]].type;
    std::string_view pattern = operation_pattern(step.op, step.type, operand);
    if (step.what == form::join) {
      pattern = step.type == dtype::float64 ? "packDouble2x32(uvec2($a, $b))"
                                            : "$type(packUint2x32(uvec2($a, $b)))";
    } else if (step.what == form::half) {
      pattern =
          operand == dtype::float64 ? "unpackDouble2x32($a)[$half]" : "unpackUint2x32(uint64_t($a))[$half]";
    }
    // lavapipe makes +0 of any product with a literal 0, so that one is known only at run time.
    const auto factor = [&](value_id id) {
      const bool multiplies = step.op == opcode::multiply || step.op == opcode::multiply_add;
      return multiplies && facts(step.type).kind == kind::floating && code_[id].what == form::constant &&
                     code_[id].literal == 0
                 ? fill("$type(gl_NumWorkGroups.z - 1)", {{"type", type_name(step.type)}})
                 : name(id);
    };
    return fill(pattern, {{"a", factor(step.operands[0])},
                          {"b", factor(step.operands[1])},
                          {"c", name(step.operands[2])},
                          {"type", type_name(step.type)},
                          {"half", step.literal}});
  }

  VKX_COLD void declare(value_id id, const std::string& value) {
    // Without `precise`, drivers reassociate and contract, which ruins the error-free transforms.
    const dtype type = code_[id].type;
    line(fill("$precise$type v$id = $value;",
              {{"precise", facts(type).kind == kind::floating ? "precise " : ""},
               {"type", type_name(type)},
               {"id", id},
               {"value", value}}));
    in_scope_[static_cast<std::size_t>(id)] = true;
  }

  /// A driver may end a long loop without a word. It is then still due, which the shader reports.
  VKX_COLD void define_loop(value_id id) {
    const value_id condition = code_[id].operands[0];
    const value_id limit = code_[id].operands[1];
    const value_id first = code_[id].operands[2];
    const array_ref<const instruction> carries(&code_[id] - code_[id].literal,
                                               static_cast<std::size_t>(code_[id].literal));
    for (value_id inner = first; inner < id; ++inner) {
      for (const value_id operand : code_[inner].operands) {
        if (operand < first) name(operand);
      }
    }
    for (const instruction& each : carries) declare(each.operands[0], name(each.operands[1]));
    const auto with_condition = [&](std::string_view pattern) {
      line(fill(pattern, {{"id", id}, {"limit", name(limit)}, {"condition", name(condition)}}));
    };
    line(fill("uint turn$id = 0;", {{"id", id}}));
    line(fill("for (; turn$id < $limit; ++turn$id) {", {{"id", id}, {"limit", name(limit)}}));
    open_block();
    with_condition("if (!$condition) break;");
    for (const instruction& each : carries)
      line(fill("$type next$k = $value;", {{"type", type_name(code_[each.operands[0]].type)},
                                           {"k", each.operands[0]},
                                           {"value", name(each.operands[2])}}));
    for (const instruction& each : carries) line(fill("v$k = next$k;", {{"k", each.operands[0]}}));
    close_block();
    line("}");
    with_condition("if (turn$id < $limit && $condition) report_unfinished_loop();");
    in_scope_[id] = true;
  }

  /// The results of one `patch` were recorded in a row, and share one `if`.
  VKX_COLD void define_branches(value_id id) {
    const value_id rare = code_[id].operands[0];
    const auto is_sibling = [&](value_id other) {
      return other >= 0 && other < std::ssize(code_.code) && code_[other].what == form::branch &&
             code_[other].operands[0] == rare && !in_scope_[static_cast<std::size_t>(other)];
    };
    const auto follows = [&](value_id later, value_id first) {
      return code_[later].operands[1] < first && code_[later].operands[2] < first;
    };
    value_id first = id;
    while (is_sibling(first - 1) && follows(first, first - 1) && follows(id, first - 1)) --first;
    value_id end = first + 1;
    while (is_sibling(end) && follows(end, first)) ++end;
    if (end <= id) {
      first = id;
      end = id + 1;
    }

    const std::string condition = name(rare);
    for (value_id each = first; each < end; ++each) declare(each, name(code_[each].operands[1]));
    line(fill("if ($condition) {", {{"condition", condition}}));
    open_block();
    for (value_id each = first; each < end; ++each)
      line(fill("v$id = $value;", {{"id", each}, {"value", name(code_[each].operands[2])}}));
    close_block();
    line("}");
  }

  const program& code_;
  array_ref<const int> input_bytes_;
  array_ref<const int> output_bytes_;
  int first_scalar_;
  small_vector<bool> in_scope_;
  small_vector<small_vector<bool>> outer_scopes_;
  std::string indent_ = "  ";
  std::string body_;
};

}  // namespace vkx::detail::glsl_text
