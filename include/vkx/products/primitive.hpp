// The primitive behind all dense products. It runs its sequel on each finished tile, so the product itself is
// never stored; and it cuts a long sum into parts where one pass would be too narrow or reach too far.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstdlib>

#include "vkx/core/axis_map.hpp"
#include "vkx/products/cpu.hpp"
#include "vkx/products/gpu.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

/// One axis of the sum, as parts of `length` and perhaps a shorter one.
struct depth_split {
  std::int64_t label = no_label;
  std::int64_t extent = 1;
  std::int64_t length = 1;

  /// It depends on shapes, strides and the kind of device alone, so a result repeats bit for bit.
  depth_split(const backend& executor, const product_task& task, std::int64_t results) {
    const auto& [a, b] = task.factors;
    if (std::max({a.labels.size(), b.labels.size(), task.labels.size()}) == max_rank) return;
    const std::int64_t depth = task.sizes().depth;
    std::int64_t reach = 0;
    std::int64_t widest = -1;
    for (int axis = 0; axis < rank_of(a.labels); ++axis) {
      const std::int64_t own = a.labels[axis];
      if (own == no_label || has_label(task.labels, own)) continue;
      const std::int64_t bytes =
          (a.elements.extents[axis] - 1) * std::max(std::abs(a.stride_of(own)) * a.elements.element_bytes(),
                                                    std::abs(b.stride_of(own)) * b.elements.element_bytes());
      reach += bytes;
      if (bytes <= widest) continue;
      widest = bytes;
      label = own;
      extent = a.elements.extents[axis];
    }
    // For parallel work, with no more partial sums than the factors have elements.
    std::int64_t parts = executor.is_cpu() ? std::min((1 << 14) / results, depth / 4096)
                                           : std::min((1 << 18) / results, depth / 512);
    parts = std::min(parts, (a.elements.size + b.elements.size) / results);
    if (!executor.is_cpu())
      parts = std::max({parts, divide_up(depth, deepest_on_gpu),
                        divide_up(reach, reach_on_gpu(executor.binding_bytes()))});
    length = divide_up(extent, std::clamp<std::int64_t>(parts, 1, extent));
  }

  bool is_needed() const { return length < extent; }
  std::int64_t parts() const { return divide_up(extent, length); }

  /// `count` parts of `each` from part `first` on, along a new first axis of the factors and the result.
  product_task of(product_task task, std::int64_t first, std::int64_t count, std::int64_t each) const {
    std::int64_t part_label = 0;
    while (has_label(task.factors[0].labels, part_label) || has_label(task.factors[1].labels, part_label))
      ++part_label;
    if (count == 1) part_label = no_label;
    for (factor_view& factor : task.factors) {
      view& own = factor.elements;
      const int axis = axis_labelled(factor.labels, label);
      own.offset += first * length * own.strides[axis];
      own.size = own.size / extent * count * each;
      own.extents[axis] = each;
      if (each == 1) factor.labels[axis] = no_label;
      own.strides = led_by(length * own.strides[axis], own.strides);
      own.extents = led_by(count, own.extents);
      factor.labels = led_by(part_label, factor.labels);
    }
    task.labels = led_by(part_label, task.labels);
    return task;
  }

  static shape led_by(std::int64_t first, const shape& rest) {
    shape all{first};
    for (const std::int64_t each : rest) all.push_back(each);
    return all;
  }
};

struct product {
  static constexpr auto name = "matmul";

  const product_code* code;
  std::array<shape, 2> labels;
  std::array<const kernel*, 2> widen;
  shape result;

  bool operator==(const product&) const = default;

  void run(step& turn) const {
    backend& executor = turn.executor;
    const product_task task{
        code, {{{turn.input(0), labels[0], widen[0]}, {turn.input(1), labels[1], widen[1]}}}, result};
    if (turn.space.size == 0 || task.sizes().depth == 0)
      return fill_with_zeros(executor,
                             turn.results.push_back(allocate_view(executor, turn.space, code->type)));
    const sequel* const next = turn.claim_sequel(code->type);
    const std::array factors{&task.factors[0].elements, &task.factors[1].elements};
    if (next != nullptr && next->can_run_beside(factors) && may_fuse(executor, task, next->work)) {
      const product_job job{task, next->work, next->value};
      if (executor.run(launch_for(job, factors))) return;
    }
    const view& sums = turn.results.push_back(allocate_view(executor, turn.space, code->type));
    multiply_into(executor, task, sums);
    if (next != nullptr) next->run_on(executor, sums);
  }

 private:
  static constexpr routine method{name, multiply_on_cpu, multiply_on_gpu};

  static launch launch_for(const product_job& job, array_ref<const view* const> factors) {
    return {.space = job.finish.space,
            .code = job.finish.code,
            .outputs = job.finish.outputs,
            .inputs = factors,
            .method = &method,
            .parameters = &job};
  }

  static bool may_fuse(const backend& executor, const product_task& task, const launch& next) {
    // The CPU's loops for these only store.
    const product_sizes sizes = task.sizes();
    if (executor.is_cpu() && next.code != nullptr &&
        (suits_lanes(task) || sizes.rows == 1 || sizes.columns == 1))
      return false;
    return !depth_split(executor, task, next.space.size).is_needed();
  }

  /// `sums` is new, and dense.
  static void multiply_into(backend& executor, const product_task& task, const view& sums) {
    const depth_split split(executor, task, sums.size);
    if (!split.is_needed()) {
      const view value = discarded_output(sums, sums.type);
      const std::array outputs{&sums};
      const std::array inputs{&value};
      const launch copy{sums, nullptr, outputs, inputs};
      const product_job job{task, copy, &value};
      return execute_disjoint(
          executor, launch_for(job, std::array{&task.factors[0].elements, &task.factors[1].elements}));
    }
    const view partials = allocate_view(
        executor, checked_domain(name, depth_split::led_by(split.parts(), sums.extents), sums.device),
        sums.type);
    const auto multiply_parts = [&](std::int64_t first, std::int64_t count, std::int64_t each) {
      const slice_item some = range{first, first + count};
      multiply_into(executor, split.of(task, first, count, each),
                    mapped_view(partials, slice_map(partials.extents, {&some, 1})));
    };
    const std::int64_t whole_parts = split.extent / split.length;
    multiply_parts(0, whole_parts, split.length);
    if (whole_parts < split.parts()) multiply_parts(whole_parts, 1, split.extent % split.length);
    const view total = *reshape_view(sums, depth_split::led_by(1, sums.extents));
    const std::array outputs{&total};
    const std::array inputs{&partials};
    launch add_up{partials, nullptr, outputs, inputs};
    set_fold(add_up, *task.code->sum_of_products.fold);
    execute_disjoint(executor, add_up);
  }
};

}  // namespace vkx::detail
