// Runs a kernel's loop over dense runs of any length and alignment.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <utility>

#include "vkx/core/launch.hpp"
#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/early_reads.hpp"
#include "vkx/cpu/scratch.hpp"
#include "vkx/lanes/simd.hpp"

namespace vkx::detail {

class dense_runner {
 public:
  dense_runner(const launch& work, bool stream, scratch& memory)
      : work_(work),
        memory_(memory),
        operands_(work.operand_count()),
        stream_(stream),
        steps_(memory.take<std::int64_t>(2 * operands_)),
        pointers(memory.take<std::byte*>(2 * operands_)),
        row_steps(steps_ + operands_),
        early_reads(work, stream) {
    for (std::size_t i = 0; i < operands_; ++i) steps_[i] = work.operand(i).element_bytes();
  }
  dense_runner(const dense_runner&) = delete;
  dense_runner& operator=(const dense_runner&) = delete;
  ~dense_runner() {
    if (stream_) host_family<4>::finish_streaming();
  }

  /// Says that an input is one value, of which its pointer has that many copies: `repeats`, or just one
  /// if the kernel is to hoist all its `invariant_inputs`.
  void set_invariant(std::size_t operand, std::int64_t copies) {
    steps_[operand] = 0;
    if (copies == repeats) longest_call_ = repeats;
    has_invariants_ = has_invariants_ || copies < repeats;
  }
  /// Says that no output is an input too, so an element may be computed twice.
  void allow_overlap() { may_overlap_ = true; }

  static constexpr std::int64_t repeats = 512;  // a multiple of every width

  /// Runs `count` elements from `pointers`, which it moves along.
  void run(std::int64_t count) {
    if (work_.code == nullptr) {
      const std::size_t bytes = bytes_of(count, 0);
      stream_ ? stream_bytes(pointers[0], pointers[1], bytes)
              : void(std::memcpy(pointers[0], pointers[1], bytes));
      return advance(count);
    }
    if (stream_) {
      const std::int64_t head = std::min(count, bytes_to_line(pointers[0]) / steps_[0]);
      run_any(head, false);
      count -= head;
    }
    bool is_aligned = stream_;
    for (std::size_t i = 0; i < work_.outputs.size(); ++i)
      is_aligned = is_aligned && bytes_to_line(pointers[i]) == 0;
    run_any(count, is_aligned);
  }

  /// Runs several rows, `row_steps` apart, in one go. Returns false if they need to run one by one.
  bool run_together(std::int64_t rows, std::int64_t count) {
    if (work_.code == nullptr || count > longest_call_) return false;
    const std::int64_t width = work_.code->width;
    const std::int64_t rest = count & (width - 1);
    if (count < width || (rest != 0 && (!may_overlap_ || stream_))) return false;
    for (std::size_t i = 0; stream_ && i < work_.outputs.size(); ++i) {
      if (bytes_to_line(pointers[i]) != 0 || row_steps[i] % std::int64_t{cache_line} != 0) return false;
    }
    call(*work_.code, pointers, count - rest, stream_, rows);
    if (rest == 0) return true;
    advance(count - width);
    call(*work_.code, pointers, width, false, rows);
    return true;
  }

  /// The same with the launch's partial fold. If the rows are not whole vectors, the values of each one's
  /// last vector come first, unfolded.
  void run_partial_fold(std::int64_t rows, std::int64_t count) {
    const std::int64_t width = work_.code->width;
    const std::int64_t rest = count & (width - 1);
    if (rest != 0) {
      for (std::size_t i = 0; i < operands_; ++i) aside()[i] = pointers[i] + (count - width) * steps_[i];
      aside()[0] = std::exchange(pointers[0], pointers[0] + width * steps_[0]);
      call(*work_.code, aside(), width, false, rows);
    }
    for (std::int64_t left = count - rest; left > 0; left -= longest_call_) {
      const std::int64_t part = std::min(left, longest_call_);
      std::byte* const next_output = pointers[0] + part / vectors_per_partial * steps_[0];
      call(*work_.partial_fold, pointers, part, false, rows);
      advance(part);
      pointers[0] = next_output;
    }
  }

 private:
  std::size_t bytes_of(std::int64_t count, std::size_t operand) const {
    return static_cast<std::size_t>(count * work_.operand(operand).element_bytes());
  }

  void call(const kernel& code, std::byte* const* at, std::int64_t count, bool stream,
            std::int64_t rows = 1) const {
    code.loop({at, at + work_.outputs.size(), work_.scalars.data(), work_.functions.data(), count, rows,
               row_steps, early_reads.get(), stream, has_invariants_, code.stages});
  }

  void advance(std::int64_t count) {
    for (std::size_t i = 0; i < operands_; ++i) pointers[i] += count * steps_[i];
  }

  /// The loop has no tail of its own, so the last vector overlaps the one before.
  void run_any(std::int64_t count, bool stream) {
    const std::int64_t width = work_.code->width;
    const std::int64_t rest = count & (width - 1);
    const bool goes_aside = rest != 0 && (!may_overlap_ || stream || count < width);
    if (goes_aside) run_last_aside(count);
    for (std::int64_t left = count - rest; left > 0; left -= longest_call_) {
      call(*work_.code, pointers, std::min(left, longest_call_), stream);
      advance(std::min(left, longest_call_));
    }
    if (rest == 0) return;
    if (goes_aside) {
      const std::int64_t first_new = std::min(count, width) - rest;
      for (std::size_t i = 0; i < work_.outputs.size(); ++i)
        std::memcpy(pointers[i], aside()[i] + first_new * steps_[i], bytes_of(rest, i));
      return advance(rest);
    }
    advance(rest - width);
    call(*work_.code, pointers, width, false);
    advance(width);
  }

  std::byte** aside() const { return pointers + operands_; }

  /// Computes a run's last vector into room of its own, while the inputs still have their old values. Those
  /// are padded if they have less than a vector.
  VKX_OUTLINE void run_last_aside(std::int64_t count) {
    const std::int64_t width = work_.code->width;
    if (edges_ == nullptr) {
      std::size_t all_bytes = 0;
      for (std::size_t i = 0; i < operands_; ++i) all_bytes += bytes_of(width, i);
      edges_ = memory_.take<std::byte>(all_bytes);
    }
    std::byte* room = edges_;
    for (std::size_t i = 0; i < operands_; ++i) {
      const bool is_input = i >= work_.outputs.size();
      if (is_input && count >= width) {
        aside()[i] = pointers[i] + (count - width) * steps_[i];
        continue;
      }
      if (is_input) {
        std::memset(room, 0, bytes_of(width, i));
        std::memcpy(room, pointers[i], bytes_of(count, i));
      }
      aside()[i] = std::exchange(room, room + bytes_of(width, i));
    }
    call(*work_.code, aside(), width, false);
  }

  const launch& work_;
  scratch& memory_;
  std::size_t operands_;
  bool stream_;
  bool may_overlap_ = false;
  bool has_invariants_ = false;
  std::int64_t* steps_;
  std::int64_t longest_call_ = max_elements;
  std::byte* edges_ = nullptr;

 public:
  std::byte** const pointers;     ///< The outputs, then the inputs.
  std::int64_t* const row_steps;  ///< In bytes.
  early_read_list early_reads;
};

}  // namespace vkx::detail
