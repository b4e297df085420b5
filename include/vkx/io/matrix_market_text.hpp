// The lines, words and numbers of a Matrix Market file.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <optional>
#include <string>
#include <string_view>
#include <utility>

#include "vkx/core/dtype.hpp"
#include "vkx/core/file.hpp"
#include "vkx/io/decimal_text.hpp"

namespace vkx::detail {

class matrix_market_text {
 public:
  explicit matrix_market_text(const std::filesystem::path& path);
  matrix_market_text(const matrix_market_text&) = delete;
  matrix_market_text& operator=(const matrix_market_text&) = delete;
  ~matrix_market_text() = default;

  template <class... Pieces>
  [[noreturn]] void refuse(const Pieces&... cause) const {
    file_.refuse("line ", line_, ": ", cause...);
  }

  /// For a fault that is not on any one line.
  template <class... Pieces>
  [[noreturn]] void refuse_file(const Pieces&... cause) const {
    file_.refuse(cause...);
  }

  std::int64_t bytes_left() const {
    return end() - at_ + std::ssize(partial_line_) + static_cast<std::int64_t>(file_.bytes_left());
  }

  /// Moves to the next word, past blank lines and, if asked, comments. Returns false at the end of the file.
  bool find_line(bool skips_comments = true) {
    while (at_ != end() || read_lines()) {
      skip_blanks();
      if (at_ != end() && !is_line_break(*at_) && !(skips_comments && *at_ == '%')) return true;
      at_ = std::find_if(at_, end(), is_line_break);
      if (at_ == end()) break;
      at_ += at_[0] == '\r' && at_[1] == '\n' ? 2 : 1;
      ++line_;
    }
    return false;
  }

  /// Nothing but a comment may follow on this line.
  void end_line() {
    skip_blanks();
    if (at_ != end() && !is_line_break(*at_) && *at_ != '%')
      refuse("unexpected '", shown(word()), "' at the end of the line");
  }

  /// The place of the next word, in any letter case, among `choices`.
  std::size_t choice(const char* what, std::initializer_list<std::string_view> choices);

  /// `Number` is a 64-bit integer, float or double.
  template <class Number>
  Number number(const char* what) {
    const std::string_view given = word();
    const std::optional<Number> value = parsed<Number>(given);
    return value && std::isfinite(*value) ? *value : unusual_number<Number>(what, given);
  }

 private:
  static bool is_line_break(char c) { return c == '\n' || c == '\r'; }
  static bool is_blank(char c) { return c == ' ' || c == '\t'; }
  static bool is_separator(char c) { return is_blank(c) || is_line_break(c); }

  /// Short and printable, whatever the file holds.
  static std::string shown(std::string_view word);

  const char* end() const { return text_.c_str() + text_.size(); }

  /// Replaces the text by the next whole lines, if there are any. A part at a time stays in the cache.
  bool read_lines();

  void skip_blanks() {
    while (is_blank(*at_)) ++at_;
  }

  std::string_view word() {
    skip_blanks();
    const char* const first = std::exchange(at_, std::find_if(at_, end(), is_separator));
    return {first, at_};
  }

  /// Without a leading +, and with an `e` where Fortran has a D, or for an exponent of three digits nothing.
  static std::string in_plain_form(std::string_view number);

  template <class Number>
  static std::optional<Number> parsed(std::string_view plain) {
    if constexpr (std::floating_point<Number>) {
      return real_from<Number>(plain);
    } else {
      Number value{};
      const auto [stop, problem] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
      return problem == std::errc{} && stop == plain.data() + plain.size() ? std::optional(value)
                                                                           : std::nullopt;
    }
  }

  /// One that is not in plain form, is not finite, or is a whole number written as a real one; or an error.
  template <class Number>
  VKX_OUTLINE Number unusual_number(const char* what, std::string_view given) {
    if (given.empty()) refuse(what, " is missing");
    const std::string plain = in_plain_form(given);
    const std::optional<Number> value = parsed<Number>(plain);
    if (value && (is_spelled_out(plain) || std::isfinite(*value))) return *value;
    const std::optional<long double> wide = real_from<long double>(plain);
    if (!wide) refuse(what, " '", shown(given), "' is not a number");
    if constexpr (std::integral<Number>) {
      const bool has_underflowed = *wide == 0 && plain.find_first_of("123456789") < plain.find_first_of("eE");
      if (*wide != std::trunc(*wide) || has_underflowed)
        refuse(what, " '", shown(given), "' is not a whole number");
      if (std::abs(*wide) < 0x1p53L + 1 && (*wide >= 0 || std::signed_integral<Number>))
        return static_cast<Number>(*wide);
    }
    refuse(what, " '", shown(given), "' is out of range for ", facts(dtype_of<Number>).name);
  }

  input_file file_;
  std::string text_;
  std::string partial_line_;
  const char* at_ = nullptr;
  std::int64_t line_ = 1;
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/io/matrix_market_text.ipp")
