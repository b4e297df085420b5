// One object on the heap, with one owner. This is std::unique_ptr without its tuple, which adds about 1% to a
// small program's compile time for each type.
#pragma once

#include <utility>

namespace vkx::detail {

template <class T>
class box {
 public:
  box() = default;
  explicit box(T* made) : held_(made) {}
  box(box&& other) noexcept : held_(other.held_) { other.held_ = nullptr; }
  box& operator=(box other) noexcept {
    std::swap(held_, other.held_);
    return *this;
  }
  ~box() { delete held_; }

  T* get() const { return held_; }
  T& operator*() const { return *held_; }
  T* operator->() const { return held_; }
  explicit operator bool() const { return held_ != nullptr; }

 private:
  T* held_ = nullptr;
};

}  // namespace vkx::detail
