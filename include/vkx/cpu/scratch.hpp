// Working memory for one thread during one launch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory_resource>

namespace vkx::detail {

inline constexpr std::size_t cache_line = 64;

/// How far it is to the next multiple of `alignment`.
inline std::int64_t bytes_to_multiple(const void* address, std::size_t alignment) {
  return static_cast<std::int64_t>((0 - reinterpret_cast<std::uintptr_t>(address)) % alignment);
}

inline std::int64_t bytes_to_line(const void* address) { return bytes_to_multiple(address, cache_line); }

/// Comes from the stack, unless an expression has very many operands.
class scratch {
 public:
  scratch() : resource_(stack_.data(), stack_.size()) {}

  template <class T>
  T* take(std::size_t count) {
    return static_cast<T*>(resource_.allocate(count * sizeof(T), cache_line));
  }

 private:
  alignas(cache_line) std::array<std::byte, 32768> stack_;
  std::pmr::monotonic_buffer_resource resource_;
};

}  // namespace vkx::detail
