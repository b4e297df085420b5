// Makes the tasks of factorisations and solves, and runs them on the CPU or in shaders.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>

#include "vkx/core/walk.hpp"
#include "vkx/linalg/factor.hpp"
#include "vkx/linalg/gpu.hpp"
#include "vkx/runtime/fallback.hpp"
#include "vkx/runtime/kept_launch.hpp"

namespace vkx::detail {

VKX_OUTLINE void run_factor(backend& executor, const lu_code& code, const factor_task& task) {
  if (executor.is_cpu()) {
    code.factor_on_cpu(task);
    ++executor.dispatches;
  } else if (!gpu_lu(executor, code, task.order()).factor(task)) {
    fall_back_to_cpu(executor, "lu", task.matrices.extents, [&](cpu_stand_ins& host) {
      code.factor_on_cpu({task.keeps_factors() ? host.updated(task.matrices) : host.input(task.matrices),
                          host.output(task.mantissas), host.output(task.exponents),
                          host.output(task.permutation)});
    });
  }
}

VKX_OUTLINE void run_solve(backend& executor, const lu_code& code, const solve_task& task) {
  if (executor.is_cpu()) {
    code.solve_on_cpu(task);
    ++executor.dispatches;
  } else if (!gpu_lu(executor, code, task.order()).solve(task)) {
    fall_back_to_cpu(executor, "solve", task.solutions.extents, [&](cpu_stand_ins& host) {
      code.solve_on_cpu({host.input(task.factors), host.input(task.permutation), host.input(task.right_sides),
                         host.output(task.solutions), task.is_homogeneous});
    });
  }
}

/// Fills a task whose matrices have no storage yet and need none: an operand that is stored is read where it
/// lies, and a lazy one is evaluated a slab at a time.
inline void take_products(backend& executor, const lu_code& code, const launch& operand,
                          const factor_task& all) {
  std::int64_t done = 0;
  const auto factor_next = [&](const view& matrices) {
    const std::int64_t count = matrices.size / all.matrices.strides[0];
    const auto next_of = [&](view results) {
      results.offset = done;
      results.size = results.extents[0] = count;
      return results;
    };
    run_factor(executor, code,
               {reshaped(executor, matrices, {count, all.order(), all.order()}), next_of(all.mantissas),
                next_of(all.exponents), all.permutation});
    done += count;
  };
  if (operand.code == nullptr && !operand.inputs[0]->gathers)
    return factor_next(broadcast_view(*operand.inputs[0], operand.space));
  const slabs cut(operand.space.extents, executor.is_cpu() ? 1 << 18 : 1 << 22);
  for (std::int64_t slab = 0; slab < cut.count(); ++slab)
    factor_next(evaluate_launch(executor, launch_part(operand, cut, slab).work, code.type));
}

VKX_DEFINITION factored factor(evaluation& context, const launch& operand, const lu_code& code,
                               bool needs_factors) {
  backend& executor = context.executor;
  const shape batch = batch_extents(operand.space.extents);
  const std::int64_t n = operand.space.extents[batch.size()];
  const std::int64_t count = checked_size("lu", batch);
  const bool keeps =
      needs_factors || !(executor.is_cpu() ? suits_cpu_lanes(count, n, code.type) : n <= small_order_on_gpu);
  const auto results = context.once(&code, {keeps}, operand, [&] {
    const domain each = checked_domain("lu", {count}, operand.space.device);
    const domain rows = checked_domain("lu", {each.size, n}, each.device);
    const factor_task task{
        regarded_as(keeps ? evaluate_launch(executor, operand, code.type)
                          : dense_view(operand.space, code.type, nullptr),
                    {each.size, n, n}),
        allocate_view(executor, each, code.type), allocate_view(executor, each, real_dtype(code.type)),
        keeps ? allocate_view(executor, rows, dtype::int32) : dense_view(rows, dtype::int32, nullptr)};
    if (task.matrices.size > 0) {
      keeps ? run_factor(executor, code, task) : take_products(executor, code, operand, task);
    } else {  // the empty product
      constexpr std::complex<float> one_in_float = 1;
      constexpr std::complex<double> one_in_double = 1;
      fill(executor, task.mantissas,
           task.exponents.type == dtype::float32 ? static_cast<const void*>(&one_in_float) : &one_in_double);
      fill_with_zeros(executor, task.exponents);
    }
    return small_vector<view>{regarded_as(task.mantissas, batch), regarded_as(task.exponents, batch),
                              regarded_as(task.matrices, operand.space.extents),
                              regarded_as(task.permutation, followed_by(batch, {n}))};
  });
  return {results[0], results[1], results[2], results[3]};
}

VKX_DEFINITION view solve_with(backend& executor, const lu_code& code, const factored& lu, const view& sides,
                               const domain& space, bool is_homogeneous) {
  view solutions = allocate_view(executor, space, code.type);
  if (space.size == 0) return solutions;

  // The walk runs over whole matrices. Its innermost axis is one task, and any others are looped over.
  const std::array<const view*, 4> whole{&lu.factors, &lu.permutation, &sides, &solutions};
  small_vector<view> corners;
  for (const view* each : whole) {
    const std::size_t axes = each->extents.size() - (each == &lu.permutation ? 1 : 2);
    view& corner = corners.push_back(*each);
    corner.extents = array_ref(each->extents.data(), axes);
    corner.strides = array_ref(each->strides.data(), axes);
  }
  const walk plan = plan_walk(batch_extents(space.extents), std::array<const view*, 1>{&corners[3]},
                              std::array<const view*, 3>{corners.data(), &corners[1], &corners[2]});
  const int last = plan.rank() - 1;
  const std::int64_t n = space.extents[space.extents.size() - 2];
  const std::int64_t k = space.extents[space.extents.size() - 1];

  for (std::int64_t start = 0; start < plan.size(); start += plan.extents[last]) {
    const shape index = index_at(start, plan.extents);
    const auto part = [&](std::size_t i, std::initializer_list<std::int64_t> inner) {
      const walk::operand& own = plan.operands[i];
      view run = dense_view(checked_domain("solve", followed_by({plan.extents[last]}, inner), space.device),
                            own.elements->type, own.elements->memory);
      run.offset = own.offset_at(index);
      run.strides[0] = own.strides[last];
      return run;
    };
    run_solve(executor, code,
              {part(1, {n, n}), part(2, {n}), part(3, {n, k}), part(0, {n, k}), is_homogeneous});
  }
  return solutions;
}

}  // namespace vkx::detail
