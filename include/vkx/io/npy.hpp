// NumPy's .npy files.
#pragma once

#include <filesystem>

#include "vkx/expr/tensor.hpp"
#include "vkx/io/npy_file.hpp"

namespace vkx {
namespace detail {

template <element T>
tensor<T> load_npy_as(const std::filesystem::path& path, const device& target, bool accepts_loss) {
  return tensor<T>(
      share(read_npy(path, request_for<T>(accepts_loss, "load_npy<T>(path, dev, vkx::convert)"), target)));
}

}  // namespace detail

/// Lets a load convert where that may lose something.
struct convert_t {};
inline constexpr convert_t convert{};

/// Reads a file whose element type converts to `T` without loss.
template <element T>
tensor<T> load_npy(const std::filesystem::path& path, const device& target = default_device()) {
  return detail::load_npy_as<T>(path, target, false);
}

/// Reads a file of any element type, and converts as `cast<T>` would.
template <element T>
tensor<T> load_npy(const std::filesystem::path& path, const device& target, convert_t /*tag*/) {
  return detail::load_npy_as<T>(path, target, true);
}

template <element T>
tensor<T> load_npy(const std::filesystem::path& path, convert_t tag) {
  return load_npy<T>(path, default_device(), tag);
}

/// Writes the values in row-major order. If that fails, a file that was at `path` stays as it was.
template <expression E>
void save_npy(const std::filesystem::path& path, const E& source) {
  detail::write_npy(path, elements_of(tensor<value_type_t<E>>(source)));
}

}  // namespace vkx
