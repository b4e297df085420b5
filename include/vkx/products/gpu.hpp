// Products on a GPU: the walk that a tiled shader takes, and the size of its tiles.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <cstdlib>
#include <optional>

#include "vkx/codegen/dispatch_plan.hpp"
#include "vkx/codegen/glsl_function.hpp"
#include "vkx/products/shader.hpp"
#include "vkx/products/task.hpp"

namespace vkx::detail {

/// The longest sum of one dispatch. It bounds the loop, and the error of adding in order.
inline constexpr std::int64_t deepest_on_gpu = 1 << 15;

/// How far one element's terms may lie apart. The rest of a binding is for its neighbours.
constexpr std::int64_t reach_on_gpu(std::int64_t binding_bytes) { return binding_bytes / 4 * 3; }

class product_frame : public shader_frame {
 public:
  product_frame(const product_task& task, const launch& finish, const view* placeholder)
      : shader_frame{"matmul",     placeholder,
                     {},           {task.code, task.factors[0].widen, task.factors[1].widen},
                     print_frame,  plan_pass,
                     prepare_tiles},
        task_(task),
        corners_{task.corners(0, finish.space), task.corners(1, finish.space)},
        sources_{corners_.data(), &corners_[1]} {
    sources = sources_;
  }
  product_frame(const product_frame&) = delete;
  product_frame& operator=(const product_frame&) = delete;

 private:
  static const product_frame& own_of(const shader_frame& frame) {
    return static_cast<const product_frame&>(frame);
  }

  std::int64_t words() const { return facts(task_.code->type).bytes / 4; }

  VKX_COLD static shader_source print_frame(const shader_frame& frame, const shader_plan& shader) {
    using namespace glsl_text;
    const product_task& task = own_of(frame).task_;
    const int bytes = facts(task.code->type).bytes;
    const argument_layout layout = shader.layout();
    const int left = static_cast<int>(shader.outputs.size());
    shader_source source;
    const auto add_function = [&](std::string_view function, decltype(kernel::trace) trace,
                                  const small_vector<int>& inputs) {
      program traced(shader.device);
      trace(traced, {std::array{0, 1, 2}, {}, nullptr});
      source.text += function_printer(traced, inputs, std::array{bytes}, 0).print(function);
      source.uses = source.uses | traced.types();
    };
    add_function("plus_product", task.code->plus_product, {bytes, bytes, bytes});
    for (const int side : {0, 1}) {
      const factor_view& factor = task.factors.begin()[side];
      if (factor.widen != nullptr)
        add_function(join({"widen", left + side}), factor.widen->trace, {factor.elements.element_bytes()});
      source.text +=
          fill(factor.widen != nullptr
                   ? "$word load_$side(int at) { $word x; widen$k(load_one$k(at), x); return x; }\n"
                   : "$word load_$side(int at) { return load_one$k(at); }\n",
               {{"word", words_type(bytes)}, {"side", side == 0 ? "left" : "right"}, {"k", left + side}});
    }
    int id = constant_layout::first_access + layout.operands;
    for (const char* constant : product_shader::constants)
      source.text +=
          fill("layout(constant_id = $id) const int $name = 1;\n", {{"id", id++}, {"name", constant}});
    source.text += fill(product_shader::skeleton, {{"word", words_type(bytes)},
                                                   {"size", usual_workgroup},
                                                   {"slice", 16 / own_of(frame).words()},
                                                   {"left", left},
                                                   {"right", left + 1},
                                                   {"left_offset", layout.offset(left)},
                                                   {"right_offset", layout.offset(left + 1)},
                                                   {"right_stride", layout.row_stride(left + 1)},
                                                   {"first_axis", layout.outer_axis(0)},
                                                   {"words_an_axis", 2 + layout.operands},
                                                   {"row_length", argument_layout::row_length},
                                                   {"row_quads", argument_layout::row_quads},
                                                   {"row_divider", argument_layout::row_divider}});
    return source;
  }

  /// One walk over all four kinds of axis. Only the columns keep an axis that is not there.
  static std::optional<pass> plan_pass(const shader_frame& frame, const shader_plan& shader) {
    const product_frame& own = own_of(frame);
    const product_walks axes(own.task_, own.corners_[0].extents, shader.outputs, shader.inputs);
    pass whole{{{}, axes.batch.operands}};
    for (walk::operand& each : whole.plan.operands) each.strides = {};
    std::size_t kind = own.axes_.size();
    for (const walk* part : {&axes.depth, &axes.batch, &axes.rows, &axes.columns}) {
      const int rank = own.axes_[--kind] = part->size() > 1 || part == &axes.columns ? part->rank() : 0;
      if (whole.plan.rank() + rank > max_rank) return {};
      for (int axis = 0; axis < rank; ++axis) {
        whole.plan.extents.push_back(part->extents[axis]);
        for (std::size_t i = 0; i < part->operands.size(); ++i)
          whole.plan.operands[i].strides.push_back(part->operands[i].strides[axis]);
      }
    }
    own.left_ = shader.outputs.size();
    whole.whole_axes = (1U << own.axes_[3]) - 1;
    whole.discount = std::clamp<std::int64_t>(axes.depth.size(), 1, 16 / own.words() / own.words());
    return whole;
  }

  /// The largest tile that leaves work for the whole device, in a shape that suits the result's.
  static void prepare_tiles(const shader_frame& frame, const shader_features& device, const pass& work,
                            dispatch_plan& dispatch) {
    const product_frame& own = own_of(frame);
    const auto [column_axes, row_axes, batch_axes, depth_axes] = own.axes_;
    const walk& plan = work.plan;
    const auto extent_of = [&](int first, int count) {
      return checked_size("matmul", array_ref(plan.extents.data() + first, static_cast<std::size_t>(count)));
    };
    const std::int64_t matrices = extent_of(depth_axes, batch_axes);
    const std::int64_t rows = extent_of(depth_axes + batch_axes, row_axes);
    const std::int64_t quads = extent_of(plan.rank() - column_axes, column_axes - 1) * work.row_quads();
    const std::int64_t across = std::min<std::int64_t>(
        static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(quads))), 16);
    const std::int64_t down = usual_workgroup / across;
    std::int64_t held_rows = std::min(own.words() < 4 ? 8 : 4, static_cast<int>(across));
    std::int64_t held_quads = own.words() == 1 && quads > across ? 2 : 1;
    const auto tiles = [&] {
      return matrices * divide_up(rows, down * held_rows) * divide_up(quads, across * held_quads);
    };
    while (held_rows > 1 && down * held_rows >= 2 * rows) held_rows /= 2;
    while (4 * tiles() * usual_workgroup < device.wanted_invocations && held_rows * held_quads > 2)
      (held_quads > 1 ? held_quads : held_rows) /= 2;

    const auto is_along_depth = [&, last = depth_axes - 1](std::size_t operand, int other_axis) {
      const shape& strides = plan.operands[operand].strides;
      return last >= 0 && std::abs(strides[last]) <= std::abs(strides[other_axis]) ? 1 : 0;
    };
    dispatch.groups = tiles();
    dispatch.constants[constant_layout::outer_axes] =
        static_cast<std::uint32_t>(plan.rank() - 1 - depth_axes);
    dispatch.constants[constant_layout::flat] = 0;
    for (const std::int64_t constant : std::array<std::int64_t, product_shader::constants.size()>{
             column_axes - 1, row_axes, batch_axes, depth_axes, across, held_rows, held_quads,
             row_axes == 0 ? 1 : is_along_depth(own.left_, plan.rank() - 1 - column_axes),
             is_along_depth(own.left_ + 1, plan.rank() - 1)})
      dispatch.constants.push_back(static_cast<std::uint32_t>(constant));
  }

  const product_task& task_;
  std::array<view, 2> corners_;
  std::array<const view*, 2> sources_;
  // What `plan_pass` leaves for its pieces.
  mutable std::array<int, 4> axes_{};  // how many the columns, the rows, the batch and the depth have
  mutable std::size_t left_ = 0;
};

inline bool multiply_on_gpu(shader_runner& gpu, const launch& work) {
  const auto& job = *static_cast<const product_job*>(work.parameters);
  const product_task task = product_job::task_of(work);
  if (task.sizes().depth > deepest_on_gpu) return false;
  const product_frame frame(task, job.finish, job.value);
  launch framed = job.finish;
  framed.frame = &frame;
  return gpu.run(framed);
}

}  // namespace vkx::detail
