// A tensor's extents, and the rules for counting and broadcasting them.
#pragma once

#include <array>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <iterator>
#include <limits>
#include <ostream>
#include <string>

#include "vkx/core/error.hpp"

namespace vkx {
namespace detail {

inline constexpr int max_rank = 8;

/// Any integer as an `int64_t`, so that braces may mix integer types.
struct any_integer {
  std::int64_t value;

  template <std::integral Integer>
  any_integer(Integer number) : value(static_cast<std::int64_t>(number)) {
    if (std::unsigned_integral<Integer> && value < 0) {
      fail<shape_error>("shape", number, " overflows a signed 64-bit integer");
    }
  }
};

[[noreturn]] VKX_RARE void refuse_rank();

template <class Range>
concept integer_range = requires(const Range& range) {
  { *std::begin(range) } -> std::convertible_to<any_integer>;
  std::end(range);
};

}  // namespace detail

/// Up to eight integers: extents, and also strides or a list of axes.
class shape {
 public:
  using value_type = std::int64_t;

  shape() = default;
  shape(std::initializer_list<detail::any_integer> values) { append(values); }
  shape(const detail::integer_range auto& values) { append(values); }

  std::size_t size() const { return size_; }
  bool empty() const { return size_ == 0; }
  const std::int64_t* data() const { return values_.data(); }
  const std::int64_t* begin() const { return values_.data(); }
  const std::int64_t* end() const { return values_.data() + size_; }
  std::int64_t* begin() { return values_.data(); }
  std::int64_t* end() { return values_.data() + size_; }
  std::int64_t operator[](std::integral auto axis) const { return begin()[axis]; }
  std::int64_t& operator[](std::integral auto axis) { return begin()[axis]; }

  void push_back(std::int64_t value) {
    if (size_ == values_.size()) detail::refuse_rank();
    values_[size_++] = value;
  }

  friend bool operator==(const shape& a, const shape& b) {
    bool same = a.size_ == b.size_;
    for (std::size_t axis = 0; same && axis < a.size_; ++axis) same = a[axis] == b[axis];
    return same;
  }

  /// As NumPy writes it: "()", "(3,)", "(2, 3)".
  friend std::string to_string(const shape& values) { return detail::join({values}); }

  friend std::ostream& operator<<(std::ostream& out, const shape& values) { return out << to_string(values); }

 private:
  void append(const auto& values) {
    for (const detail::any_integer number : values) push_back(number.value);
  }

  std::array<std::int64_t, detail::max_rank> values_{};
  std::size_t size_ = 0;
};

namespace detail {

inline int rank_of(const shape& extents) { return static_cast<int>(extents.size()); }

constexpr std::int64_t divide_up(std::int64_t a, std::int64_t b) { return (a + b - 1) / b; }

inline shape with_extent(shape extents, int axis, std::int64_t extent) {
  extents[axis] = extent;
  return extents;
}

/// The index that comes at that place in row-major order.
inline shape index_at(std::int64_t place, const shape& extents) {
  shape index = extents;
  for (int axis = rank_of(extents) - 1; axis >= 0; --axis) {
    const std::int64_t extent = extents[axis];
    const std::int64_t outer = place < extent ? 0 : extent == 1 ? place : place / extent;  // division is slow
    index[axis] = place - outer * extent;
    place = outer;
  }
  return index;
}

/// Leaves room to multiply any element count or offset by an element's size, and to add two of them.
inline constexpr std::int64_t max_elements = std::numeric_limits<std::int64_t>::max() / 32;

/// The number of elements. Refuses negative extents and a product that overflows.
std::int64_t checked_size(std::string_view operation, const shape& extents);

/// `axis` counted from the front, where a negative one counts from the back.
inline int checked_axis(std::string_view operation, std::int64_t axis, int rank) {
  if (axis < -rank || axis >= rank) {
    fail<shape_error>(operation, "axis ", axis, " is out of range for rank ", rank);
  }
  return static_cast<int>(axis < 0 ? axis + rank : axis);
}

shape broadcast_shapes(std::string_view operation, const shape& a, const shape& b);

/// Whether `from` stretches to `to`. As in NumPy's assignment, `from` may have extra leading ones.
inline bool broadcasts_to(const shape& from, const shape& to) {
  for (int axis = 0; axis < rank_of(from); ++axis) {
    const int target = axis + rank_of(to) - rank_of(from);
    if (from[axis] != 1 && (target < 0 || from[axis] != to[target])) return false;
  }
  return true;
}

}  // namespace detail
}  // namespace vkx

#include VKX_DEFINITIONS("vkx/core/shape.ipp")
