// Matrix Market files.
#pragma once

#include <algorithm>
#include <array>
#include <charconv>
#include <complex>
#include <cstdint>
#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "vkx/io/matrix_market_header.hpp"
#include "vkx/sparse/sort_places.hpp"
#include "vkx/sparse/sparse.hpp"

namespace vkx {
namespace detail {

template <element T>
class matrix_market_reader {
 public:
  explicit matrix_market_reader(const std::filesystem::path& path) : text_(path), header_(text_) {
    if (header_.field == field_kind::complex && !complex_element<T>) {
      text_.refuse("the values are complex, which ", facts(dtype_of<T>).name,
                   " cannot hold; load them as std::complex");
    }
  }

  coo<T> read(const device& target) {
    const auto most = static_cast<std::size_t>(header_.entries * (header_.symmetry == mirror::none ? 1 : 2));
    rows_.reserve(2 * most);  // the columns join them at the end
    columns_.reserve(most);
    values_.reserve(most);
    std::int64_t row = header_.first_row(0);
    std::int64_t column = 0;
    for (std::int64_t entry = 0; entry < header_.entries; ++entry, ++row) {
      if (!text_.find_line())
        text_.refuse("the file ends after ", entry, " of its ", header_.entries, " entries");
      if (!header_.is_array) {
        row = read_index("the row", header_.rows);
        column = read_index("the column", header_.columns);
      } else if (row == header_.rows) {
        row = header_.first_row(++column);
      }
      add(row, column, read_value());
      text_.end_line();
    }
    if (text_.find_line()) text_.refuse("there are more entries than the header's ", header_.entries);
    rows_.insert(rows_.end(), columns_.begin(), columns_.end());
    columns_ = index_list();  // sorting needs the room
    coordinates places{{header_.rows, header_.columns}, std::ssize(values_), std::move(rows_)};
    if (!places.is_canonical()) put_values_in_order(places);
    return {std::move(places), from_host(std::exchange(values_, {}), target)};
  }

 private:
  using field_kind = matrix_market_header::field_kind;
  using mirror = matrix_market_header::mirror;
  /// What a number is parsed as, so that it is rounded once.
  using parsed = std::conditional_t<std::integral<T>,
                                    std::conditional_t<std::same_as<T, std::uint64_t>, T, std::int64_t>,
                                    std::conditional_t<short_float_element<T>, double, real_t<T>>>;
  using number = std::conditional_t<complex_element<T>, T, parsed>;

  /// Entries at one place add up, and their sum must fit just as they must.
  void put_values_in_order(coordinates& places) {
    const index_list order = sort_places(places);
    decltype(values_) sorted;
    sorted.reserve(values_.size());
    for (std::int64_t first = 0, end = 0; first < places.count; first = end) {
      while (end < places.count && places.compare(first, places, end) == 0) ++end;
      const array_ref<const std::int64_t> entries(order.data() + first,
                                                  static_cast<std::size_t>(end - first));
      const std::optional<T> sum = entries.size() == 1 ? T(values_.begin()[entries[0]]) : sum_of(entries);
      if (!sum) {
        text_.refuse_file("the entries at row ", places.at(0, first) + 1, ", column ",
                          places.at(1, first) + 1, " add up to a value that does not fit ",
                          facts(dtype_of<T>).name);
      }
      sorted.push_back(*sum);
    }
    values_.swap(sorted);
    places.drop_repeats();
  }

  /// Bools add up as `or`.
  std::optional<T> sum_of(array_ref<const std::int64_t> entries) const {
    if constexpr (std::integral<T>) {
      // The halves are summed on their own, so that neither can overflow.
      std::int64_t high = 0;
      std::uint64_t low = 0;
      for (const std::int64_t entry : entries) {
        const parsed term = values_.begin()[entry];  // NOLINT(bugprone-signed-char-misuse): it is a number
        high += static_cast<std::int64_t>(term >> 32);
        low += static_cast<std::uint32_t>(term);
      }
      high += static_cast<std::int64_t>(low >> 32);
      const auto sum =
          static_cast<parsed>(static_cast<std::uint64_t>(high) << 32 | static_cast<std::uint32_t>(low));
      const bool is_held =
          static_cast<std::int64_t>(sum >> 32) == high && (std::same_as<T, bool> || fits<T>(sum));
      return is_held ? std::optional(static_cast<T>(sum)) : std::nullopt;
    } else {
      using wide = std::conditional_t<complex_element<T>, std::complex<double>, double>;
      const auto is_finite = [](std::complex<double> z) {
        return std::isfinite(z.real()) && std::isfinite(z.imag());
      };
      wide sum = static_cast<wide>(values_.begin()[entries[0]]);
      bool were_finite = is_finite(sum);
      for (const std::int64_t entry : entries.from(1)) {
        sum += static_cast<wide>(values_.begin()[entry]);
        were_finite = were_finite && is_finite(static_cast<wide>(values_.begin()[entry]));
      }
      const auto rounded = static_cast<T>(sum);
      return !were_finite || is_finite(static_cast<wide>(rounded)) ? std::optional(rounded) : std::nullopt;
    }
  }

  std::int64_t read_index(const char* what, std::int64_t extent) {
    const auto index = text_.template number<std::int64_t>(what);
    if (index < 1 || index > extent) text_.refuse(what, ", ", index, ", is not between 1 and ", extent);
    return index - 1;
  }

  number read_value() {
    if (header_.field == field_kind::pattern) return 1;
    number value = text_.template number<parsed>("the value");
    if constexpr (complex_element<T>) {
      if (header_.field == field_kind::complex)
        value.imag(text_.template number<parsed>("the imaginary part"));
    }
    return value;
  }

  void add(std::int64_t row, std::int64_t column, number value) {
    store(row, column, value);
    if (header_.symmetry == mirror::negated) {
      if (row == column && value != number{})
        text_.refuse("a skew-symmetric matrix has zeros on its diagonal");
      if constexpr (std::integral<T>) {
        if (std::unsigned_integral<T> ? value != 0 : value == std::numeric_limits<number>::min()) {
          text_.refuse("the mirror image of ", value, " does not fit ", facts(dtype_of<T>).name);
        }
      }
      value = -value;
    }
    if constexpr (complex_element<T>) {
      if (header_.symmetry == mirror::conjugated) value = std::conj(value);
    }
    if (header_.symmetry != mirror::none && row != column) store(column, row, value);
  }

  void store(std::int64_t row, std::int64_t column, number value) {
    if constexpr (std::integral<T>) {
      if (!fits<T>(value)) text_.refuse("the value ", value, " does not fit ", facts(dtype_of<T>).name);
    } else if constexpr (short_float_element<T>) {
      if (std::isinf(static_cast<float>(T(value))) && !std::isinf(value))
        text_.refuse("the value is out of range for ", facts(dtype_of<T>).name);
    }
    rows_.push_back(row);
    columns_.push_back(column);
    values_.push_back(static_cast<T>(value));
  }

  matrix_market_text text_;
  matrix_market_header header_;
  index_list rows_;
  index_list columns_;
  std::vector<T, pool_allocator<T>> values_;
};

/// Floats are written as doubles, so that a reader that has only double gets the same values too.
template <class Number>
void append_number(std::string& line, Number value) {
  std::array<char, 32> digits{' '};
  if constexpr (std::integral<Number>) {
    line.append(digits.data(), std::to_chars(&digits[1], &digits.back(), widened(value)).ptr);
  } else if constexpr (complex_element<Number>) {
    append_number(line, value.real());
    append_number(line, value.imag());
  } else {
    line.append(digits.data(), std::to_chars(&digits[1], &digits.back(), static_cast<double>(value)).ptr);
  }
}

}  // namespace detail

/// Reads any layout, field and symmetry. Entries at one place are added up.
template <element T>
coo<T> load_matrix_market(const std::filesystem::path& path, const device& target = default_device()) {
  return detail::matrix_market_reader<T>(path).read(target);
}

/// Writes the stored values of a matrix, in the coordinate layout with no symmetry.
template <detail::sparse S>
void save_matrix_market(const std::filesystem::path& path, const S& s) {
  using T = typename S::value_type;
  detail::require_matrix("save_matrix_market", s.shape());
  const std::vector<T> values = s.values().to_vector();
  const char* field = detail::complex_element<T>    ? "complex"
                      : detail::floating_element<T> ? "real"
                                                    : "integer";
  if constexpr (std::same_as<T, std::uint64_t>) {  // SciPy's name, without which it refuses such values
    if (!std::all_of(values.begin(), values.end(), [](T value) { return detail::fits<std::int64_t>(value); }))
      field = "unsigned-integer";
  }
  detail::output_file file("save_matrix_market", path);
  file.write(detail::join({"%%MatrixMarket matrix coordinate ", field, " general\n", s.shape()[0], " ",
                           s.shape()[1], " ", s.nnz(), "\n"}));
  const detail::coordinates& places = pattern_of(s)->places;
  std::string line;
  for (std::int64_t entry = 0; entry < places.count; ++entry) {
    line.clear();
    detail::append_number(line, places.at(0, entry) + 1);
    detail::append_number(line, places.at(1, entry) + 1);
    detail::append_number<T>(line, values.begin()[entry]);
    file.write(std::string_view(line += '\n').substr(1));
  }
  file.commit();
}

}  // namespace vkx
