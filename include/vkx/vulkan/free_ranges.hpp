// The unused parts of one block of memory.
#pragma once

#include <cstdint>
#include <iterator>
#include <map>
#include <optional>

namespace vkx::detail::vulkan {

class free_ranges {
 public:
  explicit free_ranges(std::uint64_t bytes) : capacity_(bytes), sizes_{{0, bytes}} {}

  std::uint64_t capacity() const { return capacity_; }
  bool is_all_free() const { return !sizes_.empty() && sizes_.begin()->second == capacity_; }

  /// The offset of the first range with room.
  std::optional<std::uint64_t> take(std::uint64_t bytes) {
    for (auto range = sizes_.begin(); range != sizes_.end(); ++range) {
      const auto [offset, size] = *range;
      if (size < bytes) continue;
      auto rest = sizes_.extract(range);
      rest.key() += bytes;
      rest.mapped() -= bytes;
      if (size > bytes) sizes_.insert(std::move(rest));
      return offset;
    }
    return std::nullopt;
  }

  void give_back(std::uint64_t offset, std::uint64_t bytes) {
    auto next = sizes_.lower_bound(offset);
    if (next != sizes_.end() && next->first == offset + bytes) {
      bytes += next->second;
      next = sizes_.erase(next);
    }
    if (next != sizes_.begin() && std::prev(next)->first + std::prev(next)->second == offset) {
      std::prev(next)->second += bytes;
    } else {
      sizes_.emplace_hint(next, offset, bytes);
    }
  }

 private:
  std::uint64_t capacity_;
  std::map<std::uint64_t, std::uint64_t> sizes_;  // by offset
};

}  // namespace vkx::detail::vulkan
