// The lines, words and numbers of a Matrix Market file.
#pragma once

#include <algorithm>
#include <charconv>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <initializer_list>
#include <string>
#include <string_view>
#include <utility>

#include "vkx/core/dtype.hpp"
#include "vkx/core/file.hpp"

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
    skip_blanks();
    Number value{};
    const auto [stop, problem] = std::from_chars(at_, end(), value);
    if (problem != std::errc{} || (stop != end() && !is_separator(*stop)))
      return unusual_number<Number>(what);
    at_ = stop;
    return value;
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

  /// Of a number that is not zero, however far out of range it is.
  static bool is_below_one(const std::string& number);

  /// One that is not in plain form, a whole number written as a real one,
  /// a value too small for the type; or an error.
  template <class Number>
  VKX_OUTLINE Number unusual_number(const char* what) {
    const std::string_view given = word();
    if (given.empty()) refuse(what, " is missing");
    const std::string plain = in_plain_form(given);
    const auto parse = [&](auto& value) {
      const auto [stop, problem] = std::from_chars(plain.data(), plain.data() + plain.size(), value);
      return stop == plain.data() + plain.size() ? problem : std::errc::invalid_argument;
    };
    Number value{};
    if (parse(value) == std::errc{}) return value;
    long double wide = 0;
    if (parse(wide) == std::errc::invalid_argument) refuse(what, " '", shown(given), "' is not a number");
    if constexpr (std::floating_point<Number>) {
      if (is_below_one(plain)) return plain.starts_with('-') ? -Number{0} : Number{0};
    } else {
      if (wide != std::trunc(wide) || (parse(wide) != std::errc{} && is_below_one(plain)))
        refuse(what, " '", shown(given), "' is not a whole number");
      const bool is_exact = std::abs(wide) <= 0x1p53L && (wide >= 0 || std::signed_integral<Number>);
      if (is_exact && parse(wide) == std::errc{}) return static_cast<Number>(wide);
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
