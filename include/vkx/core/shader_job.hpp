// A dispatch of a shader whose skeleton is written by hand.
#pragma once

#include <cstdint>
#include <string>

#include "vkx/core/view.hpp"

namespace vkx::detail {

struct shader_source {
  std::string text;
  bool uses_float64;
  bool uses_int64;
};

/// Every device accepts a descriptor at a multiple of this, and it is a whole number of any type's quads.
inline constexpr int binding_alignment = 256;

/// The bytes that a descriptor covers in order to reach these elements.
inline offset_range binding_window(offset_range elements, int element_bytes) {
  return {elements.first * element_bytes / binding_alignment * binding_alignment,
          (elements.last * element_bytes / binding_alignment + 1) * binding_alignment - 1};
}

struct shader_job {
  struct buffer {
    storage* memory;
    offset_range window;
    bool is_written;
  };

  /// Together these identify the shader. `print` is called the first time only.
  shader_source (*print)(const void* subject);
  const void* subject;

  array_ref<const buffer> buffers;           ///< At most four, from binding 1 on.
  array_ref<const std::uint32_t> arguments;  ///< At most 32 push constants.
  std::uint32_t variant;                     ///< Specialization constant 0.
  std::int64_t groups;                       ///< The shader may get more, and must ignore those.
};

}  // namespace vkx::detail
