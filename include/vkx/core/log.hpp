// What `VKX_LOG=1` prints.
#pragma once

#include <cstdio>
#include <cstdlib>
#include <string_view>

#include "vkx/core/error.hpp"

namespace vkx::detail {

inline bool is_logging() {
  static const char* const setting = std::getenv("VKX_LOG");
  static const bool is_on = setting != nullptr && *setting != '\0' && std::string_view(setting) != "0";
  return is_on;
}

/// One line on the standard error stream, in one write so that threads do not mix theirs.
VKX_COLD void log_line(std::initializer_list<text> pieces) {
  if (is_logging()) static_cast<void>(std::fputs(join({"vkx: ", join(pieces), "\n"}).c_str(), stderr));
}

}  // namespace vkx::detail
