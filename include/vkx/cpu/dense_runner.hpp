// Runs a kernel's loop over dense runs of any length and alignment.
#pragma once

#include <algorithm>
#include <cstdint>
#include <cstring>

#include "vkx/core/launch.hpp"
#include "vkx/cpu/scratch.hpp"
#include "vkx/lanes/simd.hpp"

namespace vkx::detail {

class dense_runner {
 public:
  dense_runner(const launch& work, bool stream, scratch& memory)
      : work_(work),
        memory_(memory),
        operands_(work.outputs.size() + work.inputs.size()),
        stream_(stream),
        pointers(memory.take<std::byte*>(2 * operands_)) {}
  dense_runner(const dense_runner&) = delete;
  dense_runner& operator=(const dense_runner&) = delete;
  ~dense_runner() {
    if (stream_) host_family<4>::finish_streaming();
  }

  /// Runs `count` elements from `pointers`, which it moves along.
  void run(std::int64_t count) {
    if (work_.code == nullptr) {
      std::memcpy(pointers[0], pointers[1], static_cast<std::size_t>(count) * element_bytes(0));
      return;
    }
    if (stream_) {
      const std::size_t to_line = (cache_line - misalignment(0)) % cache_line / element_bytes(0);
      const std::int64_t head = std::min(count, static_cast<std::int64_t>(to_line));
      run_any(head, false);
      count -= head;
    }
    bool is_aligned = stream_;
    for (std::size_t i = 0; i < work_.outputs.size(); ++i) is_aligned = is_aligned && misalignment(i) == 0;
    run_any(count, is_aligned);
  }

 private:
  static constexpr std::size_t edge_bytes = 256;  // the widest kernel's worth of the widest element

  std::size_t element_bytes(std::size_t i) const {
    const std::size_t outputs = work_.outputs.size();
    return static_cast<std::size_t>(
        (i < outputs ? work_.outputs[i] : work_.inputs[i - outputs])->element_bytes());
  }

  std::size_t misalignment(std::size_t i) const {
    return reinterpret_cast<std::uintptr_t>(pointers[i]) % cache_line;
  }

  void call(std::byte* const* at, std::int64_t count, bool stream) const {
    work_.code->loop(
        {at, at + work_.outputs.size(), work_.scalars.data(), work_.functions.data(), count, stream});
  }

  void advance(std::int64_t count) {
    for (std::size_t i = 0; i < operands_; ++i)
      pointers[i] += static_cast<std::size_t>(count) * element_bytes(i);
  }

  void run_any(std::int64_t count, bool stream) {
    const std::int64_t rest = count & (work_.code->width - 1);
    if (count > rest) {
      call(pointers, count - rest, stream);
      advance(count - rest);
    }
    if (rest > 0) run_padded(rest);
  }

  /// Less than one vector goes through padded copies, so that the loop needs no tail of its own.
  VKX_OUTLINE void run_padded(std::int64_t count) {
    std::byte** const padded = pointers + operands_;
    if (edges_ == nullptr) {
      edges_ = memory_.take<std::byte>(operands_ * edge_bytes);
      std::memset(edges_, 0, operands_ * edge_bytes);
      for (std::size_t i = 0; i < operands_; ++i) padded[i] = edges_ + i * edge_bytes;
    }
    const auto bytes = [&](std::size_t i) { return static_cast<std::size_t>(count) * element_bytes(i); };
    for (std::size_t i = work_.outputs.size(); i < operands_; ++i)
      std::memcpy(padded[i], pointers[i], bytes(i));
    call(padded, work_.code->width, false);
    for (std::size_t i = 0; i < work_.outputs.size(); ++i) std::memcpy(pointers[i], padded[i], bytes(i));
    advance(count);
  }

  const launch& work_;
  scratch& memory_;
  std::size_t operands_;
  bool stream_;
  std::byte* edges_ = nullptr;

 public:
  std::byte** const pointers;  ///< The outputs, then the inputs.
};

}  // namespace vkx::detail
