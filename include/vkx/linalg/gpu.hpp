// The dispatches of an LU factorisation or a solve on a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <initializer_list>

#include "vkx/linalg/shaders.hpp"

namespace vkx::detail {

/// Up to this order, one workgroup factors a whole matrix in one dispatch.
inline constexpr std::int64_t medium_order_on_gpu = 64;

class gpu_lu {
 public:
  gpu_lu(shader_runner& gpu, const lu_code& code, std::int64_t order) : gpu_(gpu), code_(code), n_(order) {}

  /// Returns false, having done nothing, if the device lacks the type.
  bool factor(const factor_task& task) {
    using namespace lu_shader;
    const view& a = task.matrices;
    const view& orders =
        task.keeps_factors() ? task.permutation : task.exponents;  // a binding must not be empty
    const std::initializer_list<operand> all{
        {&a, task.keeps_factors()}, {&task.mantissas, true}, {&task.exponents, true}, {&orders, true}};
    if (n_ <= small_order_on_gpu) {
      const place whole{.row_stride = a.strides[1], .column_stride = a.strides[2]};
      return run(print<product_buffers, small>, static_cast<std::uint32_t>(n_), all, whole, 1);
    }
    for (std::int64_t corner = 0; corner < n_; corner += band_depth()) {
      const std::int64_t end = std::min(corner + band_depth(), n_);
      if (!run(print<product_buffers, panel>, 0, all, {.corner = corner, .depth = end - corner}, threads))
        return false;
      if (end < n_) eliminate(a, a, lower, corner, end);
    }
    return true;
  }

  bool solve(const solve_task& task) {
    using namespace lu_shader;
    const view& x = task.solutions;
    const bool has_sides = task.right_sides.memory != nullptr;
    if (!run(print<no_buffers, permute>, has_sides ? 1 : 0,
             {{&x, true}, {&task.permutation, false}, {has_sides ? &task.right_sides : &task.factors, false}},
             {}, n_ * task.columns())) {
      return false;
    }
    for (std::int64_t corner = 0; corner < n_; corner += band_depth())
      eliminate(x, task.factors, lower, corner, 0);
    for (std::int64_t corner = (n_ - 1) / band_depth() * band_depth(); corner >= 0; corner -= band_depth()) {
      eliminate(x, task.factors, task.is_homogeneous ? homogeneous_upper : upper, corner, 0);
    }
    return true;
  }

 private:
  using operand = shader_job::operand;

  struct place {
    std::int64_t corner = 0;
    std::int64_t depth = 0;
    std::int64_t from_row = 0;
    std::int64_t to_row = 0;
    std::int64_t from_column = 0;
    std::int64_t row_stride = 0;
    std::int64_t column_stride = 0;
  };

  /// A panel's invocations loop about n * depth^2 / 128 times. This keeps them far below the 65,535 at which
  /// lavapipe silently stops.
  std::int64_t band_depth() const {
    return n_ <= medium_order_on_gpu ? n_ : n_ <= 1024 ? 32 : n_ <= 4096 ? 16 : 8;
  }

  /// Solves one band of the target's rows, from a column on, and takes it out of the rows still unsolved.
  void eliminate(const view& target, const view& factors, lu_shader::band_variant triangle,
                 std::int64_t corner, std::int64_t from_column) {
    using namespace lu_shader;
    const std::int64_t end = std::min(corner + band_depth(), n_);
    const place band{corner, end - corner, triangle == lower ? end : 0, triangle == lower ? n_ : corner,
                     from_column};
    const std::initializer_list<operand> both{{&target, true}, {&factors, false}};
    const std::int64_t width = target.extents[2] - from_column;
    run(print<band_buffers, solve_band>, triangle, both, band, width);
    if (band.to_row > band.from_row) {
      run(print<band_buffers, subtract_band>, 0, both, band,
          divide_up(band.to_row - band.from_row, 4) * width);
    }
  }

  /// Runs a shader with that many invocations for each matrix.
  bool run(decltype(shader_job::print) printer, std::uint32_t variant,
           std::initializer_list<operand> operands, const place& where, std::int64_t invocations) {
    const shape& lead = operands.begin()->items->extents;
    const std::array arguments{
        n_,           lead[2],           where.corner,     where.depth,        where.from_row,
        where.to_row, where.from_column, where.row_stride, where.column_stride};
    return gpu_.dispatch({"lu",
                          printer,
                          &code_,
                          variant,
                          lead[0],
                          invocations,
                          lu_shader::threads,
                          {operands.begin(), operands.size()},
                          arguments});
  }

  shader_runner& gpu_;
  const lu_code& code_;
  std::int64_t n_;
};

}  // namespace vkx::detail
