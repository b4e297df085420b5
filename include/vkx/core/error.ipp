// Turns the pieces of a message into a string.
#pragma once

#include <array>
#include <cinttypes>
#include <cstdio>
#include <cstring>

#include "vkx/core/error.hpp"

namespace vkx::detail {

VKX_DEFINITION void text::append_to(std::string& message) const {
  if (form_ == form::tuple) {
    const auto* const extents = static_cast<const std::int64_t*>(first_);
    text("(").append_to(message);
    for (std::uint64_t axis = 0; axis < number_; ++axis)
      append_all(message, {axis > 0 ? ", " : "", extents[axis]});
    return text(number_ == 1 ? ",)" : ")").append_to(message);
  }
  const char* first = static_cast<const char*>(first_);
  std::size_t length = form_ == form::terminated ? std::strlen(first) : static_cast<std::size_t>(number_);
  std::array<char, 24> digits{};
  if (form_ == form::integer || form_ == form::natural) {
    first = digits.data();
    length = static_cast<std::size_t>(
        form_ == form::integer
            ? std::snprintf(digits.data(), digits.size(), "%" PRId64, static_cast<std::int64_t>(number_))
            : std::snprintf(digits.data(), digits.size(), "%" PRIu64, number_));
  }
  message.append(first, length);
}

VKX_DEFINITION void append_all(std::string& message, std::initializer_list<text> pieces) {
  for (const text& piece : pieces) piece.append_to(message);
}

VKX_DEFINITION std::string join(std::initializer_list<text> pieces) {
  std::string joined;
  append_all(joined, pieces);
  return joined;
}

VKX_DEFINITION void refuse_host_bytes(std::uint64_t bytes) {
  fail<out_of_memory>("allocate", "the host has no room for ", bytes, " bytes");
}

VKX_DEFINITION std::string error_message(text operation, std::initializer_list<text> pieces) {
  std::string message = join({operation, ": "});
  append_all(message, pieces);
  return message;
}

}  // namespace vkx::detail
