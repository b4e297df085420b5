// A .npy file as a view, whose type is known only at run time.
#pragma once

#include <filesystem>

#include "vkx/core/view.hpp"
#include "vkx/io/wide_value.hpp"

namespace vkx::detail {

view read_npy(const std::filesystem::path& path, const load_request& request, const device& target);
void write_npy(const std::filesystem::path& path, const view& source);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/io/npy_file.ipp")
