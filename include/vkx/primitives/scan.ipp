// The CPU has a loop for scans along dense rows. Every other scan is Brent and Kung's tree, as elementwise
// launches on strided views: it fits any device's limits, and nothing in it waits for anything else.
#pragma once

#include <array>

#include "vkx/cpu/elementwise.hpp"
#include "vkx/primitives/scan.hpp"
#include "vkx/primitives/strided.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

struct scan {
  static constexpr auto name = "scan";

  const scan_code* code;
  int axis;

  bool operator==(const scan&) const = default;

  void run(step& turn) const {
    const bool has_rows = turn.executor.is_cpu() && axis == rank_of(turn.space.extents) - 1;
    const view input = has_rows ? turn.dense_input(0) : turn.input(0);
    const std::array inputs{&input};
    turn.give(input.type, inputs, [&](const view& result) {
      if (!has_rows) return by_pairs(turn.executor, input, result);
      execute_disjoint(turn.executor, {.space = result,
                                       .outputs = std::array{&result},
                                       .inputs = inputs,
                                       .method = &method,
                                       .parameters = code});
    });
  }

 private:
  static void on_cpu(const launch& work) {
    const auto& own = *static_cast<const scan_code*>(work.parameters);
    own.scan_rows(*work.inputs[0], *work.outputs[0], *own.fold, should_stream(work));
  }
  static constexpr routine method{name, on_cpu};

  /// The scan of the pairs' totals gives the odd places, and each even one is a step further.
  void by_pairs(backend& executor, const view& input, const view& output) const {
    const std::int64_t length = input.extents[axis];
    const auto part = [&](const view& whole, const range& places) {
      return mapped_view(whole, range_map(whole.extents, axis, places));
    };
    const auto combine = [&](const view& to, const view& a, const view& b) {
      execute_disjoint(executor, {to, code->combine, std::array{&to}, std::array{&a, &b}});
    };
    copy_disjoint(executor, part(output, {0, 1}), part(input, {0, 1}));
    if (length == 1) return;
    const view odd = part(output, {1, length, 2});
    const view totals = allocate_view(executor, odd, odd.type);
    const view running = allocate_view(executor, odd, odd.type);
    combine(totals, part(input, {0, length - 1, 2}), part(input, {1, length, 2}));
    by_pairs(executor, totals, running);
    copy_disjoint(executor, odd, running);
    combine(part(output, {2, length, 2}), part(running, {0, (length - 1) / 2}), part(input, {2, length, 2}));
  }
};

VKX_DEFINITION graph_value scanned(const scan_code& code, const graph_value& input, int axis,
                                   gradient_rule rule) {
  return result_of(make_node(scan{&code, axis}, *input, {&input, 1}, rule));
}

VKX_DEFINITION int scanned_axis(const node& source) { return primitive_of<scan>(source).axis; }

/// The same scan from the other end.
VKX_DEFINITION void cumulative_sum_gradient(backward_step& turn) {
  const auto& [code, axis] = primitive_of<scan>(*turn.source);
  const range backwards{.step = -1};
  turn.send(turn.input(0),
            sliced(scanned(*code, sliced(turn.gradient, axis, backwards), axis, cumulative_sum_gradient),
                   axis, backwards));
}

}  // namespace vkx::detail
