// Lays out a transform's rows, and launches it.
#pragma once

#include <algorithm>
#include <array>
#include <complex>
#include <cstdint>

#include "vkx/fft/gpu.hpp"
#include "vkx/fft/primitive.hpp"
#include "vkx/fft/tables.hpp"
#include "vkx/runtime/routine_call.hpp"

namespace vkx::detail {

/// Whether neighbouring reals lie as complex numbers would.
inline bool has_pairs(const view& reals) { return reals.is_dense() && reals.offset % 2 == 0; }

inline dtype complex_dtype(dtype type) {
  return real_dtype(type) == dtype::float32 ? dtype_of<std::complex<float>> : dtype_of<std::complex<double>>;
}

/// With twice or half as many elements in a row, if that changes between real and complex.
inline domain regrouped_domain(const view& given, dtype type) {
  const int last = rank_of(given.extents) - 1;
  return checked_domain(
      "fft",
      with_extent(given.extents, last, given.extents[last] * given.element_bytes() / facts(type).bytes),
      given.device);
}

inline view regrouped_view(const view& given, dtype type) {
  if (given.type == type) return given;
  view result = dense_view(regrouped_domain(given, type), type, given.memory);
  result.offset = given.offset * given.element_bytes() / facts(type).bytes;
  return result;
}

struct regroup {
  static constexpr auto name = "fft";

  dtype type;

  bool operator==(const regroup&) const = default;

  void run(step& turn) const {
    const view given = turn.input(0);
    turn.results.push_back(regrouped_view(has_pairs(given) ? given : dense_copy(turn.executor, given), type));
  }
};

/// Its inputs are the rows and their twiddles.
struct transform_rows {
  static constexpr auto name = "fft";

  const transform_code* code;
  transform_kind kind;
  int axis;
  std::int64_t length;

  bool operator==(const transform_rows&) const = default;

  void run(step& turn) const {
    backend& executor = turn.executor;
    view input = turn.input(0);
    const view twiddles = turn.input(1);
    if (kind == transform_kind::from_real && !has_pairs(input)) input = dense_copy(executor, input);
    const routine_call<transform_rows> call{*this, executor};
    const std::array<const view*, 2> inputs{&input, &twiddles};
    turn.give(kind == transform_kind::to_real ? real_dtype(twiddles.type) : twiddles.type, inputs,
              [&](const view& result) {
                if (kind != transform_kind::to_real || has_pairs(result)) return call.run(inputs, result);
                const view aligned = allocate_view(executor, result, result.type);
                call.run(inputs, aligned);
                copy_disjoint(executor, result, aligned);
              });
  }

  void on_cpu(const launch& work) const {
    with_task(work, [&](const transform_task& task) { code->on_cpu(task); });
  }

  bool on_gpu(shader_runner& gpu, const backend& executor, const launch& work) const {
    bool has_run = false;
    with_task(work,
              [&](const transform_task& task) { has_run = gpu_transform::run(gpu, executor, *code, task); });
    return has_run;
  }

 private:
  void with_task(const launch& work, const auto& use) const {
    const view& twiddles = *work.inputs[1];
    view output = regrouped_view(*work.outputs[0], twiddles.type);
    view input = regrouped_view(*work.inputs[0], twiddles.type);
    output.extents[axis] = input.extents[axis] = 1;
    walk rows =
        plan_walk(output.extents, std::array<const view*, 1>{&output}, std::array<const view*, 1>{&input});
    // Rows run side by side along the last axis, which should not be a short one.
    const int last = rows.rank() - 1;
    if (last > 0 && rows.extents[last] < std::min<std::int64_t>(8, rows.extents[last - 1]))
      rows.swap_axes(last - 1, last);
    use(transform_task{kind, length, rows, output.strides[axis], input.strides[axis], twiddles});
  }
};

VKX_DEFINITION graph_value transformed_rows(const transform_code& code, transform_kind kind,
                                            const graph_value& input, int axis, std::int64_t length) {
  const dtype part = real_dtype(input->type);
  const dtype type = complex_dtype(part);
  const bool gives_reals = kind == transform_kind::to_real;
  const domain space = checked_domain(
      transform_rows::name,
      with_extent(input->extents, axis,
                  gives_reals ? 2 * length : length + (kind == transform_kind::from_real ? 1 : 0)),
      input->device);
  const std::array inputs{stopped(input),
                          cached_table({twiddle_table::rows, length, 0, type, input->device})};
  return result_of(make_node(transform_rows{&code, kind, axis, length}, space, inputs, nullptr), 0, space,
                   gives_reals ? part : type, nullptr);
}

VKX_DEFINITION graph_value regrouped(const graph_value& input) {
  const dtype type =
      input->type == real_dtype(input->type) ? complex_dtype(input->type) : real_dtype(input->type);
  const domain space = regrouped_domain(*input, type);
  return result_of(make_node(regroup{type}, space, {&input, 1}, nullptr), 0, space, type, nullptr);
}

/// Every GPU has 16 KiB of shared memory. On the CPU, a few long rows would leave most lanes empty.
VKX_DEFINITION std::int64_t longest_row(const device& on, dtype type, std::int64_t rows) {
  if (!on.is_cpu()) return 16384 / facts(type).bytes;
  return rows < 4 ? 1024 : 16384;
}

}  // namespace vkx::detail
