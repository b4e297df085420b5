// The dispatches of a program of phases on a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>

#include "vkx/phases/shader.hpp"

namespace vkx::detail {

class gpu_phases {
 public:
  gpu_phases(shader_runner& gpu, const phase_program& code, const phase_task& task)
      : gpu_(gpu), code_(code), task_(task) {}

  /// Both return false, having done nothing, if the device lacks the type.
  bool run_in_shared_memory() const {
    const std::int64_t bytes_each = code_.elements(task_.sizes, 1) * task_.inputs[0]->element_bytes();
    const std::int64_t matrices = std::min<std::int64_t>(
        std::bit_floor(static_cast<std::uint32_t>(shared_bytes / bytes_each)), usual_workgroup);
    const std::int64_t team = std::min<std::int64_t>(
        usual_workgroup / matrices, std::bit_ceil(static_cast<std::uint32_t>(longest_row())));
    return dispatch({.name = code_.name,
                     .print = phase_shader::print<phase_shader::in_shared_memory>,
                     .invocations_each = team,
                     .workgroup_size = matrices * team},
                    team, {}, nullptr);
  }

  bool run_one_by_one(const view& arrays) const {
    if (longest_row() > longest_on_gpu) {
      fail<device_error>(code_.name, "a matrix on a Vulkan device may have at most ", longest_on_gpu,
                         " rows and columns, not ", longest_row(), "; use .to(vkx::cpu()) first");
    }
    const procedure steps = phase_shader::traced(code_, gpu_.features());
    const statement* next = steps.statements.begin();
    return run_statements(steps, next, {}, arrays);
  }

 private:
  using turn_list = std::array<std::int64_t, 2>;

  /// One workgroup goes along a row, and its loops must stay short too.
  static constexpr std::int64_t longest_on_gpu = 1 << 22;

  std::int64_t longest_row() const { return std::max(task_.sizes[0], task_.sizes[1]); }

  /// Few sizes, as each one takes a pipeline for every phase. A software driver pays dearly for a barrier.
  std::int64_t helpers() const {
    const bool is_software = gpu_.features().wanted_invocations == 1;
    if (longest_row() > (is_software ? 512 : 256))
      return std::min<std::int64_t>(gpu_.features().max_workgroup, 256);
    return is_software ? 8 : 32;
  }

  /// Runs the phases from `next` to the end of their loop, and leaves `next` there.
  bool run_statements(const procedure& steps, const statement*& next, turn_list turns,
                      const view& arrays) const {
    using namespace phase_statement;
    const auto number = [&](std::size_t i) {
      return static_cast<std::int64_t>(steps[next->values[i]].literal);
    };
    for (; next != steps.statements.end() && next->pattern != end_of_loop; ++next) {
      const std::string_view kind = next->pattern;
      if (kind == repeat || kind == iterate) {
        turn_list inner = turns;
        std::int64_t& turn = inner.begin()[number(0)];
        const std::int64_t count = kind == repeat ? task_.sizes.begin()[number(2)] : number(2);
        const statement* const body = next + 1;
        next = end_of(body);
        for (turn = 0; turn < count; ++turn) {
          const statement* again = body;
          run_statements(steps, again, inner, arrays);
        }
      } else if (const std::int64_t items = items_of(kind); items > 0) {
        if (!dispatch({.name = code_.name,
                       .print = phase_shader::print<phase_shader::one_by_one>,
                       .invocations_each = items * helpers(),
                       .workgroup_size = helpers(),
                       .constants = std::array{number(0)},
                       .bytes_each = 2 * items * longest_row() * arrays.element_bytes()},
                      items, turns, &arrays))
          return false;
      }
    }
    return true;
  }

  static const statement* end_of(const statement* body) {
    using namespace phase_statement;
    for (; body->pattern != end_of_loop; ++body) {
      if (body->pattern == repeat || body->pattern == iterate) body = end_of(body + 1);
    }
    return body;
  }

  /// The most workgroups that a phase of that kind needs for a matrix.
  std::int64_t items_of(std::string_view kind) const {
    using namespace phase_statement;
    if (kind == each_column) return divide_up(longest_row(), helpers());
    if (kind == each_pair) return task_.sizes[0] / 2;
    if (kind == each) return task_.sizes[0];
    return kind == once ? 1 : 0;
  }

  bool dispatch(shader_job job, std::int64_t spread, turn_list turns, const view* arrays) const {
    const bool has_two_inputs = task_.inputs.size() > 1;
    const std::array<shader_job::operand, 4> operands{
        {{task_.inputs[0], false},
         {task_.outputs[0], true},
         {has_two_inputs ? task_.inputs[1] : task_.outputs[task_.outputs.size() - 1], !has_two_inputs},
         {arrays, true}}};
    stack_vector<std::int64_t, 18> arguments;
    arguments.append(task_.sizes.data(), task_.sizes.size());
    for (std::size_t k = 0; k < 3; ++k) {
      const view& own = *operands[k].items;
      const bool is_present = k < task_.inputs.size() + task_.outputs.size();
      for (const std::int64_t each :
           {is_present ? own.extents[1] : 0, own.extents[2], own.strides[1], own.strides[2]})
        arguments.push_back(each);
    }
    for (const std::int64_t each : {spread, turns[0], turns[1]}) arguments.push_back(each);
    job.subject = &code_;
    job.items = task_.count();
    job.operands = array_ref(operands).first(arrays != nullptr ? 4 : 3);
    job.arguments = arguments;
    return gpu_.dispatch(job);
  }

  shader_runner& gpu_;
  const phase_program& code_;
  const phase_task& task_;
};

}  // namespace vkx::detail
