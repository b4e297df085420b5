// Floating-point numbers as NumPy writes them, whatever the locale.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <limits>
#include <string>

#include "vkx/core/dtype.hpp"
#include "vkx/core/small_vector.hpp"
#include "vkx/io/decimal_text.hpp"
#include "vkx/math/short_float.hpp"

namespace vkx::detail {

/// `std::to_chars`, for a number that is short in the form asked for.
std::string to_text(auto value, auto... form) {
  std::array<char, 64> letters{};
  return {letters.data(), std::to_chars(letters.data(), letters.data() + letters.size(), value, form...).ptr};
}

inline double rounded_to(dtype type, double value) {
  switch (type) {
    case dtype::float16: return float16(value);
    case dtype::bfloat16: return bfloat16(value);
    case dtype::float32: return static_cast<float>(value);
    default: return value;
  }
}

/// The number with the fewest decimal digits that rounds to this finite value of `type`.
inline double shortest_decimal(dtype type, double value) {
  for (int decimals = 0; type != dtype::float64 && decimals < 9; ++decimals) {
    const double candidate = *real_from<double>(to_text(value, std::chars_format::scientific, decimals));
    if (rounded_to(type, candidate) == value) return candidate;
  }
  return value;
}

/// From here on, positional notation would show digits that the type does not have.
inline double positional_limit(dtype type) {
  if (type == dtype::float64) return 1e16;
  return type == dtype::float32 ? 1e6 : 1e3;
}

inline constexpr double least_positional = 1e-4;

inline std::string non_finite_text(double value) {
  if (std::isnan(value)) return "nan";
  return value < 0 ? "-inf" : "inf";
}

inline std::string with_sign(const std::string& number) { return number[0] == '-' ? number : '+' + number; }

/// A value on its own, with no point if it is whole: "1", "0.25", "1e-05".
inline std::string float_text(dtype type, double value) {
  if (!std::isfinite(value)) return non_finite_text(value);
  const bool is_positional =
      value == 0 || (std::abs(value) >= least_positional && std::abs(value) < positional_limit(type));
  return to_text(shortest_decimal(type, value),
                 is_positional ? std::chars_format::fixed : std::chars_format::scientific);
}

/// Writes the values of one array in one notation, with their points lined up.
class float_column {
 public:
  float_column(dtype type, const small_vector<double>& values, bool shows_plus)
      : type_(type), shows_plus_(shows_plus), form_(notation_for(type, values)) {
    for (const double value : values) {
      if (!std::isfinite(value)) continue;
      const pieces number = shortest_pieces(value);
      whole_width_ = std::max(whole_width_, number.whole.size());
      fraction_width_ = std::max(fraction_width_, number.fraction.size());
      exponent_width_ = std::max(exponent_width_, number.exponent.size());
    }
    width_ = whole_width_ + 1 + fraction_width_ + exponent_width_;
    for (const double value : values) {
      if (!std::isfinite(value)) width_ = std::max(width_, signed_as_asked(non_finite_text(value)).size());
    }
  }

  std::string text(double value) const {
    std::string word = std::isfinite(value) ? finite_text(value) : signed_as_asked(non_finite_text(value));
    return word.insert(0, width_ - std::min(width_, word.size()), ' ');
  }

 private:
  static constexpr std::size_t most_decimals = 8;

  /// "-1.25e+07" is "-1", "25" and "e+07".
  struct pieces {
    std::string whole;
    std::string fraction;
    std::string exponent;
  };

  static std::chars_format notation_for(dtype type, const small_vector<double>& values) {
    double largest = 0;
    double least = std::numeric_limits<double>::max();
    for (const double value : values) {
      if (!std::isfinite(value) || value == 0) continue;
      largest = std::max(largest, std::abs(value));
      least = std::min(least, std::abs(value));
    }
    const bool is_positional = largest < std::min(positional_limit(type), 1e8) &&
                               least >= rounded_to(type, least_positional) &&
                               rounded_to(type, largest / least) <= 1000;
    return is_positional ? std::chars_format::fixed : std::chars_format::scientific;
  }

  std::string signed_as_asked(const std::string& number) const {
    return shows_plus_ ? with_sign(number) : number;
  }

  pieces split(const std::string& number) const {
    const std::size_t exponent = std::min(number.find('e'), number.size());
    const std::size_t point = std::min(number.find('.'), exponent);
    const std::size_t fraction = std::min(point + 1, exponent);
    return {signed_as_asked(number.substr(0, point)), number.substr(fraction, exponent - fraction),
            number.substr(exponent)};
  }

  pieces rounded_pieces(double value, std::size_t decimals) const {
    return split(to_text(value, form_, static_cast<int>(decimals)));
  }

  pieces shortest_pieces(double value) const {
    pieces number = split(to_text(shortest_decimal(type_, value), form_));
    if (number.fraction.size() > most_decimals) number = rounded_pieces(value, most_decimals);
    number.fraction.erase(number.fraction.find_last_not_of('0') + 1);
    return number;
  }

  std::string finite_text(double value) const {
    pieces number = shortest_pieces(value);
    if (form_ == std::chars_format::scientific) {
      if (number.fraction.size() < fraction_width_) number = rounded_pieces(value, fraction_width_);
      number.exponent.insert(2, exponent_width_ - std::min(exponent_width_, number.exponent.size()), '0');
    }
    number.fraction.resize(fraction_width_, ' ');
    return number.whole + '.' + number.fraction + number.exponent;
  }

  dtype type_;
  bool shows_plus_;
  std::chars_format form_;
  std::size_t whole_width_ = 0;
  std::size_t fraction_width_ = 0;
  std::size_t exponent_width_ = 0;
  std::size_t width_ = 0;
};

}  // namespace vkx::detail
