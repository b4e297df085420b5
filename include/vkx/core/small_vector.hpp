// A growing array, for vkx's own lists.
//
// vkx has lists of some fifty types, and a header-only build compiles them all in each file. Every type of
// std::vector adds 2% or more of a small program's compile time, through its iterators and allocators. This
// has neither, and what does not depend on the type is written once, in its base.
#pragma once

#include <concepts>
#include <cstddef>
#include <cstring>
#include <initializer_list>
#include <new>
#include <stdexcept>
#include <type_traits>
#include <utility>

#include "vkx/core/error.hpp"

namespace vkx::detail {

class untyped_vector {
 public:
  untyped_vector(const untyped_vector&) = delete;
  untyped_vector& operator=(const untyped_vector&) = delete;

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }

 protected:
  /// Moves one item, and destroys what is left of it. Null for items whose bytes can be copied.
  using move_function = void (*)(void* to, void* from);

  untyped_vector() = default;
  ~untyped_vector() {
    if (is_on_heap_) ::operator delete(first_);
  }

  void make_room(std::size_t count, std::size_t bytes_each, move_function move) {
    if (count > capacity_) grow(count, bytes_each, move);
  }

  VKX_OUTLINE void append_bytes(const void* items, std::size_t count, std::size_t bytes_each) {
    if (count == 0) return;
    make_room(size_ + count, bytes_each, nullptr);
    std::memcpy(static_cast<std::byte*>(first_) + size_ * bytes_each, items, count * bytes_each);
    size_ += count;
  }

  void swap(untyped_vector& other) noexcept {
    std::swap(first_, other.first_);
    std::swap(size_, other.size_);
    std::swap(capacity_, other.capacity_);
    std::swap(is_on_heap_, other.is_on_heap_);
  }

  void* first_ = nullptr;
  std::size_t size_ = 0;
  std::size_t capacity_ = 0;

 private:
  VKX_OUTLINE void grow(std::size_t count, std::size_t bytes_each, move_function move) {
    const std::size_t capacity = count > 2 * capacity_ ? count : 2 * capacity_;
    auto* const grown = static_cast<std::byte*>(::operator new(capacity* bytes_each, std::nothrow));
    if (grown == nullptr) refuse_host_bytes(capacity * bytes_each);
    if (move != nullptr) {
      for (std::size_t at = 0; at < size_ * bytes_each; at += bytes_each)
        move(grown + at, static_cast<std::byte*>(first_) + at);
    } else if (size_ > 0) {
      std::memcpy(grown, first_, size_ * bytes_each);
    }
    if (is_on_heap_) ::operator delete(first_);
    first_ = grown;
    capacity_ = capacity;
    is_on_heap_ = true;
  }

  bool is_on_heap_ = false;
};

template <class T>
class small_vector : public untyped_vector {
 public:
  using value_type = T;

  small_vector() = default;
  explicit small_vector(std::size_t count, const T& item = T()) : small_vector() { resize(count, item); }
  small_vector(const T* items, std::size_t count) : small_vector() { append(items, count); }
  small_vector(std::initializer_list<T> items) : small_vector(items.begin(), items.size()) {}
  small_vector(const small_vector& other) : small_vector(other.data(), other.size_) {}
  small_vector(small_vector&& other) noexcept : small_vector() { swap(other); }

  small_vector& operator=(small_vector other) noexcept {
    swap(other);
    return *this;
  }

  ~small_vector() { truncate(0); }

  T* data() { return static_cast<T*>(first_); }
  const T* data() const { return static_cast<const T*>(first_); }
  T* begin() { return data(); }
  const T* begin() const { return data(); }
  T* end() { return data() + size_; }
  const T* end() const { return data() + size_; }
  T& operator[](std::integral auto i) { return data()[i]; }
  const T& operator[](std::integral auto i) const { return data()[i]; }
  const T& at(std::size_t i) const { return i < size_ ? data()[i] : throw std::out_of_range("small_vector"); }
  const T& back() const { return data()[size_ - 1]; }
  T& back() { return data()[size_ - 1]; }

  void reserve(std::size_t count) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      make_room(count, item_bytes, nullptr);
    } else {
      make_room(count, item_bytes, move_item);
    }
  }

  /// Returns the item in its place.
  T& push_back(T item) {
    reserve(size_ + 1);
    T* const placed = new (data() + size_) T(std::move(item));
    ++size_;
    return *placed;
  }

  /// The items may not be this list's own, here and in `resize`.
  void append(const T* items, std::size_t count) {
    if constexpr (std::is_trivially_copyable_v<T>) {
      append_bytes(items, count, item_bytes);
    } else {
      reserve(size_ + count);
      for (std::size_t i = 0; i < count; ++i, ++size_) new (data() + size_) T(items[i]);
    }
  }

  void resize(std::size_t count, const T& item = T()) {
    if (count <= size_) return truncate(count);
    reserve(count);
    if constexpr (std::is_trivially_copyable_v<T>) {
      const T copy = item;  // or each store might change it, and the size
      for (T *next = end(), *const last = data() + count; next != last; ++next) new (next) T(copy);
      size_ = count;
    } else {
      for (; size_ < count; ++size_) new (data() + size_) T(item);
    }
  }

  void clear() { truncate(0); }

  T pop_back() {
    T last = std::move(back());
    truncate(size_ - 1);
    return last;
  }

  /// Calls `is_unwanted` once for each item, in order.
  template <class Predicate>
  void erase_if(const Predicate& is_unwanted) {
    T* kept = data();
    for (T& item : *this) {
      if (!is_unwanted(item) && kept++ != &item) kept[-1] = std::move(item);
    }
    truncate(static_cast<std::size_t>(kept - data()));
  }

 private:
  static constexpr std::size_t item_bytes = sizeof(T);  // NOLINT(bugprone-sizeof-expression): of pointers too

  VKX_RARE static void move_item(void* to, void* from) {
    new (to) T(std::move(*static_cast<T*>(from)));
    static_cast<T*>(from)->~T();
  }

  void truncate(std::size_t count) {
    if constexpr (!std::is_trivially_destructible_v<T>) {
      while (size_ > count) data()[--size_].~T();
    }
    size_ = count;
  }
};

/// One that allocates nothing until it has more than `Count` items. It must stay where it is made.
template <class T, std::size_t Count>
class stack_vector : public small_vector<T> {
 public:
  stack_vector() {
    this->first_ = room_;
    this->capacity_ = Count;
  }
  stack_vector(const stack_vector&) = delete;
  stack_vector& operator=(const stack_vector&) = delete;
  ~stack_vector() { this->clear(); }

 private:
  // NOLINTNEXTLINE(bugprone-sizeof-expression): of pointers too
  alignas(T) std::byte room_[Count * sizeof(T)];  // NOLINT(modernize-avoid-c-arrays)
};

}  // namespace vkx::detail
