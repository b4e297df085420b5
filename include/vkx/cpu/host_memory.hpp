// Memory for tensors on the CPU. Fresh pages cost more than most kernels do, so large blocks are reused.
#pragma once

#include <algorithm>
#include <array>
#include <atomic>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <mutex>
#include <new>

#ifdef __linux__
#include <sys/mman.h>
#endif

#include "vkx/core/error.hpp"
#include "vkx/cpu/scratch.hpp"

namespace vkx::detail {

inline constexpr std::size_t page_bytes = 4096;

inline std::byte* aligned_up(void* address, std::size_t alignment) {
  return static_cast<std::byte*>(address) + bytes_to_multiple(address, alignment);
}

/// Keeps the last few large blocks that were given back: as many bytes as are in use, or `always_kept_bytes`
/// if that is more. Any thread may use it.
class host_pool {
 public:
#ifdef VKX_SANITIZED
  static constexpr bool keeps_blocks = false;  // or a use after free would go unseen
#else
  static constexpr bool keeps_blocks = true;
#endif
  static constexpr std::size_t always_kept_bytes = std::size_t{512} << 20;

  VKX_OUTLINE void* take(std::size_t wanted, std::size_t padding = 0) {
    const std::size_t bytes = size_class(wanted + padding);
    void* block = is_pooled(bytes) ? reuse(bytes) : nullptr;
    if (block == nullptr) block = fresh(bytes);
    if (block == nullptr) {
      const std::lock_guard lock(guard_);
      release_oldest(kept_bytes_);
      block = fresh(bytes);
    }
    if (block == nullptr) refuse_host_bytes(wanted);
    if (is_pooled(bytes)) used_bytes_ += bytes;
    return block;
  }

  VKX_OUTLINE void give_back(void* block, std::size_t wanted, std::size_t padding = 0) {
    const std::size_t bytes = size_class(wanted + padding);
    if (!is_pooled(bytes)) return ::operator delete(block);
    const std::lock_guard lock(guard_);
    const std::size_t most = std::max<std::size_t>(used_bytes_ -= bytes, always_kept_bytes);
    if (bytes > most) {
      ::operator delete(block);
    } else {
      if (count_ == kept_.size()) release_oldest(1);
      kept_[count_++] = {block, bytes};
      kept_bytes_ += bytes;
    }
    if (kept_bytes_ > most) release_oldest(kept_bytes_ - most);
  }

  std::size_t kept_bytes() {
    const std::lock_guard lock(guard_);
    return kept_bytes_;
  }

 private:
  static constexpr std::size_t least_kept_bytes = std::size_t{128} << 10;  // malloc reuses smaller ones well

  struct kept_block {
    void* block;
    std::size_t bytes;
  };

  static bool is_pooled(std::size_t bytes) { return keeps_blocks && bytes >= least_kept_bytes; }

  /// Similar sizes share blocks. The excess is never touched, so it takes no memory.
  static std::size_t size_class(std::size_t bytes) {
    return bytes < least_kept_bytes ? bytes : (bytes | (std::bit_floor(bytes) / 8 - 1)) + 1;
  }

  VKX_OUTLINE static void* fresh(std::size_t bytes) {
    void* const block = ::operator new(bytes, std::nothrow);
#ifdef __linux__
    // Huge pages take far fewer faults to fill.
    if (block != nullptr && bytes >= std::size_t{4} << 20)
      madvise(aligned_up(block, page_bytes), bytes - page_bytes, MADV_HUGEPAGE);
#endif
    return block;
  }

  /// A miss frees as much as it is about to allocate, so keeping blocks does not raise a program's peak.
  void* reuse(std::size_t bytes) {
    const std::lock_guard lock(guard_);
    for (std::size_t i = count_; i-- > 0;) {
      if (kept_[i].bytes == bytes) return remove(i).block;
    }
    release_oldest(bytes);
    return nullptr;
  }

  VKX_OUTLINE void release_oldest(std::size_t bytes) {
    for (std::size_t released = 0; released < bytes && count_ > 0;) {
      const kept_block oldest = remove(0);
      ::operator delete(oldest.block);
      released += oldest.bytes;
    }
  }

  kept_block remove(std::size_t i) {
    const kept_block removed = kept_[i];
    for (--count_; i < count_; ++i) kept_[i] = kept_[i + 1];
    kept_bytes_ -= removed.bytes;
    return removed;
  }

  std::mutex guard_;
  std::array<kept_block, 16> kept_{};  // oldest first
  std::size_t count_ = 0;
  std::size_t kept_bytes_ = 0;
  std::atomic<std::size_t> used_bytes_ = 0;
};

/// Never destroyed, so that static tensors may outlive main.
inline host_pool& host_memory() {
  static auto* const pool = new host_pool;
  return *pool;
}

/// For vectors as long as tensors.
template <class T>
struct pool_allocator {
  using value_type = T;

  pool_allocator() = default;
  template <class Other>
  pool_allocator(const pool_allocator<Other>& /*other*/) {}

  static T* allocate(std::size_t count) { return static_cast<T*>(host_memory().take(count * sizeof(T))); }
  static void deallocate(T* first, std::size_t count) { host_memory().give_back(first, count * sizeof(T)); }

  friend bool operator==(const pool_allocator&, const pool_allocator&) = default;
};

}  // namespace vkx::detail
