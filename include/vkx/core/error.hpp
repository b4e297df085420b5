// The exceptions that vkx throws, and the means to word them.
#pragma once

#include <concepts>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <utility>

#include "vkx/core/config.hpp"

namespace vkx {

struct error : std::runtime_error {
  using std::runtime_error::runtime_error;
};
struct shape_error : error {
  using error::error;
};
struct value_error : error {
  using error::error;
};
struct io_error : error {
  using error::error;
};
struct device_error : error {
  using error::error;
};
struct out_of_memory : device_error {
  using device_error::device_error;
};

namespace detail {

/// One piece of a message: a string, an integer, or anything with a `to_string`.
struct text {
  std::string value;

  VKX_COLD text(const char* words) : value(words) {}
  VKX_COLD text(std::string_view words) : value(words) {}
  VKX_COLD text(std::string words) : value(std::move(words)) {}
  VKX_COLD text(std::integral auto number) : value(std::to_string(number)) {}
  template <class T>
    requires requires(const T& item) { to_string(item); }
  VKX_COLD text(const T& item) : value(to_string(item)) {}
};

VKX_COLD std::string join(std::initializer_list<text> pieces) {
  std::string joined;
  for (const text& piece : pieces) joined += piece.value;
  return joined;
}

template <class Piece>
VKX_COLD void append_text(std::string& message, const Piece& piece) {
  message += text(piece).value;
}

/// Throws `Error` with the message "<operation>: <pieces>".
template <std::derived_from<error> Error, class... Pieces>
[[noreturn]] VKX_COLD void fail(std::string_view operation, Pieces... pieces) {
  std::string message;
  append_text(message, operation);
  append_text<const char*>(message, ": ");
  (append_text(message, pieces), ...);
  throw Error(message);
}

}  // namespace detail
}  // namespace vkx
