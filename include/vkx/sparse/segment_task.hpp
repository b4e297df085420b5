// What a sparse product asks of an element type, without static types.
#pragma once

#include <cstddef>
#include <cstdint>

#include "vkx/products/contraction.hpp"

namespace vkx::detail {

/// Some segments of one level, on the host. All the arrays are dense.
struct segment_task {
  const std::int32_t* starts;
  const std::int32_t* columns;  ///< Null, like the values, if entry `i` is just row `i` of `dense`.
  const std::byte* values;
  const std::byte* dense;
  std::byte* result;
  std::int64_t length;  ///< Of the rows of `dense` and `result`.
  std::int64_t first;
  std::int64_t end;
};

struct sparse_product_type {
  product_type dense;
  void (*sum_segments)(const segment_task&);

  bool operator==(const sparse_product_type&) const = default;
};

}  // namespace vkx::detail
