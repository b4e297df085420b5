// The loop of a kernel that is made of other kernels. Their loops take turns on a tile of elements, and pass
// values on through tiles that stay in the cache, so memory is still read and written just once.
#pragma once

#include <algorithm>
#include <bit>
#include <cstdint>
#include <cstring>

#include "vkx/core/fusion.hpp"
#include "vkx/cpu/blocks.hpp"
#include "vkx/cpu/scratch.hpp"

namespace vkx::detail {

struct tiled_fusion : fusion {
  struct usage {
    int last_reader = -1;  ///< A stage.
    int tile = -1;
    bool is_constant = false;  ///< It depends on scalars alone, and so is loop-invariant.
  };

  stack_vector<usage, 16> usages;  ///< Of each place.
  int tile_count = 0;
  int widest_bytes = 1;
  std::int64_t tile_length = 0;

  bool is_constant(const stage& each) const { return usages[places[each.first_place]].is_constant; }

  /// An output that a later stage reads must stay in the cache.
  bool may_stream(const stage& each) const {
    for (const int place : outputs_of(each)) {
      if (place >= output_count || usages[place].last_reader >= 0) return false;
    }
    return true;
  }

  /// Call this once the stages are complete. A tile is used again after its last reader.
  void assign_tiles() {
    usages.resize(element_bytes.size());
    for (int i = 0; i < std::ssize(stages); ++i) {
      bool constant = true;
      for (const int place : inputs_of(stages[i])) {
        usages[place].last_reader = i;
        constant = constant && usages[place].is_constant;
      }
      for (const int place : outputs_of(stages[i])) constant = constant && place >= output_count;
      for (const int place : outputs_of(stages[i])) usages[place].is_constant = constant;
    }
    stack_vector<int, 16> spare;
    for (int i = 0; i < std::ssize(stages); ++i) {
      for (const int place : outputs_of(stages[i])) {
        if (place < output_count) continue;
        usages[place].tile = spare.empty() || usages[place].is_constant ? tile_count++ : spare.pop_back();
        widest_bytes = std::max(widest_bytes, element_bytes[place]);
      }
      for (const int* place = outputs_of(stages[i]).begin(); place != inputs_of(stages[i]).end(); ++place) {
        usage& own = usages[*place];
        if (own.tile < 0 || own.is_constant || own.last_reader > i) continue;
        spare.push_back(own.tile);
        own.last_reader = static_cast<int>(stages.size());  // a stage may name it twice
      }
    }
    // With many tiles, shorter ones stay nearer the processor, until starting a stage costs more than that
    // saves.
    const auto fitting =
        static_cast<std::uint64_t>(4 * tile_elements * 4 / widest_bytes / std::max(tile_count, 1));
    tile_length =
        std::clamp(static_cast<std::int64_t>(std::bit_floor(fitting)), tile_elements / 4, tile_elements);
  }
};

/// Runs the stages over the runs of one call. Short runs go several to a tile.
class stage_runner {
 public:
  explicit stage_runner(const loop_arguments& whole)
      : whole_(whole),
        fused_(static_cast<const tiled_fusion&>(*whole.stages)),
        columns_(std::min(whole.count, fused_.tile_length)),
        rows_(std::min(whole.rows, fused_.tile_length / columns_)),
        pointers_(memory_.take<std::byte*>(fused_.places.size())),
        row_steps_(memory_.take<std::int64_t>(fused_.places.size())) {
    // One line more keeps tiles from competing for the same places in the cache.
    constexpr std::int64_t line = cache_line;
    const std::int64_t tile_bytes = (divide_up(rows_ * columns_ * fused_.widest_bytes, line) + 1) * line;
    auto* const tiles = memory_.take<std::byte>(static_cast<std::size_t>(fused_.tile_count * tile_bytes));
    for (std::size_t i = 0; i < fused_.places.size(); ++i) {
      const int place = fused_.places[i];
      const tiled_fusion::usage& own = fused_.usages[place];
      if (own.tile < 0) {
        row_steps_[i] = whole.rows > 1 ? whole.row_steps[place] : 0;
      } else {
        pointers_[i] = tiles + own.tile * tile_bytes;
        row_steps_[i] = own.is_constant ? 0 : columns_ * fused_.element_bytes[place];
      }
    }
  }

  void run() {
    for (const fusion::stage& each : fused_.stages) {
      if (fused_.is_constant(each)) fill_constant_tiles(each);
    }
    for (std::int64_t row = 0; row < whole_.rows; row += rows_) {
      for (std::int64_t column = 0; column < whole_.count; column += columns_) run_tile(row, column);
    }
  }

 private:
  void call(const fusion::stage& each, std::int64_t rows, std::int64_t columns) const {
    std::byte* const* const outputs = pointers_ + each.first_place;
    each.code->loop({outputs, outputs + each.output_count(), whole_.scalars + each.first_scalar,
                     whole_.functions + each.first_function, columns, rows, row_steps_ + each.first_place,
                     nullptr, whole_.stream && fused_.may_stream(each), false});
  }

  void fill_constant_tiles(const fusion::stage& each) const {
    call(each, 1, each.code->width);
    for (int i = each.first_place; i < each.first_place + each.output_count(); ++i) {
      const std::int64_t bytes = fused_.element_bytes[fused_.places[i]];
      for (std::int64_t done = each.code->width; done < columns_; done *= 2) {
        std::memcpy(pointers_[i] + done * bytes, pointers_[i],
                    static_cast<std::size_t>(std::min(done, columns_ - done) * bytes));
      }
    }
  }

  void run_tile(std::int64_t row, std::int64_t column) const {
    for (std::size_t i = 0; i < fused_.places.size(); ++i) {
      const int place = fused_.places[i];
      if (place < fused_.operand_count)
        pointers_[i] = whole_.outputs[place] + row * row_steps_[i] + column * fused_.element_bytes[place];
    }
    for (const fusion::stage& each : fused_.stages) {
      if (!fused_.is_constant(each))
        call(each, std::min(rows_, whole_.rows - row), std::min(columns_, whole_.count - column));
    }
  }

  const loop_arguments& whole_;
  const tiled_fusion& fused_;
  std::int64_t columns_;
  std::int64_t rows_;
  scratch memory_;
  std::byte** pointers_;  // one for each entry of `places`, like the steps
  std::int64_t* row_steps_;
};

inline void fused_loop(const loop_arguments& arguments) { stage_runner(arguments).run(); }

}  // namespace vkx::detail
