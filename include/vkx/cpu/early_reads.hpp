// Chooses which operands of a launch its loop prefetches, and how far ahead.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>

#include "vkx/core/launch.hpp"
#include "vkx/cpu/read_ahead.hpp"

namespace vkx::detail {

class early_read_list {
 public:
  early_read_list(const launch& work, bool streams) : work_(work), streams_(streams) {}

  /// Offers an operand that is used where it lies. If its runs of `columns` have gaps between them,
  /// `row_stride` makes the loop skip those.
  VKX_OUTLINE void offer(std::size_t operand, std::int64_t columns = 1, std::int64_t row_stride = 1) {
    if (count_ == most_early_reads || !is_worthwhile(operand) || follows_another(operand)) return;
    const std::int64_t bytes = work_.operand(operand).element_bytes();
    const std::int64_t elements =
        work_.read_ahead != 0 ? work_.read_ahead : divide_up(read_ahead_bytes, columns * bytes) * row_stride;
    std::fill(reads_.begin() + count_++, reads_.end(), early_read{operand, elements * bytes});
  }

  /// The last one repeats, which spares the loop a count.
  const early_read* get() const { return count_ > 0 ? reads_.data() : nullptr; }

 private:
  bool is_worthwhile(std::size_t operand) const {
    const view& own = work_.operand(operand);
    return work_.code != nullptr && own.element_bytes() == work_.code->widest_bytes &&
           !(streams_ && operand < work_.outputs.size()) &&
           own.size >= (work_.read_ahead != 0 ? work_.space.size : least_prefetched_elements);
  }

  /// Whether another operand passes over the same memory at the same time, or shortly before.
  bool follows_another(std::size_t operand) const {
    constexpr std::int64_t short_lead = 1 << 15;
    const view& own = work_.operand(operand);
    for (std::size_t i = 0; i < work_.operand_count(); ++i) {
      const view& other = work_.operand(i);
      const std::int64_t lead = other.offset - own.offset;
      const bool is_ahead = lead == 0 ? i < operand : lead > 0 && lead < short_lead;
      if (is_ahead && other.memory == own.memory && other.strides == own.strides) return true;
    }
    return false;
  }

  const launch& work_;
  bool streams_;
  std::array<early_read, most_early_reads> reads_{};
  std::size_t count_ = 0;
};

}  // namespace vkx::detail
