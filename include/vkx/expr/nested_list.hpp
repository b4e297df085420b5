// Values written in nested braces, such as {{1, 2}, {3, 4}}.
#pragma once

#include <initializer_list>
#include <memory>

#include "vkx/ops/promotion.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

/// A scalar as an element of `T`, rounded once.
template <element T, scalar S>
T element_from(const char* operation, const S& value) {
  if constexpr (short_float_element<T> && std::is_arithmetic_v<S>) {
    return T(value);
  } else {
    return static_cast<T>(scalar_as<T>(operation, value));
  }
}

/// One type for both values and lists, so that every pair of braces is an axis on every compiler.
template <element T>
class nested_list {
 public:
  nested_list(const scalar auto& value) : value_(element_from<T>("tensor", value)), is_list_(false) {}
  nested_list(std::initializer_list<nested_list> items) : items_(items) {}
  nested_list() = default;

  view to_view(const device& target) const {
    shape extents;
    for (const nested_list* level = this; level != nullptr && level->is_list_;
         level = std::empty(level->items_) ? nullptr : level->items_.begin()) {
      extents.push_back(std::ssize(level->items_));
    }
    const view on_host = allocate_view(checked_domain("tensor", extents, cpu()), dtype_of<T>);
    auto* next = reinterpret_cast<T*>(on_host.host_address());
    flatten(extents, 0, next);
    return moved_to(on_host, target);
  }

 private:
  void flatten(const shape& extents, int axis, T*& next) const {
    if (is_list_ != (axis < rank_of(extents)) || (is_list_ && std::ssize(items_) != extents[axis])) {
      fail<shape_error>("tensor", "the nested lists are ragged at depth ", axis, "; the first gives shape ",
                        extents);
    }
    if (!is_list_) *next++ = value_;
    for (const nested_list& item : items_) item.flatten(extents, axis + 1, next);
  }

  T value_{};
  bool is_list_ = true;
  std::initializer_list<nested_list> items_;  // they last as long as the caller's statement
};

}  // namespace vkx::detail
