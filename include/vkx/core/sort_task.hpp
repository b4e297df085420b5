// What a sort asks of a device.
#pragma once

#include <cstdint>

#include "vkx/core/view.hpp"

namespace vkx::detail {

/// Both views are dense, with their rows along the last axis. Each row of the output has the first of the
/// input's, in order: their values, or their places as 32-bit words.
struct sort_task {
  const view& input;
  const view& output;
  bool is_descending;
  bool gives_places;

  std::int64_t length() const { return input.extents[input.extents.size() - 1]; }
  std::int64_t kept() const { return output.extents[output.extents.size() - 1]; }
  std::int64_t rows() const { return input.size / length(); }
};

}  // namespace vkx::detail
