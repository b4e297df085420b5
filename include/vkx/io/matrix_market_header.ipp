// Reads and checks the lines before the entries of a Matrix Market file.
#pragma once

#include <algorithm>

#include "vkx/core/shape.hpp"
#include "vkx/io/matrix_market_header.hpp"

namespace vkx::detail {

VKX_DEFINITION matrix_market_header::matrix_market_header(matrix_market_text& text) {
  text.find_line(false);
  text.choice("the banner %%MatrixMarket", {"%%matrixmarket", "%matrixmarket"});
  text.choice("'matrix'", {"matrix"});
  is_array = text.choice("coordinate or array", {"coordinate", "array"}) == 1;
  const std::size_t named =
      text.choice("real, complex, integer or pattern",
                  {"pattern", "complex", "real", "double", "integer", "unsigned-integer"});
  field = static_cast<field_kind>(std::min<std::size_t>(named, 2));
  symmetry = static_cast<mirror>(text.choice("general, symmetric, skew-symmetric or hermitian",
                                             {"general", "symmetric", "skew-symmetric", "hermitian"}));
  text.end_line();
  if (is_array && field == field_kind::pattern) text.refuse("an array cannot be a pattern");

  text.find_line();
  rows = read_size(text, "the number of rows");
  columns = read_size(text, "the number of columns");
  if (symmetry != mirror::none && rows != columns) text.refuse("a matrix with a symmetry must be square");
  if (is_array && rows > 0 && columns > max_elements / rows) text.refuse("the array's size overflows");
  entries = !is_array                  ? read_size(text, "the number of entries")
            : symmetry == mirror::none ? rows * columns
                                       : rows * (rows + 1 - 2 * first_row(0)) / 2;
  text.end_line();
  const std::int64_t words = (is_array ? 0 : 2) + (field == field_kind::pattern   ? 0
                                                   : field == field_kind::complex ? 2
                                                                                  : 1);
  if (entries > text.bytes_left() / (2 * words)) {
    text.refuse("the header promises ", entries, " entries, but only ", text.bytes_left(), " bytes follow");
  }
}

VKX_DEFINITION std::int64_t matrix_market_header::read_size(matrix_market_text& text, const char* what) {
  const auto size = text.number<std::int64_t>(what);
  if (size < 0 || size > max_elements) text.refuse(what, ", ", size, ", is out of range");
  return size;
}

}  // namespace vkx::detail
