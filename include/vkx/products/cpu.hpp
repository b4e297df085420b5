// Products on the CPU. A block of the right factor is packed into panels that stay in the second-level cache,
// and strips of the left one pass along them. Factors that the kernel can read as they lie are not packed.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <optional>

#include "vkx/cpu/multiply_panel.hpp"
#include "vkx/products/cpu_finish.hpp"
#include "vkx/products/cpu_lanes.hpp"
#include "vkx/products/cpu_vector.hpp"

namespace vkx::detail {

/// How a product is cut. Only the depth of a block changes any bit of the result.
struct product_blocks {
  static constexpr std::int64_t depth_bytes = 2048;
  static constexpr std::int64_t block_bytes = 256 << 10;  // the second-level cache may have only twice that
  static constexpr std::int64_t strip_bytes = 8 << 10;    // of a block, for each strip that uses it

  const product_task& task;
  const launch& finish;
  const view* value;
  const product_walks& axes;
  const product_code& code = *task.code;
  std::size_t left = finish.outputs.size();
  std::size_t right = left + 1;
  std::int64_t bytes = facts(code.type).bytes;
  std::int64_t rows = axes.rows.size();
  std::int64_t columns = axes.columns.size();
  std::int64_t depth = axes.depth.size();

  std::int64_t block_depth = divide_up(depth, divide_up(depth* bytes, depth_bytes));
  std::int64_t vectors = divide_up(columns, code.width);
  std::int64_t strips = divide_up(rows, code.strip_rows);
  std::int64_t panel_columns = panel_vectors * code.width;
  std::int64_t panels = divide_up(vectors, panel_vectors);
  // A block that few strips use is best kept small, so that it is still near when they come.
  std::int64_t column_blocks = divide_up(
      panels, std::max<std::int64_t>(std::min(block_bytes, strips* strip_bytes) /
                                         (std::max<std::int64_t>(block_depth, 64) * bytes * panel_columns),
                                     1));
  std::int64_t block_columns = divide_up(vectors, column_blocks) * code.width;

  /// Blocks differ by a vector at most, so that threads finish together.
  std::int64_t first_column(std::int64_t block) const {
    return std::min(vectors * block / column_blocks * code.width, columns);
  }

  bool has_plain_rows(std::size_t operand) const {
    return is_even(axes.columns, operand) && inner_stride(axes.columns, operand) == 1;
  }

  /// A transposed one would have a strip's columns in as many pages, and use a part of each cache line.
  bool reads_left_in_place() const {
    return task.factors[0].widen == nullptr && is_even(axes.rows, left) && is_even(axes.depth, left) &&
           std::abs(inner_stride(axes.depth, left)) * bytes <= 128;
  }

  /// Packing pays only where several strips use it, and the rows do not lie close already.
  bool reads_right_in_place() const {
    return task.factors[1].widen == nullptr && has_plain_rows(right) && is_even(axes.depth, right) &&
           columns >= code.width &&
           (strips == 1 || std::abs(inner_stride(axes.depth, right)) * depth * bytes <= 16384);
  }

  bool writes_in_place() const {
    return finish.code == nullptr && has_plain_rows(0) && is_even(axes.rows, 0) && columns >= code.width;
  }
};

/// One thread's part. A unit of work is a strip of one block of columns of one matrix.
class product_worker {
 public:
  explicit product_worker(const product_blocks& cut) : cut_(cut), axes_(cut.axes), code_(cut.code) {
    if (!cut.reads_left_in_place())
      left_.emplace(cut.left, cut.task.factors[0], code_.type, packed_rows() * left_pitch());
    if (!cut.reads_right_in_place())
      right_.emplace(cut.right, cut.task.factors[1], code_.type, cut.block_depth * cut.block_columns);
  }

  VKX_OUTLINE void run(std::int64_t first, std::int64_t end) {
    const std::int64_t units_each = cut_.column_blocks * cut_.strips;
    for (std::int64_t unit = first; unit < end;) {
      const std::int64_t matrix = unit / units_each;
      if (is_one_call() && unit % units_each == 0 && end - unit >= units_each) {
        const std::int64_t count = (end - unit) / units_each;
        multiply_whole({axes_.batch, matrix, count});
        unit += count * units_each;
        continue;
      }
      const std::int64_t block = unit % units_each / cut_.strips;
      const std::int64_t strip = unit % cut_.strips;
      const std::int64_t column = cut_.first_column(block);
      const std::int64_t columns = cut_.first_column(block + 1) - column;
      const bool is_in_place = cut_.writes_in_place();
      const bool keeps_sums = !is_in_place && cut_.block_depth < cut_.depth;
      const std::int64_t strips = std::min(
          {end - unit, cut_.strips - strip, keeps_sums ? kept_rows / code_.strip_rows : cut_.strips});
      const std::int64_t row = strip * code_.strip_rows;
      multiply_block(index_at(matrix, axes_.batch.extents),
                     {axes_.rows, row, std::min(strips * code_.strip_rows, cut_.rows - row)},
                     {axes_.columns, column, columns}, is_in_place);
      unit += strips;
    }
  }

 private:
  using landing = panel_product::landing;

  static constexpr std::int64_t kept_rows = 512;  // of partial sums, between the blocks of the depth

  std::int64_t packed_rows() const { return packed_strips_ * code_.strip_rows; }
  /// An odd number of cache lines.
  std::int64_t odd_pitch(std::int64_t count) const {
    return (divide_up(count * cut_.bytes, cache_line) | 1) * std::int64_t{cache_line} / cut_.bytes;
  }
  std::int64_t left_pitch() const { return odd_pitch(cut_.block_depth); }

  bool is_one_call() const {
    return !left_ && !right_ && cut_.writes_in_place() && cut_.column_blocks == 1 &&
           cut_.block_depth == cut_.depth && cut_.vectors <= panel_vectors;
  }

  std::int64_t step(const walk& along, std::size_t operand) const {
    return inner_stride(along, operand) * cut_.bytes;
  }

  /// Of the last vector of so many columns. Less than a vector is padded instead.
  std::int64_t overlap(std::int64_t columns) const {
    return columns < code_.width ? 0 : divide_up(columns, code_.width) * code_.width - columns;
  }

  /// Small matrices, each of which is one panel.
  void multiply_whole(const index_range& matrices) const {
    matrices.for_each_run([&](std::int64_t /*done*/, const shape& batch, std::int64_t length) {
      panel_product work{axes_.corner(cut_.left, batch),
                         step(axes_.rows, cut_.left),
                         step(axes_.depth, cut_.left),
                         axes_.corner(cut_.right, batch),
                         step(axes_.depth, cut_.right),
                         axes_.corner(0, batch),
                         step(axes_.rows, 0),
                         cut_.rows,
                         cut_.depth,
                         landing::store,
                         overlap(cut_.columns)};
      const std::array steps{step(axes_.batch, cut_.left), step(axes_.batch, cut_.right),
                             step(axes_.batch, 0)};
      const auto multiply = code_.multiply_panel[static_cast<std::size_t>(cut_.vectors - 1)];
      for (; multiply(work), --length > 0; work.result += steps[2]) {
        work.left += steps[0];
        work.right += steps[1];
      }
    });
  }

  void for_each_panel(std::int64_t columns, const auto& use) const {
    detail::for_each_panel(columns, code_.width, use);
  }

  void pack_right(const shape& batch, const index_range& depth, const index_range& columns) {
    right_->choose_rows(depth);
    for_each_panel(columns.count, [&](std::int64_t done, std::int64_t vectors) {
      const std::int64_t pitch = vectors * code_.width;
      if (columns.count < code_.width) right_->clear(done * depth.count, pitch * depth.count);
      right_->pack(right_->place_for(done * depth.count), pitch, axes_.corner(cut_.right, batch),
                   {axes_.columns, columns.first + done, std::min(pitch, columns.count - done)});
    });
    right_->widen(divide_up(columns.count, code_.width) * code_.width * depth.count);
  }

  void multiply_block(const shape& batch, const index_range& rows, const index_range& columns,
                      bool is_in_place) {
    const std::int64_t pitch = odd_pitch(cut_.block_columns);
    const bool keeps_sums = cut_.block_depth < cut_.depth;
    if (!is_in_place && !finisher_) {
      sums_.emplace(
          working_memory((keeps_sums ? std::min(kept_rows, cut_.rows) : packed_rows()) * pitch, code_.type));
      finisher_.emplace(cut_.finish, cut_.value, axes_, *sums_, pitch,
                        block_size{packed_rows(), cut_.block_columns, false});
    }
    for (std::int64_t k = 0; k < cut_.depth; k += cut_.block_depth) {
      const index_range depth{axes_.depth, k, std::min(cut_.block_depth, cut_.depth - k)};
      if (right_) pack_right(batch, depth, columns);
      for (std::int64_t done = 0; done < rows.count; done += packed_rows()) {
        const index_range some{axes_.rows, rows.first + done, std::min(packed_rows(), rows.count - done)};
        const std::int64_t start = keeps_sums ? done * pitch : 0;
        const block_layout target =
            is_in_place
                ? block_layout{axes_.corner(0, batch) + some.first * step(axes_.rows, 0) +
                                   columns.first * cut_.bytes,
                               step(axes_.rows, 0), cut_.bytes}
                : block_layout{sums_->host_address() + start * cut_.bytes, pitch * cut_.bytes, cut_.bytes};
        multiply_strips(batch, some, depth, columns, target);
        if (!is_in_place && k + depth.count == cut_.depth) finisher_->finish(batch, some, columns, start);
      }
    }
  }

  block_layout left_block(const shape& batch, const index_range& rows, const index_range& depth) {
    if (!left_) {
      const block_layout whole{axes_.corner(cut_.left, batch), step(axes_.rows, cut_.left),
                               step(axes_.depth, cut_.left)};
      return {whole.at(rows.first, depth.first), whole.row_step, whole.column_step};
    }
    left_->choose_rows(rows);
    left_->pack(left_->place_for(0), left_pitch(), axes_.corner(cut_.left, batch), depth);
    left_->widen(rows.count * left_pitch());
    return {left_->at(0), left_pitch() * cut_.bytes, cut_.bytes};
  }

  void multiply_strips(const shape& batch, const index_range& rows, const index_range& depth,
                       const index_range& columns, const block_layout& target) {
    const block_layout left = left_block(batch, rows, depth);
    const block_layout right{axes_.corner(cut_.right, batch), step(axes_.depth, cut_.right), cut_.bytes};
    for (std::int64_t row = 0; row < rows.count; row += code_.strip_rows) {
      for_each_panel(columns.count, [&](std::int64_t done, std::int64_t vectors) {
        code_.multiply_panel[static_cast<std::size_t>(vectors - 1)](
            {left.at(row, 0), left.row_step, left.column_step,
             right_ ? right_->at(done * depth.count) : right.at(depth.first, columns.first + done),
             right_ ? vectors * code_.width * cut_.bytes : right.row_step, target.at(row, done),
             target.row_step, std::min(code_.strip_rows, rows.count - row), depth.count,
             depth.first == 0 ? landing::store : landing::add,
             overlap(std::min(columns.count - done, vectors * code_.width))});
      });
    }
  }

  const product_blocks& cut_;
  const product_walks& axes_;
  const product_code& code_;
  /// A transposed left factor is read in runs of 256 bytes.
  std::int64_t packed_strips_ =
      std::min(cut_.strips, cut_.reads_left_in_place() ? 4 : divide_up(256, code_.strip_rows* cut_.bytes));
  std::optional<packed_factor> left_;
  std::optional<packed_factor> right_;
  std::optional<view> sums_;
  std::optional<block_finisher> finisher_;
};

inline void multiply_on_cpu(const launch& work) {
  const auto& job = *static_cast<const product_job*>(work.parameters);
  const product_task task = product_job::task_of(work);
  launch finish = job.finish;
  finish.outputs = work.outputs;
  const std::array corners{task.corners(0, work.space), task.corners(1, work.space)};
  small_vector<const view*> inputs{corners.data(), &corners[1]};
  inputs.append(finish.inputs.data(), finish.inputs.size());
  product_walks axes(task, work.space.extents, finish.outputs, inputs);
  axes.keep_columns_dense();
  if (finish.code == nullptr && suits_lanes(task) &&
      axes.rows.rank() + axes.columns.rank() + axes.depth.rank() == 3)
    return multiply_in_lanes(task, axes);
  if (finish.code == nullptr && multiplied_by_vector(task, axes)) return;

  constexpr std::int64_t parallel_terms = 1 << 18;
  const product_blocks cut{task, finish, job.value, axes};
  share_among_threads(axes.batch.size() * cut.column_blocks * cut.strips,
                      work.space.size >= parallel_terms / cut.depth,
                      [&](std::int64_t first, std::int64_t end) {
                        if (first < end) product_worker(cut).run(first, end);
                      });
}

}  // namespace vkx::detail
