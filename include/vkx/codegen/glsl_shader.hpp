// The whole compute shader: each invocation handles a quad, four neighbouring elements of one row.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "vkx/codegen/glsl_fold.hpp"
#include "vkx/codegen/glsl_gather.hpp"
#include "vkx/codegen/glsl_memory.hpp"
#include "vkx/codegen/pass.hpp"

namespace vkx::detail::glsl_text {

/// Binding 0 holds the arguments that do not fit the push constants.
inline constexpr int first_storage_binding = 1;

class shader_printer {
 public:
  /// Operands beyond the limit on buffers share the last binding.
  VKX_COLD shader_printer(shader_plan& plan, const pass_limits& limits)
      : plan_(plan), code_(plan.traced()), layout_(plan.layout()), limits_(limits) {
    for (const view* output : plan.work.outputs)
      output_bytes_.push_back(output->memory ? output->element_bytes() : 0);
    for (const view* input : plan.inputs) input_bytes_.push_back(input->element_bytes());
    if (layout_.folds) plan.work.fold->trace(fold_code_, {std::array{0, 1}, {}, nullptr});
  }

  VKX_COLD shader_source source() const {
    return {print(), code_.uses(dtype::float64) || fold_code_.uses(dtype::float64), uses_int64()};
  }

 private:
  /// Four copies of a longer program take a driver long to compile, and can be more than SwiftShader
  /// survives.
  static constexpr std::size_t longest_unrolled = 400;

  bool uses_int64() const { return code_.uses_int64() || fold_code_.uses_int64(); }
  bool shuffles() const { return layout_.folds && limits_.has_subgroup_shuffle; }

  VKX_COLD std::string print() const {
    std::string source = join({preamble(), operand_functions(), "\n"});
    source +=
        function_printer(code_, input_bytes_, output_bytes_, argument_layout::first_scalar).print("compute");
    if (layout_.folds) {
      const int bytes = plan_.outputs[0]->element_bytes();
      source += function_printer(fold_code_, std::array{bytes, bytes}, std::array{bytes}, 0).print("combine");
      source += lane_functions(shuffles());
      source += combine_functions(bytes);
    }
    return join({source, "\nvoid main() {\n", find_quad(), find_offsets(),
                 layout_.folds ? fold() : compute("  "),
                 each(0, outputs(), "  store$0(at$0, stride$0, last, x$0);\n"), "}\n"});
  }

  int outputs() const { return static_cast<int>(plan_.outputs.size()); }

  const gather_term& gather_with(int indices) const {
    return *plan_.gathers.begin()[indices - layout_.first_gather()];
  }

  const view& operand(int number) const {
    if (number >= layout_.first_gather()) return gather_with(number).indices;
    return *(number < outputs() ? plan_.outputs.begin()[number] : plan_.inputs.begin()[number - outputs()]);
  }

  /// `pattern` for a range of operands: $0 is the number, $1 the type, and $2 to $4 name its arguments.
  VKX_COLD std::string each(int first, int end, std::string_view pattern) const {
    std::string lines;
    for (int k = first; k < end; ++k) {
      lines += fill(pattern, {k, words_type(operand(k).element_bytes()), layout_.offset(k),
                              layout_.row_stride(k), layout_.fold_stride(k)});
    }
    return lines;
  }

  VKX_COLD std::string preamble() const {
    return header(uses_int64(), workgroup_size, shuffles()) +=
           fill(R"(layout(constant_id = $0) const int outer_axes = 0;
layout(constant_id = $1) const bool ragged = true;  // the rows are not whole quads
layout(constant_id = $2) const bool tiled = false;
layout(constant_id = $3) const int team = 0;  // how many invocations fold a row
const uint aligned = $4, repeated = $5;

layout(push_constant) uniform Pushed { uint pushed[$6]; };
layout(binding = 0) uniform Spilled { uvec4 spilled[$7]; };
uint argument(int i) {
  uint near = pushed[min(i, $6 - 1)], far = spilled[max(i - $6, 0) >> 2][i & 3];
  return i < $6 ? near : far;
}

int divide(int n, int divisor, uint divider) { return int((multiply_high(n, divider) + n) >> findMSB(divisor - 1) + 1); }
int last_in_quad(int elements_left) { return ragged ? min(elements_left - 1, 3) : 3; }
ivec4 offsets(int at, int stride, int last) { return at + stride * min(ivec4(0, 1, 2, 3), last); }
)",
                {constant_layout::outer_axes, constant_layout::ragged, constant_layout::tiled,
                 constant_layout::team, static_cast<int>(access::aligned), static_cast<int>(access::repeated),
                 pushed_words, spilled_words / 4});
  }

  VKX_COLD std::string operand_functions() const {
    int buffers = pass_limits::report_bindings(plan_);
    std::string source = buffers > 0 ? index_check(first_storage_binding) : "";
    int positions = 0;
    for (int k = 0; k < layout_.operands; ++k) {
      const int bytes = operand(k).element_bytes();
      const bool is_gather = k >= layout_.first_gather();
      source += fill("\nlayout(constant_id = $1) const uint access$0 = 0;\n",
                     {k, constant_layout::first_access + k});
      if (operand(k).memory) {
        const int binding = first_storage_binding + std::min(buffers++, limits_.max_buffers - 1);
        source += buffer_declarations(k, binding, bytes, k < outputs() ? "" : "readonly ");
        if (k >= outputs() || layout_.folds) source += buffer_load(k, bytes);
        if (k < outputs()) source += buffer_store(k, bytes);
      } else if (!is_gather) {
        source += position_load(k, layout_.position_base(positions++));
      }
      if (is_gather) source += gather_function(gather_with(k), k, layout_.gather_axis(k));
    }
    return source;
  }

  /// From the invocation to its row and its quad there. One that has none may still owe its team a barrier.
  VKX_COLD std::string find_quad() const {
    return fill(R"(  int own = $0, index = workgroup() * $1 + own;
  int row_length = int(argument($2)), quads = (row_length + 3) >> 2, row = 0, quad = index;
  if (team > 0) {
    row = index >> findMSB(team);
    quad = index & team - 1;
  } else if (tiled) {
    int across = (quads + $5 - 1) / $5, band = divide(workgroup(), across, argument($3));
    row = band * $6 + own / $5;
    quad = (workgroup() - band * across) * $5 + own % $5;
  } else if (outer_axes > 0) {
    row = divide(index, quads, argument($3));
    quad = index - row * quads;
  }
  bool is_idle = row >= argument($4) || quad >= quads;
  if (is_idle && team <= 1) return;
  int column = 4 * quad, last = last_in_quad(row_length - column);
)",
                {layout_.folds ? "lane()" : "int(gl_LocalInvocationID.x)", workgroup_size,
                 argument_layout::row_length, argument_layout::row_divider, argument_layout::rows, tile_quads,
                 tile_rows});
  }

  /// The offset `at` of the quad's first element in each operand.
  VKX_COLD std::string find_offsets() const {
    const int all = layout_.operands;
    return fill(
        R"($0  for (int axis = 0; axis < outer_axes; ++axis) {
    int base = $1 + axis * $2, extent = int(argument(base));
    int outer = axis + 1 < outer_axes ? divide(row, extent, argument(base + 1)) : 0;
    int along = row - outer * extent;
$3    row = outer;
  }
$4)",
        {each(0, all,
              "  int stride$0 = access$0 == aligned ? 1 : access$0 == repeated ? 0 : int(argument($3)), "
              "at$0 = int(argument($2)) + column * stride$0;\n"),
         layout_.outer_axis(0), 2 + all, each(0, all, "    at$0 += along * int(argument(base + 2 + $0));\n"),
         each(0, outputs(), "  $1 x$0[4];\n")});
  }

  /// Loads the inputs, and computes four elements of each output.
  VKX_COLD std::string compute(const char* indent) const {
    const int end = layout_.first_gather();
    std::string lines;
    for (int k = outputs(), indices = end; k < end; ++k) {
      const int first = std::exchange(indices, indices + static_cast<int>(gathers_of(operand(k)).size()));
      append_all(lines, {indent, each(k, k + 1, "$1 x$0[4] = load$0(offsets(at$0, stride$0, last)"),
                         each(first, indices, " + gather$0(offsets(at$0, stride$0, last), last)"), ");\n"});
    }
    const auto call = [&](const char* element) {
      const std::string pattern = join({", x$0[", element, "]"});
      return fill("compute($0);\n",
                  {join({each(outputs(), end, pattern), each(0, outputs(), pattern)}).substr(2)});
    };
    if (code_.code.size() > longest_unrolled)
      return join({lines, indent, "for (int i = 0; i < 4; ++i) ", call("i")});
    for (const char* element : {"0", "1", "2", "3"}) append_all(lines, {indent, call(element)});
    return lines;
  }

  /// Repeats that along the row in a team, or else along one more axis. Combining in runs of eight keeps a
  /// sum's error small.
  VKX_COLD std::string fold() const {
    return fill(
        R"(  bool accumulates = int(argument($0)) < 0, has_total = accumulates && team == 0;
  int steps = team == 0 ? abs(int(argument($0))) : is_idle ? 0 : (quads - quad + team - 1) >> findMSB(team);
  $1 total[4], run[4];
  if (has_total) total = load0(offsets(at0, stride0, last));
  for (int step = 0; step < steps; ++step) {
    if (team > 0) last = last_in_quad(row_length - column - 4 * team * step);
$2$3    if (team > 0) combine_within_quad(x0, last);
    if ((step & 7) != 0) combine_quads(run, x0, x0);
    run = x0;
    if ((step & 7) == 7 || step == steps - 1) {
      if (has_total) combine_quads(total, x0, x0);
      total = x0;
      has_total = true;
    }
  }
  if (team > 0) {
    combine_within_team(x0[0], min(quads, team));
    if (is_idle || quad > 0) return;
    if (accumulates) combine(load_one0(at0), x0[0], x0[0]);
    store_one0(at0, x0[0]);
    return;
  }
)",
        {argument_layout::fold_steps, words_type(operand(0).element_bytes()), compute("    "),
         each(1, layout_.operands, "    at$0 += team > 0 ? 4 * team * stride$0 : int(argument($4));\n")});
  }

  shader_plan& plan_;
  const program& code_;
  program fold_code_;
  argument_layout layout_;
  pass_limits limits_;
  small_vector<int> input_bytes_;
  small_vector<int> output_bytes_;
};

}  // namespace vkx::detail::glsl_text
