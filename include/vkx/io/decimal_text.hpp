// Reads a floating-point number, whatever the locale.
//
// libc++ has no `std::from_chars` for these, and `strtod` wants the locale's own decimal point. So it is
// given none: 1.25e3 becomes 125e1.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <concepts>
#include <cstdint>
#include <cstdlib>
#include <optional>
#include <string_view>

#include "vkx/core/small_vector.hpp"

namespace vkx::detail {

inline bool is_digit(char letter) { return letter >= '0' && letter <= '9'; }

/// "inf" or "nan" rather than digits, if it is a number at all.
inline bool is_spelled_out(std::string_view number) {
  return number.find_first_of("iInN") == (number.starts_with('-') ? 1 : 0);
}

/// Appends the digits that `rest` starts with, and takes them off it. Returns how many there were.
inline std::int64_t move_digits(std::string_view& rest, small_vector<char>& to) {
  const auto count =
      static_cast<std::size_t>(std::find_if_not(rest.begin(), rest.end(), is_digit) - rest.begin());
  to.append(rest.data(), count);
  rest.remove_prefix(count);
  return static_cast<std::int64_t>(count);
}

/// Returns false unless `number` is digits, with at most a minus sign, a point and an exponent.
inline bool write_without_point(std::string_view number, small_vector<char>& to) {
  const auto accept = [&](char letter) {
    const bool is_there = number.starts_with(letter);
    number.remove_prefix(is_there ? 1 : 0);
    return is_there;
  };
  if (accept('-')) to.push_back('-');
  const std::int64_t whole_digits = move_digits(number, to);
  const std::int64_t decimals = accept('.') ? move_digits(number, to) : 0;
  std::int64_t exponent = 0;
  if (accept('e') || accept('E')) {
    const bool is_negative = !accept('+') && accept('-');
    if (number.empty() || !is_digit(number[0])) return false;
    exponent = INT64_MAX / 2;  // what stays if it overflows
    const char* const stop = std::from_chars(number.data(), number.data() + number.size(), exponent).ptr;
    number.remove_prefix(static_cast<std::size_t>(stop - number.data()));
    exponent = std::min(exponent, INT64_MAX / 2) * (is_negative ? -1 : 1);
  }
  std::array<char, 24> power{'e'};
  const char* const stop = std::to_chars(&power[1], &power.back(), exponent - decimals).ptr;
  to.append(power.data(), static_cast<std::size_t>(stop - power.data()));
  return number.empty() && whole_digits + decimals > 0;
}

/// The nearest value, which may be zero or infinite; or nothing if the text is no number.
template <std::floating_point Real>
std::optional<Real> real_from(std::string_view number) {
  stack_vector<char, 64> plain;
  if (!write_without_point(number, plain)) {
    if (!is_spelled_out(number)) return std::nullopt;
    plain.clear();
    plain.append(number.data(), number.size());
  }
  plain.push_back('\0');
  char* stop = nullptr;
  Real value{};
  if constexpr (std::same_as<Real, float>) value = std::strtof(plain.data(), &stop);
  if constexpr (std::same_as<Real, double>) value = std::strtod(plain.data(), &stop);
  if constexpr (std::same_as<Real, long double>) value = std::strtold(plain.data(), &stop);
  return stop == &plain.back() ? std::optional(value) : std::nullopt;
}

}  // namespace vkx::detail
