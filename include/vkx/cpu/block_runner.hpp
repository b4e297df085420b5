// Runs a kernel over two-dimensional blocks, packing into tiles the operands that are not dense.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <new>

#include "vkx/core/walk.hpp"
#include "vkx/cpu/blocks.hpp"
#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/dense_runner.hpp"

namespace vkx::detail {

class block_runner {
 public:
  block_runner(const launch& work, const walk& plan, block_size limit, bool stream)
      : plan_(plan),
        outputs_(work.outputs.size()),
        copies_(work.code == nullptr),
        joins_rows_(limit.joins_rows),
        dense_(work, stream, memory_),
        tiles_(memory_.take<tile>(plan.operands.size())) {
    for (std::size_t i = 0; i < plan.operands.size(); ++i) {
      tile* const made = new (tiles_ + i) tile{};
      if (is_dense_in_block(plan, plan.operands[i], joins_rows_)) continue;
      made->is_repeated = i >= outputs_ && repeats_along_rows(work, plan, plan.operands[i]);
      if (made->is_repeated) dense_.hold_still(i);
      const auto bytes = limit.rows * (made->is_repeated ? dense_runner::repeats : limit.columns) *
                         plan.operands[i].elements->element_bytes();
      made->first = memory_.take<std::byte>(static_cast<std::size_t>(bytes));
    }
  }

  /// Whether an input is one value along each of some long rows, so that a short tile can stand for a row.
  static bool repeats_along_rows(const launch& work, const walk& plan, const walk::operand& input) {
    return work.code != nullptr && input.strides[plan.rank() - 1] == 0 &&
           plan.extents[plan.rank() - 1] > dense_runner::repeats;
  }

  static bool is_dense_in_block(const walk& plan, const walk::operand& operand, bool joins_rows) {
    const int last = plan.rank() - 1;
    return operand.elements->memory && operand.strides[last] == 1 &&
           (!joins_rows || plan.extents[last - 1] == 1 || operand.strides[last - 1] == plan.extents[last]);
  }

  scratch& memory() { return memory_; }

  VKX_OUTLINE void run(const block_place& block, bool condenses = false) {
    const auto& [index, rows, columns] = block;
    const std::size_t operands = plan_.operands.size();
    for (std::size_t i = 0; i < operands; ++i) prepare(i, index, rows, columns);
    for (std::int64_t row = 0; row < (joins_rows_ ? 1 : rows); ++row) {
      for (std::size_t i = 0; i < operands; ++i) dense_.pointers[i] = tiles_[i].dense.at(row, 0);
      condenses ? dense_.run_condensing(columns) : dense_.run(joins_rows_ ? rows * columns : columns);
    }
    for (std::size_t i = 0; i < outputs_; ++i) {
      const view& output = *plan_.operands[i].elements;
      if (tiles_[i].first == nullptr || !output.memory) continue;
      copy_block(output.element_bytes(), layout_of(i, tiles_[i].offset), tiles_[i].dense, rows, columns);
    }
  }

  /// Runs a block, and says where an output without storage has its values, in dense rows.
  block_layout values(std::size_t output, const block_place& block, bool condenses) {
    if (!copies_) {
      run(block, condenses);
      return tiles_[output].dense;
    }
    prepare(outputs_, block.index, block.rows, block.columns);
    return tiles_[outputs_].dense;
  }

 private:
  struct tile {
    std::byte* first = nullptr;  // null if the operand is used where it lies
    block_layout dense{};
    std::int64_t offset = std::numeric_limits<std::int64_t>::min();
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    bool is_repeated = false;
  };

  block_layout layout_of(std::size_t i, std::int64_t offset) const {
    const walk::operand& operand = plan_.operands[i];
    const int bytes = operand.elements->element_bytes();
    return {operand.elements->memory->host + offset * bytes, operand.strides[plan_.rank() - 2] * bytes,
            operand.strides[plan_.rank() - 1] * bytes};
  }

  void prepare(std::size_t i, const shape& index, std::int64_t rows, std::int64_t columns) {
    const walk::operand& operand = plan_.operands[i];
    const std::int64_t offset = operand.offset_at(index);
    tile& own = tiles_[i];
    if (own.first == nullptr) {
      own.dense = layout_of(i, offset);
      return;
    }
    if (own.is_repeated) columns = dense_runner::repeats;
    // A broadcast operand often gives the same tile again.
    if (offset == own.offset && rows <= own.rows && columns == own.columns) return;
    const int bytes = operand.elements->element_bytes();
    own = {own.first, {own.first, columns * bytes, bytes}, offset, rows, columns, own.is_repeated};
    if (i < outputs_) return;
    if (operand.elements->memory) {
      copy_block(bytes, own.dense, layout_of(i, offset), rows, columns);
    } else {
      fill_positions(own, operand.strides);
    }
  }

  void fill_positions(const tile& own, const shape& strides) const {
    const std::int64_t step = strides[plan_.rank() - 1];
    for (std::int64_t row = 0; row < own.rows; ++row) {
      std::int64_t position = own.offset + row * strides[plan_.rank() - 2];
      std::byte* at = own.dense.at(row, 0);
      for (std::int64_t left = own.columns; left > 0; --left, position += step, at += sizeof position) {
        std::memcpy(at, &position, sizeof position);
      }
    }
  }

  const walk& plan_;
  std::size_t outputs_;
  bool copies_;
  bool joins_rows_;
  scratch memory_;
  dense_runner dense_;
  tile* tiles_;
};

}  // namespace vkx::detail
