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
  /// Operands beyond the shader's limit on buffers share the last binding.
  VKX_COLD shader_printer(shader_plan& plan, const pass_limits& limits)
      : plan_(plan), code_(plan.traced()), layout_(plan.layout()), limits_(limits), uses_(code_.types()) {
    if (plan.frame != nullptr) frame_ = plan.frame->print(*plan.frame, plan);
    uses_ = uses_ | frame_.uses;
    for (std::size_t step = 0; step < plan.steps.size(); ++step) {
      functions_ += compute_function(step);
      if (plan.steps[step]->fold != nullptr) add_fold(*plan.steps[step]->fold);
    }
  }

  VKX_COLD shader_source source() const {
    const std::string start = join(
        {preamble(), operand_functions(), "\n", folds_ > 0 ? lane_functions(shuffles()) : "", functions_});
    const std::string for_quad = join({find_starts(), find_column(), steps(), "}\n"});
    if (plan_.frame == nullptr) return {join({start, "\nvoid main() {\n", find_row(), for_quad}), uses_};
    return {join({start,
                  fill("\nvoid finish(int row, int quad, $word given[4]) {\n  int row_length = "
                       "int(argument($row_length));\n",
                       {{"word", words_type(plan_.frame->value->element_bytes())},
                        {"row_length", argument_layout::row_length}}),
                  for_quad, frame_.text}),
            uses_};
  }

 private:
  /// Four copies of a longer program take a driver long to compile, and can be more than SwiftShader
  /// survives.
  static constexpr std::size_t longest_unrolled = 400;

  bool shuffles() const { return folds_ > 0 && plan_.device.shuffles; }

  bool reads(std::size_t step, int input) const {
    for (const int own : plan_.inputs_of(step)) {
      if (own == input) return true;
    }
    return false;
  }

  /// The operand that is one of the program's inputs.
  int operand_for(int input) const {
    return input < plan_.given_inputs() ? input : input - plan_.given_inputs() + outputs();
  }
  int program_inputs() const { return plan_.given_inputs() + static_cast<int>(plan_.inputs.size()); }
  bool is_framed(int input) const { return input == 0 && plan_.frame != nullptr; }
  /// Each step but the last has one output.
  int outputs_end(int step) const { return step < plan_.row_values() ? step + 1 : outputs(); }

  VKX_COLD std::string compute_function(std::size_t step) const {
    small_vector<int> input_bytes;
    for (int input = 0; input < program_inputs(); ++input)
      input_bytes.push_back(
          !reads(step, input)
              ? 0
              : (is_framed(input) ? *plan_.frame->value : operand(operand_for(input))).element_bytes());
    small_vector<int> output_bytes(step, 0);
    for (const view* output : plan_.steps[step]->outputs)
      output_bytes.push_back(output->memory ? output->element_bytes() : 0);
    return function_printer(code_, input_bytes, output_bytes, argument_layout::first_scalar)
        .print(join({"compute", step}));
  }

  VKX_COLD void add_fold(const reducer& fold) {
    program traced(plan_.device);
    fold.trace(traced, {std::array{0, 1}, {}, nullptr});
    uses_ = uses_ | traced.types();
    const int bytes = operand(folds_).element_bytes();
    if (const std::string shared = shared_values(bytes); functions_.find(shared) == std::string::npos)
      functions_ += shared;
    functions_ += function_printer(traced, std::array{bytes, bytes}, std::array{bytes}, 0)
                      .print(join({"combine", folds_}));
    functions_ += combine_functions(folds_++, bytes, plan_.device);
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
    return header(uses_, plan_.device, shuffles()) +=
           fill(R"(layout(constant_id = $outer_axes) const int outer_axes = 0;
layout(constant_id = $ragged) const bool ragged = true;  // the rows are not whole quads
layout(constant_id = $tiled) const bool tiled = false;
layout(constant_id = $skewed) const bool skewed = false;  // quads follow the first output's words
layout(constant_id = $team) const int team = 0;  // how many invocations fold a row
layout(constant_id = $turns) const int turns = 0;  // how many quads each of them takes, if they all take as many
layout(constant_id = $flat) const bool is_flat = false;  // each aligned quad has its invocation's number
const uint aligned = $aligned, repeated = $repeated;

layout(push_constant) uniform Pushed { uint pushed[$pushed]; };
$spilled
uint argument(int i) {
  uint near = pushed[min(i, $pushed - 1)], far = spilled[max(i - $pushed, 0) >> 2][i & 3];
  return i < $pushed ? near : far;
}

int divide(int n, int divisor, uint divider) { return int((multiply_high(n, divider) + n) >> findMSB(divisor - 1) + 1); }
int quad_at(int at) { return is_flat ? int(gl_GlobalInvocationID.x) : at >> 2; }
int last_in_quad(int elements_left) { return ragged ? min(elements_left - 1, 3) : 3; }
ivec4 offsets(int at, int stride, int last) { return at + stride * min(ivec4(0, 1, 2, 3), last); }
)",
                {{"outer_axes", constant_layout::outer_axes},
                 {"ragged", constant_layout::ragged},
                 {"tiled", constant_layout::tiled},
                 {"skewed", constant_layout::skewed},
                 {"team", constant_layout::team},
                 {"turns", constant_layout::turns},
                 {"flat", constant_layout::flat},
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
        const bool is_copy = place == limits_.max_buffers - 1 && limits_.bundles(plan_);
        const bool is_written = k < outputs() || (!is_gather && !is_copy && plan_.writes_to(operand(k)));
        source += buffer_declarations(k, first_storage_binding + place, bytes, is_written ? "" : "readonly ",
                                      plan_.device);
        if (k >= outputs() || layout_.folds) source += buffer_load(k, bytes, plan_.device);
        if (k < outputs()) source += buffer_store(k, bytes, plan_.device);
      } else if (!is_gather) {
        source += position_load(k, layout_.position_base(positions++));
      }
      if (is_gather) source += gather_function(gather_with(k), k, layout_.gather_axis(k));
    }
    return source;
  }

  /// From the invocation to its row and its quad there. One that has none may still owe its team a barrier,
  /// and then takes the first row.
  VKX_COLD std::string find_row() const {
    return fill(
        R"(  int own = $own, index = is_flat ? int(gl_GlobalInvocationID.x) : workgroup() * int(gl_WorkGroupSize.x) + own;
  int row_length = int(argument($row_length)), quads = int(argument($row_quads)), row = 0, quad = index;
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
  bool is_idle = (team > 0 || outer_axes > 0) && row >= argument($rows) || turns == 0 && quad >= quads;
  if (is_idle && team <= 1) return;
  if (turns > 0 && is_idle) row = 0;
)",
        {{"own", folds_ > 0 ? "lane()" : "int(gl_LocalInvocationID.x)"},
         {"row_length", argument_layout::row_length},
         {"row_quads", argument_layout::row_quads},
         {"row_divider", argument_layout::row_divider},
         {"rows", argument_layout::rows},
         {"tile_quads", tile_quads},
         {"tile_rows", tile_rows}});
  }

  /// The offset of the row's `start` in each operand.
  VKX_COLD std::string find_starts() const {
    const int all = layout_.operands;
    return fill(
        R"($starts  for (int axis = 0; axis < outer_axes; ++axis) {
    int base = $first_axis + axis * $words_an_axis, extent = int(argument(base));
    int outer = axis + 1 < outer_axes ? divide(row, extent, argument(base + 1)) : 0;
    int along = row - outer * extent;
$steps    row = outer;
  }
)",
        {{"starts", each(0, all,
                         "  int stride$k = access$k == aligned ? 1 : access$k == repeated ? 0 : "
                         "int(argument($row_stride)), start$k = int(argument($offset));\n")},
         {"first_axis", layout_.outer_axis(0)},
         {"words_an_axis", 2 + all},
         {"steps", each(0, all, "    start$k += along * int(argument(base + 2 + $k));\n")}});
  }

  VKX_COLD std::string find_column() const {
    return join({R"(  int column = 4 * quad, last = last_in_quad(row_length - column);
  if (skewed) {
    column -= start0 & 3;
    last = min(row_length, column + 4) - max(column, 0) - 1;
    column = max(column, 0);
    if (last < 0) return;
  }
)",
                 each(0, outputs(), "  $word x$k[4];\n")});
  }

  VKX_COLD std::string steps() const {
    if (folds_ == 0) return join({compute(0, "  ", ""), store(0, "  ")});
    std::string lines = fill(R"(  bool accumulates = int(argument($steps)) < 0;
  int steps = turns > 0 ? turns : team == 0 ? abs(int(argument($steps))) : is_idle ? 0 : (quads - quad + team - 1) >> findMSB(team);
)",
                             {{"steps", argument_layout::fold_steps}});
    if (layout_.folds)
      lines +=
          each(1, layout_.operands, "  int step_stride$k = team > 0 ? 0 : int(argument($fold_stride));\n");
    for (int step = 0; step < folds_; ++step) lines += fold(step);
    if (layout_.folds)
      return lines += "  if (team == 0) store0(start0 + column * stride0, stride0, last, x0);\n";
    if (plan_.last_step().fold != nullptr) return lines;
    return join({lines, "  if (is_idle) return;\n  ", next_step, compute(folds_, "    ", ""),
                 store(folds_, "    "), "  }\n"});
  }

  /// Loads a step's inputs, and computes four elements of each of its outputs. `moved` is added to each
  /// offset.
  VKX_COLD std::string compute(int step, const char* indent, const char* moved) const {
    const std::string places = join({"offsets(start$k + column * stride$k", moved, ", stride$k, last)"});
    std::string lines;
    std::string arguments;
    std::string rotations;
    constexpr auto rotation = " x$k = $word[4](x$k[1], x$k[2], x$k[3], x$k[0]);";
    for (int input = 0, indices = layout_.first_gather(); input < program_inputs(); ++input) {
      const int k = operand_for(input);
      const int first = std::exchange(indices, indices + static_cast<int>(gathers_of(operand(k)).size()));
      if (!reads(static_cast<std::size_t>(step), input)) continue;
      if (is_framed(input)) {
        arguments += ", given[$i]";
        rotations += " given[0] = given[1], given[1] = given[2], given[2] = given[3];";
        continue;
      }
      arguments += join({", x", k, k < outputs() ? "[0]" : "[$i]"});
      if (k < outputs()) continue;
      rotations += each(k, k + 1, rotation);
      append_all(lines, {indent, each(k, k + 1, join({"$word x$k[4] = load$k(", places})),
                         each(first, indices, join({" + gather$k(", places, ", last)"})), ");\n"});
    }
    for (int k = step; k < outputs_end(step); ++k) arguments += join({", x", k, "[$i]"});
    rotations += each(step, outputs_end(step), rotation);
    const std::string call = join({"compute", step, "(", arguments.substr(2), ");\n"});
    // An index that is not a constant could put the quads in memory.
    if (code_.code.size() > longest_unrolled)
      return join({lines, indent, "for (int i = 0; i < 4; ++i) {\n", indent, "  ", fill(call, {{"i", 0}}),
                   indent, " ", rotations, "\n", indent, "}\n"});
    for (int i = 0; i < 4; ++i) append_all(lines, {indent, fill(call, {{"i", i}})});
    return lines;
  }

  VKX_COLD std::string store(int first_output, const char* indent) const {
    return each(first_output, outputs(),
                join({indent, "store$k(start$k + column * stride$k, stride$k, last, x$k);\n"}));
  }

  /// Opens a loop along the row in a team, or else along one more axis.
  static constexpr const char* next_step =
      R"([[unroll]] for (int step = 0, column = 4 * quad; step < steps; ++step, column += 4 * team) {
    int last = last_in_quad(row_length - column);
)";

  /// Combining in runs of eight keeps a sum's error small. A team leaves its result in `x[0]`.
  VKX_COLD std::string fold(int k) const {
    return fill(
        R"(  $word total$k[4], run$k[4];
  bool has_total$k = accumulates && team == 0;
$resume  $next_step$compute    if (team > 0) combine_within_quad$k(x$k, last);
    if ((step & 7) != 0) combine_quads$k(run$k, x$k, x$k);
    run$k = x$k;
    if ((step & 7) == 7 || step == steps - 1) {
      if (has_total$k) combine_quads$k(total$k, x$k, x$k);
      total$k = x$k;
      has_total$k = true;
    }
  }
  if (team > 0) {
    combine_within_team$k(x$k[0], turns > 0 ? team : min(quads, team));
    if (!is_idle && quad == 0) {
$add_earlier      store_one$k(start$k, x$k[0]);
    }
$hand_on  }
)",
        {{"k", k},
         {"word", words_type(operand(k).element_bytes())},
         {"next_step", next_step},
         {"compute", compute(k, "    ", layout_.folds ? " + step * step_stride$k" : "")},
         {"resume",
          layout_.folds
              ? "  if (has_total0) total0 = load0(offsets(start0 + column * stride0, stride0, last));\n"
              : ""},
         {"add_earlier",
          layout_.folds ? "      if (accumulates) combine0(load_one0(start0), x0[0], x0[0]);\n" : ""},
         {"hand_on", k < plan_.row_values() ? each(k, k + 1, "    x$k[0] = from_leader$k(x$k[0]);\n") : ""}});
  }

  shader_plan& plan_;
  const program& code_;
  argument_layout layout_;
  pass_limits limits_;
  shader_types uses_;
  shader_source frame_;
  std::string functions_;
  int folds_ = 0;
};

}  // namespace vkx::detail::glsl_text
