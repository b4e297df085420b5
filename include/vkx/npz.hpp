// NumPy's .npz files. This header needs libzip: link `vkx::npz`.
#pragma once

#include "vkx/vkx.hpp"
// That must be first: it sets aside the macros of <windows.h>.
#include "vkx/exchange/archive.hpp"
#include "vkx/exchange/npz_reader.hpp"
#include "vkx/exchange/npz_writer.hpp"

namespace vkx {

/// Opening one reads only its list of members.
class npz_file : public detail::archive<detail::npz_reader> {
 public:
  using archive::archive;
};

/// As `numpy.savez`. If it fails, a file that was at `path` stays as it was.
inline void save_npz(const std::filesystem::path& path, const std::vector<named_tensor>& tensors) {
  detail::write_npz("save_npz", path, tensors, ZIP_CM_STORE);
}

/// As `numpy.savez_compressed`.
inline void save_npz_compressed(const std::filesystem::path& path, const std::vector<named_tensor>& tensors) {
  detail::write_npz("save_npz_compressed", path, tensors, ZIP_CM_DEFLATE);
}

}  // namespace vkx
