// Takes blocks of a product that are complete from a thread's own memory to the outputs, through the sequel's
// kernel.
#pragma once

#include <cstdint>

#include "vkx/cpu/elementwise.hpp"
#include "vkx/products/cpu_pack.hpp"
#include "vkx/products/task.hpp"

namespace vkx::detail {

class block_finisher {
 public:
  /// The blocks lie in `sums`, with rows `pitch` elements apart, and are no larger than `limit`.
  block_finisher(const launch& finish, const view* value, const product_walks& axes, const view& sums,
                 std::int64_t pitch, block_size limit)
      : axes_(axes),
        outputs_(finish.outputs.size()),
        sums_(sums),
        pitch_(pitch),
        block_(block_walk(finish, value, limit)),
        runner_(finish, block_, limit, should_stream(finish) && inner_stride(axes.columns, 0) == 1) {}

  /// `start` is the offset of the block in the sums.
  VKX_OUTLINE void finish(const shape& batch, const index_range& rows, const index_range& columns,
                          std::int64_t start) {
    rows.for_each_run([&](std::int64_t rows_done, const shape& row, std::int64_t height) {
      columns.for_each_run([&](std::int64_t columns_done, const shape& column, std::int64_t length) {
        for (std::size_t i = 0; i < block_.operands.size(); ++i) {
          const std::size_t k = operand_for(i);
          block_.operands[i].offset = block_.operands[i].elements == &sums_
                                          ? start + rows_done * pitch_ + columns_done
                                          : axes_.batch.operands[k].offset_at(batch) +
                                                axes_.rows.operands[k].offset_at(row) +
                                                axes_.columns.operands[k].offset_at(column);
        }
        runner_.run({{0, 0}, height, length});
      });
    });
  }

 private:
  /// The product's walks have the factors between the outputs and the inputs.
  std::size_t operand_for(std::size_t own) const { return own < outputs_ ? own : own + 2; }

  walk block_walk(const launch& finish, const view* value, block_size limit) const {
    walk block{{limit.rows, limit.columns}, {}};
    for (std::size_t i = 0; i < finish.operand_count(); ++i) {
      const std::size_t k = operand_for(i);
      block.operands.push_back(
          &finish.operand(i) == value
              ? walk::operand{&sums_, 0, {pitch_, 1}}
              : walk::operand{
                    &finish.operand(i), 0, {inner_stride(axes_.rows, k), inner_stride(axes_.columns, k)}});
    }
    return block;
  }

  const product_walks& axes_;
  std::size_t outputs_;
  const view& sums_;
  std::int64_t pitch_;
  walk block_;
  block_runner runner_;
};

}  // namespace vkx::detail
