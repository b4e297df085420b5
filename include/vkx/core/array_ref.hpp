// Items in a row that something else owns.
//
// This is std::span without its concepts and iterators, which add 1% of a small program's compile time for
// each type of item. Users never meet it.
#pragma once

#include <cstddef>
#include <type_traits>

namespace vkx::detail {

template <class T>
class array_ref {
 public:
  array_ref() = default;
  constexpr array_ref(T* first, std::size_t count) : first_(first), size_(count) {}

  template <class Items>
    requires requires(Items& items, T*& first) { first = items.data(); }
  // NOLINTNEXTLINE(bugprone-forwarding-reference-overload): it copies one just as well
  constexpr array_ref(Items&& items) : first_(items.data()), size_(items.size()) {}

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  T* data() const { return first_; }
  T* begin() const { return first_; }
  T* end() const { return first_ + size_; }
  T& operator[](std::size_t i) const { return first_[i]; }

  array_ref first(std::size_t count) const { return {first_, count}; }
  array_ref from(std::size_t start) const { return {first_ + start, size_ - start}; }

  auto bytes() const {
    using byte = std::conditional_t<std::is_const_v<T>, const std::byte, std::byte>;
    return array_ref<byte>(reinterpret_cast<byte*>(first_), size_ * sizeof(T));
  }

 private:
  T* first_ = nullptr;
  std::size_t size_ = 0;
};

template <class Items>
array_ref(Items& items) -> array_ref<std::remove_reference_t<decltype(*items.data())>>;

}  // namespace vkx::detail
