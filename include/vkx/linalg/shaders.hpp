// The skeletons of the LU shaders: loops, indices and barriers. All arithmetic is traced from steps.hpp.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "vkx/codegen/job_source.hpp"
#include "vkx/core/shader_job.hpp"
#include "vkx/linalg/tasks.hpp"

namespace vkx::detail::lu_shader {

inline constexpr std::uint32_t threads = 64;

/// Every shader takes these, in this order. Buffer `i` starts at `first[i]`, and steps by `step[i]` a matrix.
inline constexpr std::string_view arguments = R"(layout(push_constant) uniform Arguments {
  int first[4], step[4];
  int count, n, columns;         // of the batch, the matrices, and the target's rows
  int corner, depth;             // the band of rows or columns at hand
  int from_row, to_row, from_column;
  int row_stride, column_stride;
};
layout(constant_id = 0) const int variant = 1;
)";

inline constexpr std::string_view product_buffers =
    R"(BINDING1 Mantissas { ELEMENT mantissas[]; };
BINDING2 Exponents { REAL exponents[]; };
coherent BINDING3 Orders { int orders[]; };
)";

/// One invocation a matrix, in registers. The variant is the order.
inline constexpr std::string_view small = R"(BINDING0 Matrices { ELEMENT a[]; };
const int N = variant;
void main() {
  int matrix = invocation();
  if (matrix >= count) return;
  int at = first[0] + matrix * step[0];
  ELEMENT m[N * N], mantissa = ONE, divisor;
  REAL exponent = REAL(0);
  int order[N];
  for (int i = 0; i < N; ++i) {
    order[i] = i;
    for (int j = 0; j < N; ++j) m[i * N + j] = a[at + i * row_stride + j * column_stride];
  }
  for (int k = 0; k < N; ++k) {
    int row = k;
    ELEMENT pivot = m[k * N + k];
    for (int i = 0; i < N; ++i) {
      if (i > k && is_better(m[i * N + k], pivot)) { row = i; pivot = m[i * N + k]; }
    }
    for (int i = 0; i < N; ++i) {  // indices that the compiler knows keep the matrix in registers
      if (i <= k || i != row) continue;
      for (int j = 0; j < N; ++j) { ELEMENT upper = m[k * N + j]; m[k * N + j] = m[i * N + j]; m[i * N + j] = upper; }
      int upper = order[k]; order[k] = order[i]; order[i] = upper;
    }
    uint is_zero;
    take_pivot(mantissa, exponent, pivot, uint(row != k), mantissa, exponent);
    usable(pivot, divisor, is_zero);
    for (int i = 0; i < N; ++i) {
      if (i <= k) continue;
      divide(m[i * N + k], divisor, m[i * N + k]);
      for (int j = 0; j < N; ++j) if (j > k) less_product(m[i * N + j], m[i * N + k], m[k * N + j], m[i * N + j]);
    }
  }
  mantissas[first[1] + matrix] = mantissa;
  exponents[first[2] + matrix] = exponent;
#if WRITES0
  for (int i = 0; i < N; ++i) {
    orders[first[3] + matrix * N + i] = order[i];
    for (int j = 0; j < N; ++j) a[at + i * N + j] = m[i * N + j];
  }
#endif
}
)";

/// One workgroup a matrix factors `depth` columns from the corner on, swapping whole rows.
inline constexpr std::string_view panel = R"(coherent BINDING0 Matrices { ELEMENT a[]; };
const int team = int(gl_WorkGroupSize.x);
shared ELEMENT candidates[team];
shared int candidate_rows[team];
void meet() { memoryBarrierBuffer(); barrier(); }
void main() {
  int matrix = workgroup(), own = int(gl_LocalInvocationID.x);
  if (matrix >= count) return;
  int at = first[0] + matrix * step[0], order = first[3] + matrix * n;
  if (own == 0 && corner == 0) {
    mantissas[first[1] + matrix] = ONE;
    exponents[first[2] + matrix] = REAL(0);
  }
  for (int k = corner; k < corner + depth; ++k) {
    int row = min(k + own, n - 1);
    ELEMENT pivot = a[at + row * n + k], divisor;
    for (int i = row + team; i < n; i += team) {
      if (is_better(a[at + i * n + k], pivot)) { row = i; pivot = a[at + i * n + k]; }
    }
    candidates[own] = pivot;
    candidate_rows[own] = row;
    meet();
    row = candidate_rows[0];
    pivot = candidates[0];
    for (int i = 1; i < min(team, n - k); ++i) {
      if (is_better(candidates[i], pivot)) { row = candidate_rows[i]; pivot = candidates[i]; }
    }
    for (int j = own; j < n; j += team) {
      ELEMENT upper = a[at + k * n + j];
      a[at + k * n + j] = a[at + row * n + j];
      a[at + row * n + j] = upper;
      if (k == 0) orders[order + j] = j == 0 ? row : j == row ? 0 : j;
    }
    if (own == 0) {
      if (k > 0) { int upper = orders[order + k]; orders[order + k] = orders[order + row]; orders[order + row] = upper; }
      ELEMENT mantissa;
      REAL exponent;
      take_pivot(mantissas[first[1] + matrix], exponents[first[2] + matrix], pivot, uint(row != k), mantissa, exponent);
      mantissas[first[1] + matrix] = mantissa;
      exponents[first[2] + matrix] = exponent;
    }
    meet();
    uint is_zero;
    usable(pivot, divisor, is_zero);
    for (int i = k + 1 + own; i < n; i += team) {
      ELEMENT multiplier, value;
      divide(a[at + i * n + k], divisor, multiplier);
      a[at + i * n + k] = multiplier;
      for (int j = k + 1; j < corner + depth; ++j) {
        less_product(a[at + i * n + j], multiplier, a[at + k * n + j], value);
        a[at + i * n + j] = value;
      }
    }
    meet();
  }
}
)";

inline constexpr std::string_view band_buffers = R"(BINDING0 Target { ELEMENT x[]; };
BINDING1 Factors { ELEMENT a[]; };
)";

enum band_variant : std::uint32_t { lower, upper, homogeneous_upper };

/// One invocation a column solves a band of rows with a triangle of the factors.
inline constexpr std::string_view solve_band = R"(void main() {
  int width = columns - from_column, matrix = invocation() / width;
  if (matrix >= count) return;
  int column = first[0] + matrix * step[0] + from_column + invocation() % width, at = first[1] + matrix * step[1];
  int end = corner + depth;
  bool met_zero = false;
  for (int done = 0; done < depth; ++done) {
    int k = variant == 0 ? corner + done : end - 1 - done;
    ELEMENT solved = x[column + k * columns], value;
    uint is_zero = 0;
    if (variant == 2) usable(a[at + k * n + k], value, is_zero);
    if (is_zero != 0) for (int i = corner; i < end; ++i) x[column + i * columns] = ELEMENT(0);
    if (variant > 0 && is_zero == 0) divide(solved, a[at + k * n + k], solved);
    met_zero = met_zero || is_zero != 0;
    x[column + k * columns] = solved;
    for (int i = variant == 0 ? k + 1 : corner; i < (variant == 0 ? end : k); ++i) {
      less_product(x[column + i * columns], a[at + i * n + k], solved, value);
      x[column + i * columns] = value;
    }
  }
  if (met_zero) for (int i = 0; i < n; ++i) if (i < corner || i >= end) x[column + i * columns] = ELEMENT(0);
}
)";

/// One invocation takes a solved band out of four rows of one column.
inline constexpr std::string_view subtract_band = R"(void main() {
  int width = columns - from_column, quads = (to_row - from_row + 3) / 4, matrix = invocation() / width / quads;
  if (matrix >= count) return;
  int column = first[0] + matrix * step[0] + from_column + invocation() % width, at = first[1] + matrix * step[1];
  ivec4 rows = from_row + invocation() / width % quads * 4 + ivec4(0, 1, 2, 3), safe = min(rows, to_row - 1);
  ELEMENT values[4];
  for (int i = 0; i < 4; ++i) values[i] = x[column + safe[i] * columns];
  for (int k = corner; k < corner + depth; ++k) {
    ELEMENT solved = x[column + k * columns];
    for (int i = 0; i < 4; ++i) less_product(values[i], a[at + safe[i] * n + k], solved, values[i]);
  }
  for (int i = 0; i < 4; ++i) if (rows[i] < to_row) x[column + rows[i] * columns] = values[i];
}
)";

/// One invocation an element puts the right sides in the pivots' order. Variant 0 has the identity for them.
inline constexpr std::string_view permute = R"(BINDING0 Target { ELEMENT x[]; };
BINDING1 Orders { int orders[]; };
BINDING2 Sides { ELEMENT b[]; };
void main() {
  int column = invocation() % columns, row = invocation() / columns % n, matrix = invocation() / columns / n;
  if (matrix >= count) return;
  int source = orders[first[1] + matrix * step[1] + row];
  ELEMENT value = source == column ? ONE : ELEMENT(0);
  if (variant != 0) value = b[first[2] + matrix * step[2] + source * columns + column];
  x[first[0] + matrix * step[0] + row * columns + column] = value;
}
)";

/// The traced functions of one element type, followed by a skeleton.
VKX_COLD shader_source assemble(const shader_job& job, std::string_view buffers, std::string_view skeleton) {
  const auto& code = *static_cast<const lu_code*>(job.subject);
  const int element = facts(code.type).bytes;
  const int real = facts(real_dtype(code.type)).bytes;
  glsl_text::job_source source(job);
  source.add_function("outweighs", code.outweighs, {element, element}, {1});
  source.add_function("divide", code.divide, {element, element}, {element});
  source.add_function("less_product", code.less_product, {element, element, element}, {element});
  source.add_function("take_pivot", code.take_pivot, {element, real, element, 1}, {element, real});
  source.add_function("usable", code.usable, {element}, {element, 1});

  const std::string_view one = element == 4   ? "0x3f800000"
                               : real == 4    ? "0x3f800000, 0"
                               : element == 8 ? "0, 0x3ff00000"
                                              : "0, 0x3ff00000, 0, 0";
  return source.around(glsl_text::fill(R"(
#define ELEMENT $element
#define REAL $real
#define ONE ELEMENT($one)
bool is_better(ELEMENT a, ELEMENT b) { uint answer; outweighs(a, b, answer); return answer != 0; }
$arguments$buffers$skeleton)",
                                       {{"element", glsl_text::words_type(element)},
                                        {"real", glsl_text::words_type(real)},
                                        {"one", one},
                                        {"arguments", arguments},
                                        {"buffers", buffers},
                                        {"skeleton", skeleton}}));
}

inline constexpr std::string_view no_buffers;

template <const std::string_view& Buffers, const std::string_view& Skeleton>
shader_source print(const shader_job& job) {
  return assemble(job, Buffers, Skeleton);
}

}  // namespace vkx::detail::lu_shader
