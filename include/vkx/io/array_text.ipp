// Elements as the text of NumPy's str().
#pragma once

#include <algorithm>
#include <cstdint>
#include <string>

#include "vkx/io/array_text.hpp"
#include "vkx/io/float_text.hpp"
#include "vkx/io/wide_value.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

// NumPy's defaults.
inline constexpr std::int64_t most_printed = 1000;
inline constexpr std::int64_t edge_items = 3;
inline constexpr std::size_t line_width = 75;

/// Fills `to` from both ends of each axis, from `axis` on, along which `from` is longer.
inline void copy_edges(view to, view from, int axis) {
  while (axis < rank_of(to.extents) && to.extents[axis] == from.extents[axis]) ++axis;
  if (axis == rank_of(to.extents)) return copy_disjoint(backend_of(to.device), to, from);
  const std::int64_t last_edge = from.extents[axis] - edge_items;
  to.extents[axis] = from.extents[axis] = edge_items;
  to.size = from.size = to.size / 2;
  copy_edges(to, from, axis + 1);
  to.offset += edge_items * to.strides[axis];
  from.offset += last_edge * from.strides[axis];
  copy_edges(to, from, axis + 1);
}

/// The elements that get printed, gathered on their own device.
inline view printed_elements(const view& source) {
  if (source.size <= most_printed) return source;
  shape extents = source.extents;
  for (std::int64_t& extent : extents) extent = std::min(extent, 2 * edge_items);
  view edges = allocate_view(checked_domain("print", extents, source.device), source.type);
  copy_edges(edges, source, 0);
  return edges;
}

inline small_vector<wide_value> wide_values(const view& source) {
  small_vector<std::byte> bytes(source.bytes());
  download(source, bytes.data());
  small_vector<wide_value> values;
  for (std::int64_t i = 0; i < source.size; ++i) {
    values.push_back(read_wide(source.type, bytes.data() + i * source.element_bytes()));
  }
  return values;
}

inline std::string scalar_text(dtype type, const wide_value& value) {
  if (value.type == dtype::int64) return to_text(value.integer);
  if (value.type == dtype::uint64) {
    if (type == dtype::boolean) return value.natural == 0 ? "False" : "True";
    return to_text(value.natural);
  }
  const std::complex<double> z = value.number;
  const std::string real = float_text(real_dtype(type), z.real());
  if (facts(type).kind == kind::floating)
    return real.find_first_of(".en") == std::string::npos ? real + ".0" : real;
  const std::string imaginary = float_text(real_dtype(type), z.imag()) + 'j';
  return real == "0" ? imaginary : '(' + real + with_sign(imaginary) + ')';
}

inline small_vector<std::string> integer_words(dtype type, const small_vector<wide_value>& values) {
  small_vector<std::string> words;
  std::size_t width = type == dtype::boolean ? 5 : 0;
  for (const wide_value& value : values)
    width = std::max(width, words.push_back(scalar_text(type, value)).size());
  for (std::string& word : words) word.insert(0, width - word.size(), ' ');
  return words;
}

inline small_vector<std::string> floating_words(dtype type, const small_vector<wide_value>& values) {
  small_vector<double> reals;
  small_vector<double> imaginaries;
  for (const wide_value& value : values) {
    reals.push_back(value.number.real());
    imaginaries.push_back(value.number.imag());
  }
  const float_column real(real_dtype(type), reals, false);
  const float_column imaginary(real_dtype(type), imaginaries, true);
  small_vector<std::string> words;
  for (std::size_t i = 0; i < values.size(); ++i) {
    std::string& word = words.push_back(real.text(reals[i]));
    if (facts(type).kind != kind::complex) continue;
    word += imaginary.text(imaginaries[i]);
    word.insert(word.find_last_not_of(' ') + 1, 1, 'j');
  }
  return words;
}

/// Sets words in nested brackets, with "..." where `shown` is shorter than `whole`.
struct bracket_writer {
  const shape& whole;
  const shape& shown;
  const std::string* next_word;
  std::string written = {};

  void write_axis(std::size_t axis) {
    written += '[';
    for (std::int64_t i = 0; i < shown[axis]; ++i) {
      if (i == edge_items && shown[axis] < whole[axis]) {
        separate(axis, 3);
        written += "...";
      }
      if (i > 0) separate(axis, next_word->size());
      if (axis + 1 < shown.size()) {
        write_axis(axis + 1);
      } else {
        written += *next_word++;
      }
    }
    written += ']';
  }

  void separate(std::size_t axis, std::size_t next_width) {
    std::size_t line_breaks = shown.size() - 1 - axis;
    const std::size_t column = written.size() - (written.rfind('\n') + 1);
    if (line_breaks == 0 && column + 1 + next_width + shown.size() > line_width) {
      written.erase(written.find_last_not_of(' ') + 1);
      line_breaks = 1;
    }
    written.append(line_breaks, '\n').append(line_breaks == 0 ? 1 : axis + 1, ' ');
  }
};

VKX_DEFINITION std::string array_text(const view& source) {
  if (source.size == 0) return "[]";
  const view shown = printed_elements(source);
  const small_vector<wide_value> values = wide_values(shown);
  if (source.extents.empty()) return scalar_text(source.type, values[0]);
  const small_vector<std::string> words = facts(source.type).kind <= kind::integer
                                              ? integer_words(source.type, values)
                                              : floating_words(source.type, values);
  bracket_writer writer{source.extents, shown.extents, words.data()};
  writer.write_axis(0);
  return writer.written;
}

}  // namespace vkx::detail
