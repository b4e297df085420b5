// The banner and the size line of a Matrix Market file.
#pragma once

#include <cstdint>

#include "vkx/io/matrix_market_text.hpp"

namespace vkx::detail {

struct matrix_market_header {
  enum class field_kind : std::uint8_t { pattern, complex, other };
  enum class mirror : std::uint8_t { none, same, negated, conjugated };

  bool is_array;
  field_kind field;
  mirror symmetry;
  std::int64_t rows;
  std::int64_t columns;
  std::int64_t entries;

  explicit matrix_market_header(matrix_market_text& text);

  /// An array with a symmetry lists only its lower triangle, and a skew one not even its diagonal.
  std::int64_t first_row(std::int64_t column) const {
    return symmetry == mirror::none ? 0 : column + (symmetry == mirror::negated ? 1 : 0);
  }

 private:
  static std::int64_t read_size(matrix_market_text& text, const char* what);
};

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/io/matrix_market_header.ipp")
