// The error for an index out of range, which a shader can only leave for the host to find.
#pragma once

#include <cstdint>

#include "vkx/core/error.hpp"

namespace vkx::detail {

/// Four words on a device: zeros, until a shader describes the first bad index that it meets, or a loop that
/// was cut short.
struct bad_index_report {
  enum class found : std::uint32_t { nothing, signed_index, unsigned_index, unfinished_loop };

  found what;
  std::uint32_t extent;
  std::uint64_t index;
};

[[noreturn]] VKX_OUTLINE void refuse_index(const text& index, std::int64_t extent) {
  fail<value_error>("take", "index ", index, " is out of range for an axis of extent ", extent);
}

inline void throw_if_any(const bad_index_report& report) {
  using enum bad_index_report::found;
  if (report.what == signed_index) refuse_index(static_cast<std::int64_t>(report.index), report.extent);
  if (report.what == unsigned_index) refuse_index(report.index, report.extent);
  if (report.what == unfinished_loop)
    fail<device_error>(
        "while_loop",
        "the driver ended a loop early, so the results are wrong; lower the limit, or use vkx::cpu()");
}

}  // namespace vkx::detail
