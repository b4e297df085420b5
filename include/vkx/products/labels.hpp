// Names for the axes of a product's factors and result. Axes with the same label are one index, and a label
// that the result lacks is summed over.
#pragma once

#include <cstdint>

#include "vkx/core/shape.hpp"

namespace vkx::detail {

/// The label of any axis whose extent is 1.
inline constexpr std::int64_t no_label = -1;

/// The axis that has that label, or -1.
inline int axis_labelled(const shape& labels, std::int64_t label) {
  for (int axis = 0; label != no_label && axis < rank_of(labels); ++axis) {
    if (labels[axis] == label) return axis;
  }
  return -1;
}

inline bool has_label(const shape& labels, std::int64_t label) { return axis_labelled(labels, label) >= 0; }

/// `first`, `first + 1`, ...
inline shape counted_labels(std::int64_t first, int count) {
  shape labels;
  for (int i = 0; i < count; ++i) labels.push_back(first + i);
  return labels;
}

/// How many indices there are of each kind.
struct product_sizes {
  std::int64_t batch = 1;    ///< In both factors and the result.
  std::int64_t rows = 1;     ///< In the first factor and the result.
  std::int64_t columns = 1;  ///< In the second factor and the result.
  std::int64_t depth = 1;    ///< In both factors alone.
  int depth_axes = 0;

  product_sizes(const shape& a, const shape& a_labels, const shape& b, const shape& b_labels,
                const shape& result) {
    for (int axis = 0; axis < rank_of(a); ++axis) {
      if (a_labels[axis] == no_label) continue;
      const bool is_kept = has_label(result, a_labels[axis]);
      (!is_kept ? depth : has_label(b_labels, a_labels[axis]) ? batch : rows) *= a[axis];
      depth_axes += is_kept ? 0 : 1;
    }
    for (int axis = 0; axis < rank_of(b); ++axis)
      columns *= has_label(a_labels, b_labels[axis]) ? 1 : b[axis];
  }

  /// Whether the matrices are too small to be worth a tile each.
  bool are_small() const { return rows * columns < 256 && depth <= 16; }
};

}  // namespace vkx::detail
