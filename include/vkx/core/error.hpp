// The exceptions that vkx throws, and the means to word them.
#pragma once

#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <stdexcept>
#include <string>
#include <string_view>
#include <type_traits>

#include "vkx/core/definitions.hpp"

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

/// One piece of a message: a string, an integer or a shape. Like a `string_view`, it owns nothing, so the
/// code that words a message is just a few stores.
class text {
 public:
  text(const char* words) : form_(form::terminated), first_(words) {}
  text(std::string_view words) : form_(form::counted), first_(words.data()), number_(words.size()) {}
  text(const std::string& words) : form_(form::counted), first_(words.data()), number_(words.size()) {}

  template <std::integral Integer>
  text(Integer number)
      : form_(std::is_signed_v<Integer> ? form::integer : form::natural),
        number_(static_cast<std::uint64_t>(number)) {}

  /// As NumPy writes a shape: "()", "(3,)", "(2, 3)".
  template <class Shape>
    requires std::same_as<typename Shape::value_type, std::int64_t>
  text(const Shape& extents) : form_(form::tuple), first_(extents.data()), number_(extents.size()) {}

  void append_to(std::string& message) const;

 private:
  enum class form : std::uint8_t { terminated, counted, integer, natural, tuple };

  form form_;
  const void* first_ = nullptr;
  std::uint64_t number_ = 0;
};

void append_all(std::string& message, std::initializer_list<text> pieces);
std::string join(std::initializer_list<text> pieces);

/// "<operation>: <pieces>".
VKX_RARE std::string error_message(text operation, std::initializer_list<text> pieces);

[[noreturn]] VKX_RARE void refuse_host_bytes(std::uint64_t bytes);

template <class Error>
[[noreturn]] VKX_COLD void throw_error(text operation, std::initializer_list<text> pieces) {
  throw Error(error_message(operation, pieces));
}

template <std::derived_from<error> Error, class... Pieces>
[[noreturn]] VKX_RARE void fail(text operation, const Pieces&... pieces) {
  throw_error<Error>(operation, {pieces...});
}

}  // namespace detail
}  // namespace vkx

#include VKX_DEFINITIONS("vkx/core/error.ipp")
