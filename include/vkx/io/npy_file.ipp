// Reads and writes a .npy file: its header, and then its elements.
#pragma once

#include <cstdint>
#include <filesystem>

#include "vkx/io/npy_file.hpp"
#include "vkx/io/npy_header.hpp"

namespace vkx::detail {

VKX_DEFINITION view read_npy(const std::filesystem::path& path, const load_request& request,
                             const device& target) {
  input_file file("load_npy", path);
  const stored_array stored = read_npy_header(file);
  require_conversion(file, stored, request);
  view loaded = read_elements(file, stored, request, target);

  // NumPy can save several arrays in a row. Anything else after the elements means that the header is wrong.
  const std::uint64_t spare = file.bytes_left();
  if (spare > 0 && (spare < npy_magic.size() || file.read_text(npy_magic.size(), "the magic") != npy_magic)) {
    file.refuse(spare, " bytes follow the elements of shape ", stored.extents);
  }
  return loaded;
}

VKX_DEFINITION void write_npy(const std::filesystem::path& path, const view& source) {
  output_file file("save_npy", path);
  file.write(npy_header_for(source));
  written_elements(source, npy_dtype(source.type)).write_to(file);
  file.commit();
}

}  // namespace vkx::detail
