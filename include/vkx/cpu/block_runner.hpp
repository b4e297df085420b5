// Runs a kernel over two-dimensional blocks, packing into tiles the operands that are not dense.
#pragma once

#include <cstdint>
#include <cstring>
#include <limits>
#include <new>

#include "vkx/core/overlap.hpp"
#include "vkx/cpu/dense_runner.hpp"
#include "vkx/cpu/operand_blocks.hpp"

namespace vkx::detail {

inline bool works_in_place(const launch& work) {
  for (const view* output : work.outputs) {
    for (const view* input : work.inputs) {
      if (output->memory && reads_in_place(*input, *output)) return true;
    }
  }
  return false;
}

class block_runner {
 public:
  block_runner(const launch& work, const walk& plan, block_size limit, bool stream)
      : plan_(plan),
        outputs_(work.outputs.size()),
        operands_(outputs_ + work.inputs.size()),
        copies_(work.code == nullptr),
        joins_rows_(limit.joins_rows),
        dense_(work, stream, memory_),
        tiles_(memory_.take<tile>(operands_)) {
    if (!works_in_place(work)) dense_.allow_overlap();
    for (std::size_t i = 0; i < operands_; ++i) {
      tile* const made = new (tiles_ + i) tile{};
      if (is_dense_in_block(plan, plan.operands[i], joins_rows_)) {
        const std::int64_t row_stride = plan.operands[i].strides[plan.rank() - 2];
        const bool has_gaps = limit.rows > 1 && row_stride > limit.columns;
        has_gaps ? dense_.early_reads.offer(i, limit.columns, row_stride) : dense_.early_reads.offer(i);
        continue;
      }
      made->copies = joins_rows_ ? 0 : copies_for_a_row(work, plan, i);
      if (made->copies > 0) dense_.set_invariant(i, made->copies);
      made->twin = earlier_twin(i);
      if (made->twin != nullptr) continue;
      const std::int64_t rows = limit.rows + (made->copies == 1 ? work.code->width : 0);
      const auto bytes = static_cast<std::size_t>(
          rows * pitch(*made, limit.columns, plan.operands[i].elements->element_bytes()));
      made->first = memory_.take<std::byte>(bytes);
      if (made->copies == 1) std::memset(made->first, 0, bytes);
    }
  }

  /// If an input is one value along each row, how many copies of that can stand for the row. Otherwise 0.
  static std::int64_t copies_for_a_row(const launch& work, const walk& plan, std::size_t operand) {
    const std::size_t outputs = work.outputs.size();
    if (work.code == nullptr || operand < outputs || operand >= outputs + work.inputs.size()) return 0;
    const auto is_level = [&](std::size_t input) {
      return !work.inputs[input]->gathers && plan.operands[outputs + input].strides[plan.rank() - 1] == 0;
    };
    if (!is_level(operand - outputs)) return 0;
    bool hoists = work.code->may_be_invariant(operand - outputs);
    for (std::size_t i = 0; hoists && i < work.inputs.size(); ++i)
      hoists = !work.code->may_be_invariant(i) || is_level(i);
    if (hoists) return 1;
    return plan.extents[plan.rank() - 1] > dense_runner::repeats ? dense_runner::repeats : 0;
  }

  /// Whether the operand needs no tile.
  static bool is_dense_in_block(const walk& plan, const walk::operand& operand, bool joins_rows) {
    return !operand.elements->gathers && has_dense_strides(plan, operand, joins_rows);
  }

  scratch& memory() { return memory_; }

  VKX_OUTLINE void run(const block_place& block, bool folds_partly = false) {
    const auto& [index, rows, columns] = block;
    for (std::size_t i = 0; i < operands_; ++i) prepare(i, block);
    point_at(0);
    if (folds_partly) {
      dense_.run_partial_fold(rows, columns);
    } else if (joins_rows_) {
      dense_.run(rows * columns);
    } else if (!dense_.run_together(rows, columns)) {
      for (std::int64_t row = 0; row < rows; ++row) {
        point_at(row);
        dense_.run(columns);
      }
    }
    for (std::size_t i = 0; i < outputs_; ++i) {
      const view& output = *plan_.operands[i].elements;
      if (tiles_[i].first == nullptr || !output.memory) continue;
      copy_block(output.element_bytes(), layout_of(plan_.operands[i], tiles_[i].offset), tiles_[i].dense,
                 rows, columns);
    }
  }

  /// Runs a block, and says where its one output, which has no storage, has its values, in dense rows.
  block_layout values(const block_place& block, bool folds_partly) {
    if (!copies_) {
      run(block, folds_partly);
      return tiles_[0].dense;
    }
    prepare(outputs_, block);
    return tiles_[outputs_].dense;
  }

 private:
  struct tile {
    std::byte* first = nullptr;  // null if the operand is used where it lies
    block_layout dense{};
    std::int64_t offset = std::numeric_limits<std::int64_t>::min();
    std::int64_t rows = 0;
    std::int64_t columns = 0;
    std::int64_t copies = 0;     // of one value, if those stand for a row
    const tile* twin = nullptr;  // that of an earlier input with the same elements, which serves both
  };

  const tile* earlier_twin(std::size_t operand) const {
    const view& own = *plan_.operands[operand].elements;
    for (std::size_t i = outputs_; i < operand; ++i) {
      const view& other = *plan_.operands[i].elements;
      if ((&other == &own || has_same_elements(other, own)) && tiles_[i].copies == tiles_[operand].copies)
        return tiles_ + i;
    }
    return nullptr;
  }

  static bool has_dense_strides(const walk& plan, const walk::operand& operand, bool joins_rows) {
    const int last = plan.rank() - 1;
    return operand.elements->memory && operand.strides[last] == 1 &&
           (!joins_rows || plan.extents[last - 1] == 1 || operand.strides[last - 1] == plan.extents[last]);
  }

  /// Rows a power of two apart would compete for the same few places in the cache.
  std::int64_t pitch(const tile& own, std::int64_t columns, int bytes) const {
    if (own.copies == 1) return bytes;
    return (own.copies > 0 ? own.copies : columns) * bytes + (joins_rows_ ? 0 : std::int64_t{cache_line});
  }

  void point_at(std::int64_t row) {
    for (std::size_t i = 0; i < operands_; ++i) {
      dense_.pointers[i] = tiles_[i].dense.at(row, 0);
      dense_.row_steps[i] = tiles_[i].dense.row_step;
    }
  }

  void prepare(std::size_t i, const block_place& block) {
    const walk::operand& operand = plan_.operands[i];
    tile& own = tiles_[i];
    if (own.twin != nullptr) {
      own.dense = own.twin->dense;
      return;
    }
    const std::int64_t columns = own.copies > 0 ? own.copies : block.columns;
    const int bytes = operand.elements->element_bytes();
    const block_layout packed{own.first, pitch(own, columns, bytes), bytes};
    if (const gather_list* const gathers = operand.elements->gathers.get()) {
      own.dense = gathers->on_cpu->read(plan_, operand, block, packed,
                                        has_dense_strides(plan_, operand, joins_rows_));
      return;
    }
    const std::int64_t offset = operand.offset_at(block.index);

    if (own.first == nullptr) {
      own.dense = layout_of(operand, offset);
      return;
    }
    // A broadcast operand often gives the same tile again.
    if (offset == own.offset && block.rows <= own.rows && columns == own.columns) return;
    own = {own.first, packed, offset, block.rows, columns, own.copies};
    if (i >= outputs_) pack(packed, operand, offset, block.rows, columns);
  }

  const walk& plan_;
  std::size_t outputs_;
  std::size_t operands_;  // without the indices of gathers, which the kernel never sees
  bool copies_;
  bool joins_rows_;
  scratch memory_;
  dense_runner dense_;
  tile* tiles_;
};

}  // namespace vkx::detail
