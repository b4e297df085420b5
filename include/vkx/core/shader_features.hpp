// What one device lets a shader do beyond the least that Vulkan promises. The defaults suit any device.
#pragma once

#include <cstdint>

namespace vkx::detail {

inline constexpr std::int64_t usual_workgroup = 128;  // the most that every device allows

struct shader_features {
  bool fuses_multiply_add = false;  ///< `fma` rounds once, at every width.
  bool converts_float16 = false;    ///< To nearest, and with its subnormals.
  bool stores_8_bits = false;
  bool stores_16_bits = false;
  bool shuffles = false;  ///< Within subgroups.
  /// A power of two. Each invocation has 32 bytes of shared memory.
  std::int64_t max_workgroup = usual_workgroup;
  /// How many invocations keep the device busy.
  std::int64_t wanted_invocations = 1;

  /// Whether an element can be written without the rest of its word.
  bool stores(int bytes) const { return bytes == 1 ? stores_8_bits : bytes != 2 || stores_16_bits; }
};

}  // namespace vkx::detail
