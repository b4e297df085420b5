// Launches sorts and searches. A row that is too long for a GPU to bind goes to the CPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vkx/cpu/threads.hpp"
#include "vkx/primitives/gather.hpp"
#include "vkx/primitives/gpu_order.hpp"
#include "vkx/primitives/order.hpp"
#include "vkx/runtime/routine_call.hpp"

namespace vkx::detail {

struct sort_rows {
  static constexpr auto name = "sort";

  const sort_code* code;
  bool is_descending;

  bool operator==(const sort_rows&) const = default;

  void run(step& turn) const {
    const view input = turn.dense_input(0);
    const std::array inputs{&input};
    const routine_call<sort_rows> call{*this, turn.executor};
    turn.give(code->gives_places ? dtype::uint32 : input.type, inputs,
              [&](const view& result) { call.run(inputs, result); });
  }

  void on_cpu(const launch& work) const {
    code->on_cpu({*work.inputs[0], *work.outputs[0], is_descending, code->gives_places}, backend_of(cpu()));
  }

  bool on_gpu(shader_runner& gpu, backend& executor, const launch& work) const {
    const sort_task task{*work.inputs[0], *work.outputs[0], is_descending, code->gives_places};
    if (!item_fits(executor, task.length() * task.input.element_bytes())) return false;
    const view rows = *reshape_view(task.input, {task.rows(), task.length()});
    const view output = *reshape_view(task.output, {task.rows(), task.kept()});
    const view keys = allocate_view(executor, rows, code->keys->output_types[0]);
    if (!gpu.run({rows, code->keys, std::array{&keys}, std::array{&rows}})) return false;
    const view places = code->gives_places ? output : allocate_view(executor, output, dtype::uint32);
    gpu_order::sort(gpu, executor, keys, places, is_descending);
    if (code->gives_places) return true;
    const view in_order = *gather_along{1}.apply(rows, {output, {&places, 1}});
    return gpu.run({output, nullptr, std::array{&output}, std::array{&in_order}});
  }
};

/// Its inputs are the sorted keys and the wanted ones.
struct search {
  static constexpr auto name = "searchsorted";

  bool takes_equal;

  bool operator==(const search&) const = default;

  void run(step& turn) const {
    const view sorted = turn.dense_input(0);
    const view wanted = turn.dense_input(1);
    const view& found = turn.results.push_back(allocate_view(turn.executor, turn.space, dtype::uint32));
    if (sorted.size == 0) return fill_with_zeros(turn.executor, found);
    routine_call<search>{*this, turn.executor}.run(std::array{&sorted, &wanted}, found);
  }

  void on_cpu(const launch& work) const {
    share_elements(work.space.size, 16 * work.space.size, [&](std::int64_t first, std::int64_t end) {
      work.inputs[0]->element_bytes() == 4 ? bisect<std::uint32_t>(work, first, end)
                                           : bisect<std::uint64_t>(work, first, end);
    });
  }

  bool on_gpu(shader_runner& gpu, backend& executor, const launch& work) const {
    using namespace gpu_order;
    const view& list = *work.inputs[0];
    if (!item_fits(executor, list.size * list.element_bytes())) return false;
    const std::int64_t count = work.space.size;
    const std::array views{shared_by(count, list), *reshape_view(*work.inputs[1], {count}),
                           *reshape_view(*work.outputs[0], {count})};
    const std::array<shader_job::operand, 3> operands{
        {{views.data(), false}, {&views[1], false}, {&views[2], true}}};
    return gpu.dispatch({.name = name,
                         .print = print<bisection, gpu_order::search>,
                         .items = count,
                         .operands = operands,
                         .arguments = std::array<std::int64_t, 2>{list.size, takes_equal ? 1 : 0},
                         .bytes_each = 256});
  }

 private:
  /// Several searches take each step together, and without a branch, so that their waits for memory overlap.
  template <class Key>
  void bisect(const launch& work, std::int64_t first, std::int64_t end) const {
    constexpr std::int64_t together = 32;
    const auto* const sorted = reinterpret_cast<const Key*>(work.inputs[0]->host_address());
    const auto* const wanted = reinterpret_cast<const Key*>(work.inputs[1]->host_address());
    auto* const found = reinterpret_cast<std::uint32_t*>(work.outputs[0]->host_address());
    for (; first < end; first += together) {
      const std::int64_t last = std::min(first + together, end);
      std::fill(found + first, found + last, 0);
      for (auto open = static_cast<std::uint32_t>(work.inputs[0]->size + 1); open > 1; open -= open / 2) {
        for (std::int64_t i = first; i < last; ++i) {
          const Key key = sorted[found[i] + open / 2 - 1];
          found[i] += open / 2 * static_cast<std::uint32_t>(takes_equal ? key <= wanted[i] : key < wanted[i]);
        }
      }
    }
  }
};

VKX_DEFINITION graph_value sorted_rows(const sort_code& code, const graph_value& input, std::int64_t kept,
                                       bool is_descending) {
  const domain space = checked_domain(
      sort_rows::name, with_extent(input->extents, rank_of(input->extents) - 1, kept), input->device);
  return result_of(make_node(sort_rows{&code, is_descending}, space, std::array{stopped(input)}, nullptr), 0,
                   space, code.gives_places ? dtype::uint32 : input->type, nullptr);
}

VKX_DEFINITION graph_value counts_before(const graph_value& sorted_keys, const graph_value& wanted_keys,
                                         bool takes_equal) {
  return result_of(
      make_node(search{takes_equal}, *wanted_keys, std::array{sorted_keys, wanted_keys}, nullptr), 0,
      *wanted_keys, dtype::uint32, nullptr);
}

}  // namespace vkx::detail
