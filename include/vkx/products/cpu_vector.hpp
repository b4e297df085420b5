// A matrix times a vector on the CPU. Each element of the matrix is used once, so it is read where it lies.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/cpu/threads.hpp"
#include "vkx/products/cpu_factor.hpp"

namespace vkx::detail {

/// Returns false, having done nothing, unless one factor is a vector and the other is dense along some axis.
/// Operand 0 is the result, 1 the vector and 2 the matrix.
VKX_OUTLINE bool multiplied_by_vector(const product_task& task, const product_walks& axes) {
  const bool is_along_depth = inner_stride(axes.depth, 2) == 1;
  if (axes.rows.size() > 1 || axes.columns.rank() + axes.depth.rank() > 2 ||
      inner_stride(axes.columns, 0) != 1 || task.factors[1].widen != nullptr ||
      !(is_along_depth || inner_stride(axes.columns, 2) == 1))
    return false;
  const product_code& code = *task.code;
  const std::int64_t bytes = facts(code.type).bytes;
  const std::int64_t columns = axes.columns.size();
  const std::int64_t depth = axes.depth.size();
  const std::int64_t column_step = inner_stride(axes.columns, 2) * bytes;
  const std::int64_t piece = is_along_depth ? 64 : 8192 / bytes;  // of the result
  const std::int64_t pieces = divide_up(columns, piece);
  const walk one_row{{1}, {{nullptr, 0, {0}}, {nullptr, 0, {0}}}};
  share_elements(axes.batch.size() * pieces, axes.batch.size() * columns * depth / 4,
                 [&](std::int64_t first, std::int64_t end) {
                   packed_factor vector(1, task.factors[0], code.type, depth);
                   vector.choose_rows({one_row, 0, 1});
                   for (std::int64_t unit = first; unit < end; ++unit) {
                     const shape batch = index_at(unit / pieces, axes.batch.extents);
                     if (unit == first || unit % pieces == 0) {
                       vector.pack(vector.place_for(0), depth, axes.corner(1, batch), {axes.depth, 0, depth});
                       vector.widen(depth);
                     }
                     const std::int64_t column = unit % pieces * piece;
                     const std::int64_t count = std::min(piece, columns - column);
                     const std::byte* const matrix = axes.corner(2, batch) + column * column_step;
                     std::byte* const result = axes.corner(0, batch) + column * bytes;
                     is_along_depth
                         ? code.matrix_by_vector({matrix, column_step, count, depth, vector.at(0), result})
                         : code.vector_by_matrix({matrix, inner_stride(axes.depth, 2) * bytes, depth, count,
                                                  vector.at(0), result});
                   }
                 });
  return true;
}

}  // namespace vkx::detail
