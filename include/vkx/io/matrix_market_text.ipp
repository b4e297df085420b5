// Reads a Matrix Market file in parts, and matches its words.
#pragma once

#include <algorithm>
#include <utility>

#include "vkx/io/matrix_market_text.hpp"

namespace vkx::detail {

VKX_DEFINITION matrix_market_text::matrix_market_text(const std::filesystem::path& path)
    : file_("load_matrix_market", path) {
  read_lines();
  if (text_.starts_with("\xFF\xFE") || text_.starts_with("\xFE\xFF"))
    refuse("the text is UTF-16; save it as UTF-8");
  if (text_.starts_with("\x1F\x8B")) refuse("the file is compressed; unpack it with gunzip");
  if (text_.starts_with("\xEF\xBB\xBF")) at_ += 3;
}

VKX_DEFINITION std::size_t matrix_market_text::choice(const char* what,
                                                      std::initializer_list<std::string_view> choices) {
  const std::string_view given = word();
  std::string lower = shown(given);
  for (char& letter : lower)
    letter = letter >= 'A' && letter <= 'Z' ? static_cast<char>(letter - 'A' + 'a') : letter;
  const auto* const found = std::find(choices.begin(), choices.end(), lower);
  if (found == choices.end()) refuse("expected ", what, ", not '", shown(given), "'");
  return static_cast<std::size_t>(found - choices.begin());
}

VKX_DEFINITION std::string matrix_market_text::shown(std::string_view word) {
  std::string start(word.substr(0, 40));
  std::replace_if(
      start.begin(), start.end(), [](char c) { return c < ' ' || c > '~'; }, '?');
  return start;
}

VKX_DEFINITION bool matrix_market_text::read_lines() {
  constexpr std::uint64_t part_bytes = 1 << 18;
  text_ = std::exchange(partial_line_, {});
  while (file_.bytes_left() > 0) {
    const std::size_t known = text_.size();
    text_.resize(known + std::min(part_bytes, file_.bytes_left()));
    file_.read(&text_[known], text_.size() - known);
    // The last byte is left out, as it may be half of a CRLF.
    const std::size_t found =
        std::string_view(text_).substr(known, text_.size() - known - 1).find_last_of("\r\n");
    if (found == std::string_view::npos || file_.bytes_left() == 0) continue;
    const std::size_t whole = known + found + (text_.compare(known + found, 2, "\r\n") == 0 ? 2 : 1);
    partial_line_ = text_.substr(whole);
    text_.resize(whole);
    break;
  }
  at_ = text_.c_str();
  return !text_.empty();
}

VKX_DEFINITION std::string matrix_market_text::in_plain_form(std::string_view number) {
  std::string plain(number.substr(number.starts_with('+') && !number.starts_with("+-") ? 1 : 0));
  if (const std::size_t letter = plain.find_first_of("Dd"); letter != std::string::npos) plain[letter] = 'e';
  const std::size_t sign = plain.find_last_of("+-");
  // Anything else, such as 1-2 or 1.5-2.5, is more likely two numbers run together.
  if (sign != std::string::npos && sign + 4 == plain.size() && plain.find('.') < sign &&
      plain.find_first_of("eE") == std::string::npos)
    plain.insert(sign, 1, 'e');
  return plain;
}

}  // namespace vkx::detail
