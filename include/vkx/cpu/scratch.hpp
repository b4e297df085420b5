// Working memory for one thread during one launch.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <new>
#include <utility>

#include "vkx/core/small_vector.hpp"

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
  scratch() {}  // NOLINT(modernize-use-equals-default): that would let `scratch{}` clear the stack
  scratch(const scratch&) = delete;
  scratch& operator=(const scratch&) = delete;
  ~scratch() {
    for (void* const block : overflow_) ::operator delete(block, std::align_val_t{cache_line});
  }

  template <class T>
  T* take(std::size_t count) {
    return static_cast<T*>(take_bytes(count * sizeof(T)));
  }

 private:
  void* take_bytes(std::size_t bytes) {
    if (bytes > stack_.size() - used_) return take_from_heap(bytes);
    return stack_.data() + std::exchange(used_, (used_ + bytes + cache_line - 1) / cache_line * cache_line);
  }

  VKX_OUTLINE void* take_from_heap(std::size_t bytes) {
    void*& block = overflow_.push_back(nullptr);
    return block = ::operator new(bytes, std::align_val_t{cache_line});
  }

  alignas(cache_line) std::array<std::byte, 32768> stack_;
  std::size_t used_ = 0;
  small_vector<void*> overflow_;
};

}  // namespace vkx::detail
