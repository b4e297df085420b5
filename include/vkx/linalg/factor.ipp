// Cuts factorisations and solves into tasks on plain batches, and launches those.
#pragma once

#include <array>
#include <complex>
#include <cstdint>

#include "vkx/core/walk.hpp"
#include "vkx/graph/node.hpp"
#include "vkx/linalg/factor.hpp"
#include "vkx/linalg/gpu.hpp"
#include "vkx/runtime/execute.hpp"
#include "vkx/runtime/kept_launch.hpp"

namespace vkx::detail {

/// Runs a `factor_task`. The launch's outputs are the mantissas and the exponents, and then either the
/// determinants, or the matrices and the permutation.
class lu_routine {
 public:
  VKX_OUTLINE static void run(backend& executor, const lu_code& code, const factor_task& task) {
    const std::array outputs{&task.mantissas, &task.exponents,
                             task.keeps_factors() ? &task.matrices : &task.determinants, &task.permutation};
    const std::size_t count = task.keeps_factors() ? 4 : task.determinants.memory ? 3 : 2;
    execute_disjoint(executor, {.space = task.matrices,
                                .outputs = array_ref(outputs).first(count),
                                .inputs = std::array{&task.matrices},
                                .method = &method,
                                .parameters = &code});
  }

 private:
  static factor_task task_of(const launch& work) {
    const view none = discarded_output(work.space, dtype::int32);
    const std::size_t count = work.outputs.size();
    return {count == 4 ? *work.outputs[2] : *work.inputs[0], *work.outputs[0], *work.outputs[1],
            count == 4 ? *work.outputs[3] : none, count == 3 ? *work.outputs[2] : none};
  }
  static const lu_code& code_of(const launch& work) { return *static_cast<const lu_code*>(work.parameters); }
  static void on_cpu(const launch& work) { code_of(work).factor_on_cpu(task_of(work)); }
  static bool on_gpu(shader_runner& gpu, const launch& work) {
    return gpu_lu(gpu, code_of(work), work.space.extents[1]).factor(task_of(work));
  }
  static constexpr routine method{"lu", on_cpu, on_gpu};
};

/// Its results are the first four of `factored`.
struct lu_factor {
  static constexpr auto name = "lu";
  static constexpr auto role = node_role::takes_launches;

  const lu_code* code;

  bool operator==(const lu_factor&) const = default;

  void run(step& turn) const {
    backend& executor = turn.executor;
    const shape batch = batch_extents(turn.space.extents);
    const std::int64_t n = turn.space.extents[batch.size()];
    const domain each = checked_domain(name, {checked_size(name, batch)}, turn.space.device);
    const factor_task task{
        regarded_as(evaluate_launch(executor, *turn.operands[0], code->type), {each.size, n, n}),
        allocate_view(executor, each, code->type), allocate_view(executor, each, real_dtype(code->type)),
        allocate_view(executor, checked_domain(name, {each.size, n}, each.device), dtype::int32),
        discarded_output(each, code->type)};
    if (task.matrices.size > 0) {
      lu_routine::run(executor, *code, task);
    } else {  // the empty product
      constexpr std::complex<float> one_in_float = 1;
      constexpr std::complex<double> one_in_double = 1;
      fill(executor, task.mantissas,
           task.exponents.type == dtype::float32 ? static_cast<const void*>(&one_in_float) : &one_in_double);
      fill_with_zeros(executor, task.exponents);
    }
    turn.results = {regarded_as(task.mantissas, batch), regarded_as(task.exponents, batch),
                    regarded_as(task.matrices, turn.space.extents),
                    regarded_as(task.permutation, followed_by(batch, {n}))};
  }
};

/// The pivots' products of small matrices, whose factors are never stored. Its results are the determinants,
/// which only the CPU gives, the mantissas and the exponents.
struct lu_products {
  static constexpr auto name = "lu";
  static constexpr auto role = node_role::takes_launches;

  const lu_code* code;

  bool operator==(const lu_products&) const = default;

  void run(step& turn) const {
    const launch& operand = *turn.operands[0];
    const auto room = [&](bool is_needed, dtype type) {
      return is_needed ? allocate_view(turn.executor, turn.space, type)
                       : dense_view(turn.space, type, nullptr);
    };
    // The parts would be much of the traffic. A shader, which `glsl` prints for the CPU's tensors too, has
    // them.
    const bool needs_parts = turn.is_wanted(1) || turn.is_wanted(2) || !turn.executor.is_cpu();
    const view mantissas = room(needs_parts, code->type);
    const view exponents = room(needs_parts, real_dtype(code->type));
    const auto compute = [&](const view& determinants) {
      multiply_pivots(turn.executor, operand, {determinants, mantissas, exponents});
    };
    if (!needs_parts) return turn.give(code->type, views_read_by(operand), compute);
    turn.results = {room(turn.is_wanted(0), code->type), mantissas, exponents};
    if (turn.space.size > 0) compute(turn.results[0]);
  }

 private:
  static small_vector<const view*> views_read_by(const launch& operand) {
    small_vector<const view*> read;
    for (const view* input : operand.inputs) {
      read.push_back(input->gathers ? &input->gathers->source : input);
      for (const gather_term& each : gathers_of(*input)) read.push_back(&each.indices);
    }
    return read;
  }

  /// An operand that is stored is read where it lies, and a lazy one is evaluated a slab at a time.
  void multiply_pivots(backend& executor, const launch& operand, const std::array<view, 3>& results) const {
    const std::int64_t n = operand.space.extents[results[0].extents.size()];
    std::int64_t done = 0;
    const auto factor_next = [&](const view& matrices) {
      const std::int64_t count = matrices.size / (n * n);
      const auto next_of = [&](const view& all) {
        view some = dense_view({{count}, count, all.device}, all.type, all.memory);
        some.offset = all.offset + done;
        return some;
      };
      lu_routine::run(executor, *code,
                      {reshaped(executor, matrices, {count, n, n}), next_of(results[1]), next_of(results[2]),
                       discarded_output(matrices, dtype::int32), next_of(results[0])});
      done += count;
    };
    if (operand.code == nullptr && !operand.inputs[0]->gathers)
      return factor_next(broadcast_view(*operand.inputs[0], operand.space));
    const slabs cut(operand.space.extents, lu_tuning_for(operand.space.device).slab_elements);
    for (std::int64_t slab = 0; slab < cut.count(); ++slab)
      factor_next(evaluate_launch(executor, launch_part(operand, cut, slab).work, code->type));
  }
};

/// Its inputs are the factors, the permutation, and any right sides.
struct lu_solve {
  static constexpr auto name = "solve";

  const lu_code* code;
  bool is_homogeneous;

  bool operator==(const lu_solve&) const = default;

  void run(step& turn) const {
    const view& solutions = turn.results.push_back(allocate_view(turn.executor, turn.space, code->type));
    if (solutions.size == 0) return;
    const view factors = turn.input(0);
    view sides = turn.operands.size() > 2 ? turn.input(2) : dense_view(factors, code->type, nullptr);
    sides = regarded_as(sides.is_dense() ? sides : dense_copy(turn.executor, sides), sides.extents);

    // The walk runs over whole matrices. Its innermost axis is one task, and any others are looped over.
    const auto corners_of = [](view whole, std::size_t inner_axes) {
      whole.extents = array_ref(whole.extents.data(), whole.extents.size() - inner_axes);
      whole.strides = array_ref(whole.strides.data(), whole.extents.size());
      return whole;
    };
    const std::array corners{corners_of(solutions, 2), corners_of(factors, 2), corners_of(turn.input(1), 1),
                             corners_of(sides, 2)};
    const walk plan = plan_walk(corners[0].extents, std::array{corners.data()},
                                std::array{&corners[1], &corners[2], &corners[3]});
    const int last = plan.rank() - 1;
    const std::int64_t n = solutions.extents[solutions.extents.size() - 2];
    const std::int64_t k = solutions.extents[solutions.extents.size() - 1];
    for (std::int64_t start = 0; start < plan.size(); start += plan.extents[last]) {
      const shape index = index_at(start, plan.extents);
      const auto part = [&](std::size_t i, std::initializer_list<std::int64_t> inner) {
        const walk::operand& own = plan.operands[i];
        view batch =
            dense_view(checked_domain(name, followed_by({plan.extents[last]}, inner), solutions.device),
                       own.elements->type, own.elements->memory);
        batch.offset = own.offset_at(index);
        batch.strides[0] = own.strides[last];
        return batch;
      };
      const solve_task task{part(1, {n, n}), part(2, {n}), part(3, {n, k}), part(0, {n, k}), is_homogeneous};
      execute_disjoint(turn.executor,
                       {.space = task.solutions,
                        .outputs = std::array{&task.solutions},
                        .inputs = std::array{&task.factors, &task.permutation, &task.right_sides},
                        .method = &method,
                        .parameters = this});
    }
  }

 private:
  static const lu_solve& own_of(const launch& work) { return *static_cast<const lu_solve*>(work.parameters); }
  static solve_task task_of(const launch& work) {
    return {*work.inputs[0], *work.inputs[1], *work.inputs[2], *work.outputs[0], own_of(work).is_homogeneous};
  }
  static void on_cpu(const launch& work) { own_of(work).code->solve_on_cpu(task_of(work)); }
  static bool on_gpu(shader_runner& gpu, const launch& work) {
    return gpu_lu(gpu, *own_of(work).code, work.space.extents[1]).solve(task_of(work));
  }
  static constexpr routine method{name, on_cpu, on_gpu};
};

VKX_DEFINITION factored factor(const graph_value& matrices, const lu_code& code, bool needs_factors) {
  const domain batch = checked_domain("lu", batch_extents(matrices->extents), matrices->device);
  const std::int64_t n = matrices->extents[batch.extents.size()];
  if (!needs_factors && n > 0 && lu_tuning_for(batch.device).factors_in_registers(batch.size, n, code.type)) {
    const shared_node made = make_node(lu_products{&code}, batch, {&matrices, 1}, nullptr, 3);
    return {result_of(made, 1, batch, code.type, nullptr),
            result_of(made, 2, batch, real_dtype(code.type), nullptr),
            {},
            {},
            batch.device.is_cpu() ? result_of(made, 0, batch, code.type, nullptr) : graph_value()};
  }
  const shared_node made = make_node(lu_factor{&code}, *matrices, {&matrices, 1}, nullptr, 4);
  const domain rows = checked_domain("lu", followed_by(batch.extents, {n}), batch.device);
  return {result_of(made, 0, batch, code.type, nullptr),
          result_of(made, 1, batch, real_dtype(code.type), nullptr),
          result_of(made, 2, *matrices, code.type, nullptr),
          result_of(made, 3, rows, dtype::int32, nullptr),
          {}};
}

VKX_DEFINITION graph_value solve_with(const factored& lu, const lu_code& code, const graph_value& sides,
                                      const shape& extents, bool is_homogeneous) {
  value_list inputs{lu.factors, lu.permutation};
  if (sides) inputs.push_back(stopped(sides));
  return result_of(make_node(lu_solve{&code, is_homogeneous},
                             checked_domain("solve", extents, lu.factors->device), inputs, nullptr));
}

}  // namespace vkx::detail
