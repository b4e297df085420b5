// Files in the safetensors format. This header needs nlohmann-json: link `vkx::safetensors`.
#pragma once

#include "vkx/vkx.hpp"
// That must be first: it sets aside the macros of <windows.h>.
#include "vkx/exchange/safetensors_file.hpp"

namespace vkx {

/// Opening one reads only its header, and loading a tensor reads only that tensor.
class safetensors_file : public detail::archive<detail::safetensors_reader> {
 public:
  using archive::archive;

  std::map<std::string, std::string> metadata() const { return format().metadata(); }
};

/// If it fails, a file that was at `path` stays as it was.
inline void save_safetensors(const std::filesystem::path& path, const std::vector<named_tensor>& tensors,
                             const std::map<std::string, std::string>& metadata = {}) {
  detail::write_safetensors(path, tensors, metadata);
}

}  // namespace vkx
