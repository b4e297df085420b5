// An index space cut into slabs, each a run of its elements in row-major order.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/core/view.hpp"

namespace vkx::detail {

/// A slab has one index of each axis before `axis()`, a range of that one, and all of the later ones.
class slabs {
 public:
  /// `whole` has at least one axis, and is not empty.
  slabs(const shape& whole, std::int64_t most_elements) : whole_(whole), axis_(rank_of(whole) - 1) {
    std::int64_t inner = 1;
    while (axis_ > 0 && inner * whole[axis_] <= most_elements) inner *= whole[axis_--];
    rows_ = most_elements / inner;
    if (rows_ >= 256) rows_ -= rows_ % 64;  // so that slabs of short rows start on cache lines too
    counts_ = array_ref(whole.data(), static_cast<std::size_t>(axis_) + 1);
    counts_[axis_] = divide_up(whole[axis_], rows_);
  }

  int axis() const { return axis_; }
  std::int64_t count() const { return checked_size("eval", counts_); }

  shape first_index(std::int64_t slab) const {
    shape first = index_at(slab, counts_);
    first[axis_] *= rows_;
    while (first.size() < whole_.size()) first.push_back(0);
    return first;
  }

  /// Whether the end of `axis()` cuts short the slab that starts there. The others all have one shape.
  bool is_short(const shape& first) const { return first[axis_] + rows_ > whole_[axis_]; }

  /// The part in that slab of a view that broadcasts to the whole.
  VKX_OUTLINE view part(const view& elements, std::int64_t slab) const {
    const shape first = first_index(slab);
    return along_with_gathers(elements, [&](view each) {
      const int missing = rank_of(whole_) - rank_of(each.extents);
      for (int axis = std::max(missing, 0); axis <= axis_; ++axis) {
        std::int64_t& extent = each.extents[axis - missing];
        if (extent == 1) continue;
        const std::int64_t kept = axis < axis_ ? 1 : std::min(rows_, extent - first[axis]);
        each.offset += first[axis] * each.strides[axis - missing];
        each.size = each.size / extent * kept;
        extent = kept;
      }
      return each;
    });
  }

 private:
  shape whole_;
  int axis_;
  std::int64_t rows_;
  shape counts_;
};

}  // namespace vkx::detail
