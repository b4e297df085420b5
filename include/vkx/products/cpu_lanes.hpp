// A batch of small matrices on the CPU: a few vectors' worth of them are turned so that each has a lane.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/cpu/threads.hpp"
#include "vkx/products/cpu_factor.hpp"

namespace vkx::detail {

inline bool suits_lanes(const product_task& task) {
  const product_sizes sizes = task.sizes();
  return sizes.are_small() && sizes.batch >= task.code->width &&
         std::max(sizes.rows, sizes.columns) * sizes.depth < 256;
}

/// The walk over one matrix of an operand, in row-major order.
inline walk matrix_walk(const walk& down, const walk& across, std::size_t operand) {
  walk both{{down.size(), across.size()},
            {{nullptr, 0, {inner_stride(down, operand), inner_stride(across, operand)}}}};
  if (both.operands[0].strides[0] == both.operands[0].strides[1] * across.size() || down.size() == 1)
    both = {{both.size()}, {{nullptr, 0, {both.operands[0].strides[1]}}}};
  return both;
}

/// Copies so many matrices of a factor into their lanes, or those of the result out of theirs. They begin
/// `start` places along the batch from `index`.
inline void turn_matrices(const walk& batch, std::size_t operand, const shape& index, std::int64_t start,
                          const walk& matrix, std::int64_t lanes, std::byte* turned, std::int64_t width) {
  const view& elements = *batch.operands[operand].elements;
  const std::int64_t bytes = elements.element_bytes();
  const std::int64_t apart = inner_stride(batch, operand);
  const std::int64_t length = matrix.extents[matrix.rank() - 1];
  for (std::int64_t done = 0, row = 0; done < matrix.size(); done += length, ++row) {
    const std::int64_t offset =
        batch.operands[operand].offset_at(index) + start * apart + row * matrix.operands[0].strides[0];
    std::byte* const home = elements.memory->host + offset * bytes;
    std::byte* const own = turned + done * width * bytes;
    const std::int64_t step = inner_stride(matrix, 0) * bytes;
    if (operand == 0) {
      copy_block(elements.element_bytes(), {home, apart * bytes, step}, {own, bytes, width * bytes}, lanes,
                 length);
    } else {
      copy_block(elements.element_bytes(), {own, width * bytes, bytes}, {home, step, apart * bytes}, length,
                 lanes);
    }
  }
}

/// The rows, the columns and the depth are one axis each. Operand 0 is the result, and 1 and 2 are the
/// factors.
VKX_OUTLINE void multiply_in_lanes(const product_task& task, const product_walks& axes) {
  const product_code& code = *task.code;
  const std::array matrices{matrix_walk(axes.rows, axes.columns, 0), matrix_walk(axes.rows, axes.depth, 1),
                            matrix_walk(axes.depth, axes.columns, 2)};
  const std::int64_t count = axes.batch.size();
  constexpr std::int64_t tile_bytes = 24 << 10;  // all three fit the first-level cache
  const std::int64_t bytes_each =
      (matrices[0].size() + matrices[1].size() + matrices[2].size()) * facts(code.type).bytes;
  const std::int64_t width = (tile_bytes / bytes_each / code.width | 1) * code.width;
  share_elements(
      divide_up(count, width), count * (matrices[0].size() + matrices[1].size()),
      [&](std::int64_t first, std::int64_t end) {
        const view sums = working_memory(matrices[0].size() * width, code.type);
        std::array factors{packed_factor(1, task.factors[0], code.type, matrices[1].size() * width),
                           packed_factor(2, task.factors[1], code.type, matrices[2].size() * width)};
        for (std::size_t k = 1; k < 3; ++k) factors[k - 1].clear(0, matrices[k].size() * width);
        const index_range own{axes.batch, first * width, std::min(end * width, count) - first * width};
        own.for_each_run([&](std::int64_t /*done*/, const shape& index, std::int64_t length) {
          for (std::int64_t start = 0; start < length; start += width) {
            const std::int64_t lanes = std::min(width, length - start);
            for (std::size_t k = 1; k < 3; ++k) {
              turn_matrices(axes.batch, k, index, start, matrices[k], lanes, factors[k - 1].place_for(0),
                            width);
              factors[k - 1].widen(matrices[k].size() * width);
            }
            code.multiply_lanes({factors[0].at(0), factors[1].at(0), sums.host_address(), axes.rows.size(),
                                 axes.columns.size(), axes.depth.size(), width});
            turn_matrices(axes.batch, 0, index, start, matrices[0], lanes, sums.host_address(), width);
          }
        });
      });
}

}  // namespace vkx::detail
