// A tensor's elements as text.
#pragma once

#include <string>

#include "vkx/core/view.hpp"

namespace vkx::detail {

/// The text of NumPy's str().
std::string array_text(const view& source);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/io/array_text.ipp")
