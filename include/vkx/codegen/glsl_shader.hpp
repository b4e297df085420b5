// The whole compute shader: each invocation handles four neighbouring elements of one row.
#pragma once

#include <algorithm>
#include <array>
#include <string>
#include <vector>

#include "vkx/codegen/glsl_memory.hpp"
#include "vkx/codegen/pass.hpp"

namespace vkx::detail::glsl_text {

/// Specialization constants: these two, then each operand's `access`.
inline constexpr int outer_axes_constant = 0;
inline constexpr int ragged_constant = 1;
inline constexpr int first_access_constant = 2;

/// Binding 0 holds the arguments that do not fit the push constants.
inline constexpr int first_storage_binding = 1;

class shader_printer {
 public:
  /// Operands beyond `max_buffers` share the last binding.
  shader_printer(shader_plan& plan, int max_buffers)
      : plan_(plan), code_(plan.traced()), layout_(plan.layout()), max_buffers_(max_buffers) {
    for (const view* output : plan.work.outputs)
      output_bytes_.push_back(output->memory ? output->element_bytes() : 0);
    for (const view* input : plan.inputs) input_bytes_.push_back(input->element_bytes());
    if (layout_.folds) plan.work.fold->trace(fold_code_, {std::array{0, 1}, {}, nullptr});
  }

  shader_printer(shader_plan& plan, const pass_limits& limits) : shader_printer(plan, limits.max_buffers) {}

  shader_source source() const {
    return {print(), code_.uses(dtype::float64) || fold_code_.uses(dtype::float64), uses_int64()};
  }

 private:
  bool uses_int64() const { return code_.uses_int64() || fold_code_.uses_int64(); }

  std::string print() const {
    std::string source = preamble() + operand_functions() + '\n';
    source +=
        function_printer(code_, input_bytes_, output_bytes_, argument_layout::first_scalar).print("compute");
    if (layout_.folds) {
      const int bytes = plan_.outputs[0]->element_bytes();
      source += function_printer(fold_code_, std::array{bytes, bytes}, std::array{bytes}, 0).print("combine");
      source += fill(R"(void combine_quads($0 a[4], $0 b[4], out $0 c[4]) {
  combine(a[0], b[0], c[0]); combine(a[1], b[1], c[1]); combine(a[2], b[2], c[2]); combine(a[3], b[3], c[3]);
}
)",
                     {words_type(bytes)});
    }
    return source + "\nvoid main() {\n" + locate() + (layout_.folds ? fold() : compute("  ")) +
           each(0, outputs(), "  store$0(at$0, stride$0, last, x$0);\n") + "}\n";
  }

  int outputs() const { return static_cast<int>(plan_.outputs.size()); }

  const view& operand(int number) const {
    return *(number < outputs() ? plan_.outputs[static_cast<std::size_t>(number)]
                                : plan_.inputs[static_cast<std::size_t>(number - outputs())]);
  }

  /// `pattern` for a range of operands: $0 is the number, $1 the type, and $2 to $4 name its arguments.
  std::string each(int first, int end, std::string_view pattern) const {
    std::string lines;
    for (int k = first; k < end; ++k) {
      lines += fill(pattern, {k, words_type(operand(k).element_bytes()), layout_.offset(k),
                              layout_.row_stride(k), layout_.fold_stride(k)});
    }
    return lines;
  }

  std::string preamble() const {
    return header(uses_int64(), workgroup_size) +
           fill(R"(layout(constant_id = $0) const int outer_axes = 0;
layout(constant_id = $1) const bool ragged = true;  // the rows are not whole quads
const uint aligned = $2, repeated = $3;

layout(push_constant) uniform Pushed { uint pushed[$4]; };
layout(binding = 0) uniform Spilled { uvec4 spilled[$5]; };
uint argument(int i) {
  if (i < $4) return pushed[min(i, $4 - 1)];
  return spilled[max(i - $4, 0) >> 2][i & 3];
}

int divide(int n, int divisor, uint divider) { return int((multiply_high(n, divider) + n) >> findMSB(divisor - 1) + 1); }
)",
                {outer_axes_constant, ragged_constant, static_cast<int>(access::aligned),
                 static_cast<int>(access::repeated), pushed_words, spilled_words / 4});
  }

  std::string operand_functions() const {
    std::string source;
    int buffers = 0;
    int positions = 0;
    for (int k = 0; k < layout_.operands; ++k) {
      const int bytes = operand(k).element_bytes();
      source += fill("\nlayout(constant_id = $1) const uint access$0 = 0;\n", {k, first_access_constant + k});
      if (!operand(k).memory) {
        source += position_load(k, layout_.position_base(positions++));
        continue;
      }
      const int binding = first_storage_binding + std::min(buffers++, max_buffers_ - 1);
      source += buffer_declarations(k, binding, bytes, k < outputs() ? "" : "readonly ");
      if (k >= outputs() || layout_.folds) source += buffer_load(k, bytes);
      if (k < outputs()) source += buffer_store(k, bytes);
    }
    return source;
  }

  /// From the invocation's index to the offset `at` of its first element in each operand.
  std::string locate() const {
    const int all = layout_.operands;
    return fill(
        R"(  int index = workgroup() * $0 + int(gl_LocalInvocationID.x);
  if (index >= argument($1)) return;
  int row_length = int(argument($2)), quads = (row_length + 3) >> 2;
  int row = outer_axes > 0 ? divide(index, quads, argument($3)) : 0;
  int column = 4 * (index - row * quads), last = ragged ? min(row_length - column - 1, 3) : 3;
$4  for (int axis = 0; axis < outer_axes; ++axis) {
    int base = $5 + axis * $6, extent = int(argument(base));
    int outer = axis + 1 < outer_axes ? divide(row, extent, argument(base + 1)) : 0;
    int along = row - outer * extent;
$7    row = outer;
  }
$8)",
        {workgroup_size, argument_layout::invocations, argument_layout::row_length,
         argument_layout::row_divider,
         each(0, all,
              "  int stride$0 = access$0 == aligned ? 1 : int(argument($3)), "
              "at$0 = int(argument($2)) + column * stride$0;\n"),
         layout_.outer_axis(0), 2 + all, each(0, all, "    at$0 += along * int(argument(base + 2 + $0));\n"),
         each(0, outputs(), "  $1 x$0[4];\n")});
  }

  /// Loads the inputs, and computes four elements of each output.
  std::string compute(const std::string& indent) const {
    std::string lines =
        each(outputs(), layout_.operands, indent + "$1 x$0[4] = load$0(at$0, stride$0, last);\n");
    for (const char* element : {"[0]", "[1]", "[2]", "[3]"}) {
      const std::string pattern = std::string(", x$0") + element;
      const std::string arguments = each(outputs(), layout_.operands, pattern) + each(0, outputs(), pattern);
      lines += fill("$0compute($1);\n", {indent, arguments.substr(2)});
    }
    return lines;
  }

  /// Repeats that along one more axis, and combines in runs of eight, which keeps a sum's error small.
  std::string fold() const {
    return fill(R"(  int steps = abs(int(argument($0)));
  bool has_total = int(argument($0)) < 0;
  $1 total[4], run[4];
  if (has_total) total = load0(at0, stride0, last);
  for (int step = 0; step < steps; ++step) {
$2$3    if ((step & 7) != 0) combine_quads(run, x0, x0);
    run = x0;
    if ((step & 7) == 7 || step == steps - 1) {
      if (has_total) combine_quads(total, x0, x0);
      total = x0;
      has_total = true;
    }
  }
)",
                {argument_layout::fold_steps, words_type(operand(0).element_bytes()), compute("    "),
                 each(1, layout_.operands, "    at$0 += int(argument($4));\n")});
  }

  shader_plan& plan_;
  const program& code_;
  program fold_code_;
  argument_layout layout_;
  int max_buffers_;
  std::vector<int> input_bytes_;
  std::vector<int> output_bytes_;
};

}  // namespace vkx::detail::glsl_text
