// The primitive behind all Fourier transforms: rows of a smooth length that a device can hold at once.
#pragma once

#include <cstdint>

#include "vkx/fft/task.hpp"
#include "vkx/graph/node.hpp"

namespace vkx::detail {

/// A constant. `length` counts complex elements, and a real row must lie along the last axis.
graph_value transformed_rows(const transform_code& code, transform_kind kind, const graph_value& input,
                             int axis, std::int64_t length);

/// Pairs of reals along the last axis as complex numbers, or the reverse, in the same memory.
graph_value regrouped(const graph_value& input);

/// The most that it takes, if there are so many rows.
std::int64_t longest_row(const device& on, dtype type, std::int64_t rows);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/fft/primitive.ipp")
