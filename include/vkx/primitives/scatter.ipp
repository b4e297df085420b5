// Brings a scatter to three axes and launches it. Here too are the gradients of gathers, which are scatters.
#pragma once

#include <array>
#include <cstdint>

#include "vkx/cpu/scatter.hpp"
#include "vkx/primitives/gpu_scatter.hpp"
#include "vkx/primitives/reduce.hpp"
#include "vkx/primitives/reshape.hpp"
#include "vkx/primitives/scatter.hpp"
#include "vkx/runtime/routine_call.hpp"

namespace vkx::detail {

/// Its inputs are the slices and the indices.
struct index_fold {
  static constexpr auto name = "scatter";

  int axis;
  const reducer* fold;
  folding how;

  bool operator==(const index_fold&) const = default;

  void run(step& turn) const {
    backend& executor = turn.executor;
    const view& whole = turn.results.push_back(allocate_view(executor, turn.space, fold->type));
    view slices = turn.input(0);
    if (slices.size == 0) return fill_with_zeros(executor, whole);
    const view indices = turn.dense_input(1);
    const std::int64_t after = row_major_strides(whole.extents)[axis];
    const std::int64_t before = whole.size / whole.extents[axis] / after;
    slices = reshaped(executor, slices, {before, indices.size, after});
    if (after > 1 && slices.strides[2] != 1) slices = dense_copy(executor, slices);
    const view list = *reshape_view(indices, {indices.size});
    routine_call<index_fold>{*this, executor}.run(std::array<const view*, 2>{&slices, &list},
                                                  *reshape_view(whole, {before, whole.extents[axis], after}));
  }

  void on_cpu(const launch& work) const {
    const dtype part = real_dtype(fold->type);
    const auto fold_with = how == folding::largest  ? index_folder<largest_word>::run
                           : part == dtype::float32 ? index_folder<plain_total<float, double>>::run
                           : part == dtype::float64 ? index_folder<compensated_total>::run
                           : facts(part).bytes == 4 ? index_folder<plain_total<std::uint32_t>>::run
                                                    : index_folder<plain_total<std::uint64_t>>::run;
    fold_with(backend_of(cpu()), *work.inputs[0], *work.inputs[1], *work.outputs[0],
              how == folding::signed_sum);
  }

  bool on_gpu(shader_runner& gpu, backend& executor, const launch& work) const {
    return gpu_scatter::run(gpu, executor, *fold, *work.inputs[0], *work.inputs[1], *work.outputs[0],
                            how == folding::signed_sum);
  }

  static void gradient(backward_step& turn) {
    turn.send(turn.input(0), gathered(turn.gradient, {&turn.input(1), 1},
                                      primitive_of<index_fold>(*turn.source).axis, gather_gradient));
  }
};

VKX_DEFINITION graph_value folded_by_index(const graph_value& slices, const graph_value& indices,
                                           const domain& whole, int axis, const reducer& fold, folding how) {
  return result_of(
      make_node(index_fold{axis, &fold, how}, whole, std::array{slices, indices}, index_fold::gradient));
}

VKX_DEFINITION graph_value offsets_in(const domain& whole) {
  return share(dense_view(whole, dtype::position, nullptr));
}

/// Sends the gradient of a gather, given the offsets from which it took each element.
inline void send_by_offsets(backward_step& turn, const graph_value& offsets) {
  const graph_value& whole = turn.input(0);
  turn.send(whole,
            reshaped(folded_by_index(turn.gradient, offsets, {{whole->size}, whole->size, whole->device}, 0,
                                     *whole->gradients->sum),
                     whole->extents));
}

VKX_DEFINITION void gather_gradient(backward_step& turn) {
  if (turn.gradient->size == 0) return;
  const graph_value& whole = turn.input(0);
  const int axis = primitive_of<gather>(*turn.source).axis;
  const array_ref<const graph_value> indices = array_ref(turn.source->inputs).from(1);
  if (indices.size() > 1) return send_by_offsets(turn, gathered(offsets_in(*whole), indices, axis, nullptr));
  turn.send(whole, folded_by_index(turn.gradient, indices[0], *whole, axis, *whole->gradients->sum));
}

VKX_DEFINITION void gather_along_gradient(backward_step& turn) {
  if (turn.gradient->size == 0) return;
  send_by_offsets(turn, gathered_along(gather_along::name, offsets_in(*turn.input(0)), turn.input(1),
                                       primitive_of<gather_along>(*turn.source).axis, nullptr));
}

}  // namespace vkx::detail
