// The dispatches of an LU factorisation or a solve on a GPU.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <initializer_list>

#include "vkx/linalg/shaders.hpp"

namespace vkx::detail {

class gpu_lu {
 public:
  gpu_lu(shader_runner& gpu, const lu_code& code, std::int64_t order)
      : gpu_(gpu), code_(code), n_(order), words_(facts(code.type).bytes / 4), band_(words_ < 4 ? 32 : 16) {}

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
      return run({"lu", print<product_buffers, small_order>, n_}, all, whole, 1, n_ * n_);
    }
    // A tall panel has to be narrow to fit the registers. Several then make a band, for the rest of the
    // matrix to take out at once.
    const std::int64_t team = std::min(power_of_two(n_), gpu_.features().max_workgroup / words_);
    const std::int64_t rows_each = divide_up(n_, team);
    const std::int64_t width = n_ * words_ <= 64
                                   ? power_of_two(n_)
                                   : std::max<std::int64_t>(32 / words_ / power_of_two(rows_each), 2);
    const shader panels{"lu panel", print<product_buffers, panel>, rows_each, width, team};
    for (std::int64_t band = 0; band < n_; band += std::max(band_, width)) {
      const std::int64_t band_end = std::min(band + std::max(band_, width), n_);
      for (std::int64_t corner = band; corner < band_end; corner += width) {
        const std::int64_t depth = std::min(width, band_end - corner);
        if (!run(panels, all, {corner, depth}, team, 4 * n_ * depth)) return false;
        eliminate(a, a, lower,
                  {.corner = corner, .depth = depth, .from_column = corner + depth, .to_column = band_end});
      }
      eliminate(a, a, lower,
                {.corner = band, .depth = band_end - band, .from_column = band_end, .to_column = n_});
    }
    return true;
  }

  bool solve(const solve_task& task) {
    using namespace lu_shader;
    const view& x = task.solutions;
    const bool has_sides = task.right_sides.memory != nullptr;
    if (!run({"lu permutation", print<no_buffers, permute>, has_sides ? 1 : 0},
             {{&x, true}, {&task.permutation, false}, {has_sides ? &task.right_sides : &task.factors, false}},
             {}, n_ * task.columns(), 2 * n_ * task.columns())) {
      return false;
    }
    const auto band_at = [&](std::int64_t corner) {
      return place{.corner = corner, .depth = std::min(band_, n_ - corner), .to_column = task.columns()};
    };
    for (std::int64_t corner = 0; corner < n_; corner += band_)
      eliminate(x, task.factors, lower, band_at(corner));
    for (std::int64_t corner = (n_ - 1) / band_ * band_; corner >= 0; corner -= band_)
      eliminate(x, task.factors, task.is_homogeneous ? homogeneous_upper : upper, band_at(corner));
    return true;
  }

 private:
  using operand = shader_job::operand;

  struct shader {
    const char* name;
    decltype(shader_job::print) print;
    std::int64_t variant = 0;
    std::int64_t held = 1;
    std::int64_t workgroup_size = 64;
  };

  struct place {
    std::int64_t corner = 0;
    std::int64_t depth = 0;
    std::int64_t from_row = 0;
    std::int64_t to_row = 0;
    std::int64_t from_column = 0;
    std::int64_t to_column = 0;
    std::int64_t row_stride = 0;
    std::int64_t column_stride = 0;
  };

  static std::int64_t power_of_two(std::int64_t least) {
    return static_cast<std::int64_t>(std::bit_ceil(static_cast<std::uint64_t>(least)));
  }

  /// Solves a band of the target's rows, in some columns, and takes it out of the rows still unsolved.
  void eliminate(const view& target, const view& factors, lu_shader::band_variant triangle, place band) {
    using namespace lu_shader;
    const std::int64_t width = band.to_column - band.from_column;
    if (width == 0) return;
    band.from_row = triangle == lower ? band.corner + band.depth : 0;
    band.to_row = triangle == lower ? n_ : band.corner;
    const std::int64_t rows = band.to_row - band.from_row;
    const std::initializer_list<operand> both{{&target, true}, {&factors, false}};
    run({"lu triangle", print<band_buffers, solve_band>, triangle, power_of_two(band.depth)}, both, band,
        width, band.depth * (2 * width + band.depth));
    const std::int64_t columns_each = width < 32 ? 1 : 4;
    if (rows > 0)
      run({"lu update", print<band_buffers, subtract_band>, columns_each}, both, band,
          divide_up(rows, 4) * divide_up(width, columns_each), rows * (2 * width + band.depth));
  }

  /// For each matrix, the shader has so many invocations, and moves so many elements.
  bool run(const shader& which, std::initializer_list<operand> operands, const place& where,
           std::int64_t invocations, std::int64_t elements) {
    const shape& lead = operands.begin()->items->extents;
    const std::array arguments{
        n_,           lead[2],           where.corner,    where.depth,      where.from_row,
        where.to_row, where.from_column, where.to_column, where.row_stride, where.column_stride};
    return gpu_.dispatch({which.name,
                          which.print,
                          &code_,
                          lead[0],
                          invocations,
                          which.workgroup_size,
                          {operands.begin(), operands.size()},
                          arguments,
                          std::array{which.variant, which.held},
                          4 * words_ * elements});
  }

  shader_runner& gpu_;
  const lu_code& code_;
  std::int64_t n_;
  std::int64_t words_;  // of an element
  std::int64_t band_;
};

}  // namespace vkx::detail
