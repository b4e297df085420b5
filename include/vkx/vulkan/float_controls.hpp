// Which floating-point modes a shader asks for, within what the device offers and lets differ between widths.
#pragma once

#include <array>

#include "vkx/core/shader_job.hpp"
#include "vkx/vulkan/api.hpp"

namespace vkx::detail::vulkan {

/// At one width.
struct float_controls {
  int bits;
  bool preserves_special_values = false;
  bool rounds_to_even = false;
  bool preserves_subnormals = false;
};

class float_modes {
 public:
  float_modes() = default;
  float_modes(const vk::PhysicalDeviceFloatControlsProperties& offered, bool has_float64)
      : half_{16, offered.shaderSignedZeroInfNanPreserveFloat16 != 0,
              offered.shaderRoundingModeRTEFloat16 != 0, offered.shaderDenormPreserveFloat16 != 0},
        single_{32, offered.shaderSignedZeroInfNanPreserveFloat32 != 0,
                offered.shaderRoundingModeRTEFloat32 != 0},
        double_{64, offered.shaderSignedZeroInfNanPreserveFloat64 != 0,
                offered.shaderRoundingModeRTEFloat64 != 0, offered.shaderDenormPreserveFloat64 != 0},
        rounding_(offered.roundingModeIndependence),
        subnormals_(offered.denormBehaviorIndependence) {
    if (rounding_ == independence::eNone && has_float64)
      single_.rounds_to_even = double_.rounds_to_even = single_.rounds_to_even && double_.rounds_to_even;
  }

  /// Whether the device's own conversions can be made to give IEEE 754's results.
  bool has_exact_float16() const {
    return half_.preserves_special_values && half_.rounds_to_even && half_.preserves_subnormals &&
           (rounding_ == independence::eAll || (double_.rounds_to_even && single_.rounds_to_even)) &&
           (subnormals_ == independence::eAll ||
            (subnormals_ == independence::e32BitOnly && double_.preserves_subnormals));
  }

  /// Many devices have one mode for 16 and 64 bits, so a shader that sets it for the first does for both.
  std::array<float_controls, 3> for_shader(const shader_types& uses) const {
    return {uses.float16 ? half_ : float_controls{16},
            single_,
            {64, uses.float64 && double_.preserves_special_values,
             (uses.float64 || (uses.float16 && rounding_ != independence::eAll)) && double_.rounds_to_even,
             uses.float16 && subnormals_ != independence::eAll}};
  }

 private:
  using independence = vk::ShaderFloatControlsIndependence;

  float_controls half_{16};
  float_controls single_{32};
  float_controls double_{64};
  independence rounding_ = independence::eNone;
  independence subnormals_ = independence::eNone;
};

}  // namespace vkx::detail::vulkan
