// Decides which commands need a barrier before them. Software drivers forgive a missing one; GPUs do not.
#pragma once

#include <cstdint>

#include "vkx/core/array_ref.hpp"

namespace vkx::detail::vulkan {

/// When a piece of memory was last touched.
struct usage {
  std::uint64_t read_epoch = 0;  ///< An epoch is the stretch between two barriers.
  std::uint64_t write_epoch = 0;
  std::uint64_t batch = 0;  ///< The memory may be reused once this batch has finished.
  std::uint64_t write_batch = 0;
};

struct touch {
  usage* memory;
  bool writes;
};

class hazard_tracker {
 public:
  /// Notes a command of that batch, and returns whether a barrier must precede it.
  bool admit(array_ref<const touch> touches, std::uint64_t batch) {
    bool conflicts = false;
    for (const auto [memory, writes] : touches) {
      conflicts = conflicts || memory->write_epoch == epoch_ || (writes && memory->read_epoch == epoch_);
    }
    if (conflicts) note_barrier();
    for (const auto [memory, writes] : touches) {
      (writes ? memory->write_epoch : memory->read_epoch) = epoch_;
      memory->batch = batch;
      if (writes) memory->write_batch = batch;
    }
    return conflicts;
  }

  void note_barrier() { ++epoch_; }

 private:
  std::uint64_t epoch_ = 1;
};

}  // namespace vkx::detail::vulkan
