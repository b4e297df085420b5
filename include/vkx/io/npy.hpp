// NumPy's .npy files.
#pragma once

#include <filesystem>

#include "vkx/expr/tensor.hpp"
#include "vkx/io/npy_file.hpp"

namespace vkx {

/// Lets `load_npy` convert where that may lose something.
struct convert_t {};
inline constexpr convert_t convert{};

/// Reads a file whose element type converts to `T` without loss.
template <element T>
tensor<T> load_npy(const std::filesystem::path& path, const device& target = default_device()) {
  return tensor<T>(
      detail::share(detail::read_npy(path, {detail::dtype_of<T>, detail::cast_elements<T>, false}, target)));
}

/// Reads a file of any element type, and converts as `cast<T>` would.
template <element T>
tensor<T> load_npy(const std::filesystem::path& path, const device& target, convert_t /*tag*/) {
  return tensor<T>(
      detail::share(detail::read_npy(path, {detail::dtype_of<T>, detail::cast_elements<T>, true}, target)));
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
