// The whole compute shader: each invocation handles a quad, four neighbouring elements of one row.
#pragma once

#include <algorithm>
#include <array>
#include <string>

#include "vkx/codegen/glsl_fold.hpp"
#include "vkx/codegen/glsl_gather.hpp"
#include "vkx/codegen/glsl_memory.hpp"
#include "vkx/codegen/limits.hpp"

namespace vkx::detail::glsl_text {

/// Binding 0 holds the arguments that do not fit the push constants.
inline constexpr int first_storage_binding = 1;

class shader_printer {
 public:
  /// Operands beyond the limit on buffers share the last binding.
  VKX_COLD shader_printer(shader_plan& plan, const pass_limits& limits)
      : plan_(plan), code_(plan.traced()), layout_(plan.layout()), limits_(limits.for_shader(plan)) {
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
                 each(0, outputs(), "  store$k(at$k, stride$k, last, x$k);\n"), "}\n"});
  }

  int outputs() const { return static_cast<int>(plan_.outputs.size()); }

  const gather_term& gather_with(int indices) const {
    return *plan_.gathers.begin()[indices - layout_.first_gather()];
  }

  const view& operand(int number) const {
    if (number >= layout_.first_gather()) return gather_with(number).indices;
    return *(number < outputs() ? plan_.outputs.begin()[number] : plan_.inputs.begin()[number - outputs()]);
  }

  /// `pattern` for a range of operands: `k` is the number, `word` the type, and the rest are places of
  /// arguments.
  VKX_COLD std::string each(int first, int end, std::string_view pattern) const {
    std::string lines;
    for (int k = first; k < end; ++k) {
      lines += fill(pattern, {{"k", k},
                              {"word", words_type(operand(k).element_bytes())},
                              {"offset", layout_.offset(k)},
                              {"row_stride", layout_.row_stride(k)},
                              {"fold_stride", layout_.fold_stride(k)}});
    }
    return lines;
  }

  VKX_COLD std::string spilled() const {
    return plan_.has_argument_table()
               ? fill("layout(binding = $last) readonly buffer Spilled { uvec4 spilled[]; };",
                      {{"last", first_storage_binding + limits_.bindings(plan_)}})
               : fill("layout(binding = 0) uniform Spilled { uvec4 spilled[$count]; };",
                      {{"count", spilled_words / 4}});
  }

  VKX_COLD std::string preamble() const {
    return header(uses_int64(), workgroup_size, shuffles()) +=
           fill(R"(layout(constant_id = $outer_axes) const int outer_axes = 0;
layout(constant_id = $ragged) const bool ragged = true;  // the rows are not whole quads
layout(constant_id = $tiled) const bool tiled = false;
layout(constant_id = $team) const int team = 0;  // how many invocations fold a row
const uint aligned = $aligned, repeated = $repeated;

layout(push_constant) uniform Pushed { uint pushed[$pushed]; };
$spilled
uint argument(int i) {
  uint near = pushed[min(i, $pushed - 1)], far = spilled[max(i - $pushed, 0) >> 2][i & 3];
  return i < $pushed ? near : far;
}

int divide(int n, int divisor, uint divider) { return int((multiply_high(n, divider) + n) >> findMSB(divisor - 1) + 1); }
int last_in_quad(int elements_left) { return ragged ? min(elements_left - 1, 3) : 3; }
ivec4 offsets(int at, int stride, int last) { return at + stride * min(ivec4(0, 1, 2, 3), last); }
)",
                {{"outer_axes", constant_layout::outer_axes},
                 {"ragged", constant_layout::ragged},
                 {"tiled", constant_layout::tiled},
                 {"team", constant_layout::team},
                 {"aligned", static_cast<int>(access::aligned)},
                 {"repeated", static_cast<int>(access::repeated)},
                 {"pushed", pushed_words},
                 {"spilled", spilled()}});
  }

  VKX_COLD std::string operand_functions() const {
    int buffers = pass_limits::report_bindings(plan_);
    std::string source = buffers > 0 ? index_check(first_storage_binding) : "";
    int positions = 0;
    for (int k = 0; k < layout_.operands; ++k) {
      const int bytes = operand(k).element_bytes();
      const bool is_gather = k >= layout_.first_gather();
      source += fill("\nlayout(constant_id = $id) const uint access$k = 0;\n",
                     {{"k", k}, {"id", constant_layout::first_access + k}});
      if (operand(k).memory) {
        const int place = std::min(buffers++, limits_.max_buffers - 1);
        const bool is_copy =
            place == limits_.max_buffers - 1 && plan_.buffers() > limits_.operand_bindings(plan_);
        const bool is_written = k < outputs() || (!is_gather && !is_copy && plan_.writes_to(operand(k)));
        source += buffer_declarations(k, first_storage_binding + place, bytes, is_written ? "" : "readonly ");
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
    return fill(R"(  int own = $own, index = workgroup() * $size + own;
  int row_length = int(argument($row_length)), quads = (row_length + 3) >> 2, row = 0, quad = index;
  if (team > 0) {
    row = index >> findMSB(team);
    quad = index & team - 1;
  } else if (tiled) {
    int across = (quads + $tile_quads - 1) / $tile_quads, band = divide(workgroup(), across, argument($row_divider));
    row = band * $tile_rows + own / $tile_quads;
    quad = (workgroup() - band * across) * $tile_quads + own % $tile_quads;
  } else if (outer_axes > 0) {
    row = divide(index, quads, argument($row_divider));
    quad = index - row * quads;
  }
  bool is_idle = row >= argument($rows) || quad >= quads;
  if (is_idle && team <= 1) return;
  int column = 4 * quad, last = last_in_quad(row_length - column);
)",
                {{"own", layout_.folds ? "lane()" : "int(gl_LocalInvocationID.x)"},
                 {"size", workgroup_size},
                 {"row_length", argument_layout::row_length},
                 {"row_divider", argument_layout::row_divider},
                 {"rows", argument_layout::rows},
                 {"tile_quads", tile_quads},
                 {"tile_rows", tile_rows}});
  }

  /// The offset `at` of the quad's first element in each operand.
  VKX_COLD std::string find_offsets() const {
    const int all = layout_.operands;
    return fill(
        R"($starts  for (int axis = 0; axis < outer_axes; ++axis) {
    int base = $first_axis + axis * $words_an_axis, extent = int(argument(base));
    int outer = axis + 1 < outer_axes ? divide(row, extent, argument(base + 1)) : 0;
    int along = row - outer * extent;
$steps    row = outer;
  }
$results)",
        {{"starts", each(0, all,
                         "  int stride$k = access$k == aligned ? 1 : access$k == repeated ? 0 : "
                         "int(argument($row_stride)), "
                         "at$k = int(argument($offset)) + column * stride$k;\n")},
         {"first_axis", layout_.outer_axis(0)},
         {"words_an_axis", 2 + all},
         {"steps", each(0, all, "    at$k += along * int(argument(base + 2 + $k));\n")},
         {"results", each(0, outputs(), "  $word x$k[4];\n")}});
  }

  /// Loads the inputs, and computes four elements of each output.
  VKX_COLD std::string compute(const char* indent) const {
    const int end = layout_.first_gather();
    std::string lines;
    for (int k = outputs(), indices = end; k < end; ++k) {
      const int first = std::exchange(indices, indices + static_cast<int>(gathers_of(operand(k)).size()));
      append_all(lines, {indent, each(k, k + 1, "$word x$k[4] = load$k(offsets(at$k, stride$k, last)"),
                         each(first, indices, " + gather$k(offsets(at$k, stride$k, last), last)"), ");\n"});
    }
    const auto call = [&](const char* element) {
      const std::string pattern = join({", x$k[", element, "]"});
      return fill(
          "compute($arguments);\n",
          {{"arguments", join({each(outputs(), end, pattern), each(0, outputs(), pattern)}).substr(2)}});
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
        R"(  bool accumulates = int(argument($steps)) < 0, has_total = accumulates && team == 0;
  int steps = team == 0 ? abs(int(argument($steps))) : is_idle ? 0 : (quads - quad + team - 1) >> findMSB(team);
  $word total[4], run[4];
  if (has_total) total = load0(offsets(at0, stride0, last));
  for (int step = 0; step < steps; ++step) {
    if (team > 0) last = last_in_quad(row_length - column - 4 * team * step);
$compute$advance    if (team > 0) combine_within_quad(x0, last);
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
        {{"steps", argument_layout::fold_steps},
         {"word", words_type(operand(0).element_bytes())},
         {"compute", compute("    ")},
         {"advance", each(1, layout_.operands,
                          "    at$k += team > 0 ? 4 * team * stride$k : int(argument($fold_stride));\n")}});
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
