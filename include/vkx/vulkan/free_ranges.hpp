// The unused parts of one block of memory, listed both by place and by size.
#pragma once

#include <cstdint>
#include <iterator>
#include <optional>
#include <set>
#include <utility>

#include "vkx/core/config.hpp"

namespace vkx::detail::vulkan {

class free_ranges {
 public:
  explicit free_ranges(std::uint64_t bytes) : capacity_(bytes) { add(0, bytes); }

  std::uint64_t capacity() const { return capacity_; }
  bool is_all_free() const { return !by_size_.empty() && by_size_.begin()->first == capacity_; }

  /// The offset of the smallest range with room.
  std::optional<std::uint64_t> take(std::uint64_t bytes) {
    const auto found = by_size_.lower_bound({bytes, 0});
    if (found == by_size_.end()) return std::nullopt;
    const auto [size, offset] = *found;
    remove({offset, size});
    if (size > bytes) add(offset + bytes, size - bytes);
    return offset;
  }

  void give_back(std::uint64_t offset, std::uint64_t bytes) {
    const auto next = by_offset_.lower_bound({offset, 0});
    const pair before = next != by_offset_.begin() ? *std::prev(next) : pair{};
    if (next != by_offset_.end() && next->first == offset + bytes) bytes += remove(*next);
    if (before.second > 0 && before.first + before.second == offset) {
      offset = before.first;
      bytes += remove(before);
    }
    add(offset, bytes);
  }

 private:
  using pair = std::pair<std::uint64_t, std::uint64_t>;

  VKX_OUTLINE void add(std::uint64_t offset, std::uint64_t bytes) {
    by_offset_.insert({offset, bytes});
    by_size_.insert({bytes, offset});
  }

  /// Returns its size.
  VKX_OUTLINE std::uint64_t remove(pair range) {
    by_offset_.erase(by_offset_.find(range));
    by_size_.erase(by_size_.find({range.second, range.first}));
    return range.second;
  }

  std::uint64_t capacity_;
  std::set<pair> by_offset_;  // the offset, then the size
  std::set<pair> by_size_;    // the other way round
};

}  // namespace vkx::detail::vulkan
