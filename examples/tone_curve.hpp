// Tone mapping of an sRGB image, as an expression.
#pragma once

#include <cstdint>
#include <vkx/vkx.hpp>

namespace example {

inline constexpr float exposure = 4;

/// Brightens in linear light, and compresses with Reinhard's curve so that white stays white.
inline auto tone_mapped(const vkx::tensor<std::uint8_t>& rgba) {
  const auto curve = [](auto byte) {
    const auto encoded = vkx::cast<float>(byte) / 255;
    const auto light = exposure * vkx::where(encoded <= 0.04045F, encoded / 12.92F,
                                             vkx::pow((encoded + 0.055F) / 1.055F, 2.4F));
    const auto mapped = light * (1 + light / (exposure * exposure)) / (1 + light);
    const auto result =
        vkx::where(mapped <= 0.0031308F, 12.92F * mapped, 1.055F * vkx::pow(mapped, 1 / 2.4F) - 0.055F);
    return vkx::cast<std::uint8_t>(vkx::round(255 * result));
  };
  const auto is_colour = vkx::from_host({true, true, true, false}, rgba.device());
  return vkx::where(is_colour, vkx::map(curve, rgba), rgba);
}

}  // namespace example
