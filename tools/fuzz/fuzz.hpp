// What the fuzz targets share.
#pragma once

#include <unistd.h>

#include <cstdlib>

#include <filesystem>
#include <fstream>
#include <optional>
#include <string>
#include <vkx/vkx.hpp>

namespace fuzz {

/// This process's one file, in the working folder.
inline std::filesystem::path path() { return "input-" + std::to_string(getpid()); }

/// A reader may refuse any bytes with `io_error`. What it accepts must come back the same from a save.
inline void check(const std::uint8_t* bytes, std::size_t size, const auto& load, const auto& save,
                  const auto& same) {
  std::ofstream(path(), std::ios::binary)
      .write(reinterpret_cast<const char*>(bytes), static_cast<std::streamsize>(size));
  std::optional<decltype(load())> loaded;
  try {
    loaded = load();
  } catch (const vkx::io_error&) {
    return;
  }
  save(*loaded);
  if (!same(*loaded, load())) std::abort();
}

/// NaN matches NaN, whatever its payload.
template <class T>
bool same_values(const vkx::tensor<T>& a, const vkx::tensor<T>& b) {
  return a.shape() == b.shape() && vkx::all(a == b || (vkx::isnan(a) && vkx::isnan(b))).item();
}

}  // namespace fuzz
