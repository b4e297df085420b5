// Saves a matrix as a grey picture, in the PGM format.
#pragma once

#include <doctest/doctest.h>

#include <cstdint>
#include <fstream>
#include <vkx/vkx.hpp>

namespace example {

/// The largest value is white.
inline void save_picture(const char* path, const vkx::tensor<float>& values) {
  const auto pixels = vkx::cast<std::uint8_t>(255 * values / vkx::max(values)).to_vector();
  std::ofstream file(path, std::ios::binary);
  file << "P5 " << values.shape()[1] << ' ' << values.shape()[0] << " 255\n";
  file.write(reinterpret_cast<const char*>(pixels.data()), std::ssize(pixels));
  REQUIRE_MESSAGE(file.flush().good(), "could not write ", path);
}

}  // namespace example
