// One operand's part of a block: where it lies, and how it is packed into a tile.
#pragma once

#include <cstdint>

#include "vkx/core/launch.hpp"
#include "vkx/cpu/blocks.hpp"
#include "vkx/cpu/copy_block.hpp"

namespace vkx::detail {

/// For elements whose size is known only at run time.
VKX_OUTLINE void copy_block(int bytes, block_layout to, block_layout from, std::int64_t rows,
                            std::int64_t columns) {
  with_constant_size(bytes, [&](auto size) { copy_block<size>(to, from, rows, columns); });
}

/// Of a block that starts at `offset`, in an operand with storage.
inline block_layout layout_of(const walk::operand& operand, std::int64_t offset) {
  const int bytes = operand.elements->element_bytes();
  const int last = rank_of(operand.strides) - 1;
  return {operand.elements->memory->host + offset * bytes, operand.strides[last - 1] * bytes,
          operand.strides[last] * bytes,
          operand.elements->size >= least_prefetched_elements ? read_ahead_bytes : 0};
}

/// Copies that block, or if the operand has no storage, writes its positions.
VKX_OUTLINE void pack(block_layout tile, const walk::operand& operand, std::int64_t offset, std::int64_t rows,
                      std::int64_t columns) {
  if (operand.elements->memory)
    return copy_block(operand.elements->element_bytes(), tile, layout_of(operand, offset), rows, columns);
  const int last = rank_of(operand.strides) - 1;
  const std::int64_t step = operand.strides[last];
  for (std::int64_t row = 0; row < rows; ++row) {
    const std::int64_t first = offset + row * operand.strides[last - 1];
    auto* const positions = reinterpret_cast<std::int64_t*>(tile.at(row, 0));
    VKX_VECTORISE
    for (std::int64_t i = 0; i < columns; ++i) positions[i] = first + i * step;
  }
}

/// The CPU's code for gathers. Each list of them points here, so a program that has none compiles none of it.
struct cpu_gather {
  /// Says where an input's block is:
  /// where it lies if that is allowed and it is in one piece, or else in `tile`.
  block_layout (*read)(const walk& plan, const walk::operand& input, const block_place& block,
                       block_layout tile, bool may_stay);
  /// Refuses an input that has a bad index.
  void (*check)(const view& input);
  /// Runs an elementwise launch, if it is one that the `stencil_runner` takes.
  bool (*run_stencil)(const launch& work, const walk& plan, bool stream);
};

inline bool ran_as_stencil(const launch& work, const walk& plan, bool stream) {
  for (const view* input : work.inputs) {
    if (input->gathers) return input->gathers->on_cpu->run_stencil(work, plan, stream);
  }
  return false;
}

}  // namespace vkx::detail
