// The skeletons of the LU shaders: loops, indices and barriers. All arithmetic is traced from steps.hpp.
#pragma once

#include <array>
#include <string>
#include <string_view>

#include "vkx/codegen/job_source.hpp"
#include "vkx/core/shader_job.hpp"
#include "vkx/linalg/tasks.hpp"

namespace vkx::detail::lu_shader {

/// Every shader takes these, in this order. Buffer `i` starts at `first[i]`, and steps by `step[i]` a matrix.
inline constexpr std::string_view arguments = R"(layout(push_constant) uniform Arguments {
  int first[4], step[4];
  int count, n, columns;         // of the batch, the matrices, and the target's rows
  int corner, depth;             // the band of rows or columns at hand
  int from_row, to_row, from_column, to_column;
  int row_stride, column_stride;
};
layout(constant_id = 1) const int variant = 1;
layout(constant_id = 2) const int held = 1;  // elements in registers: at least the depth
#define EACH(i, count) [[unroll]] for (int i = 0; i < count; ++i)  // indices that the compiler knows keep arrays in registers
)";

inline constexpr std::string_view product_buffers =
    R"(BINDING1 Mantissas { ELEMENT mantissas[]; };
BINDING2 Exponents { REAL exponents[]; };
BINDING3 Orders { int orders[]; };
)";

/// One invocation a matrix, in registers. The variant is the order.
inline constexpr std::string_view small_order = R"(BINDING0 Matrices { ELEMENT a[]; };
const int N = variant;
void main() {
  int matrix = invocation();
  if (matrix >= count) return;
  int at = first[0] + matrix * step[0];
  ELEMENT m[N * N], mantissa = ONE, divisor;
  REAL exponent = REAL(0);
  int order[N];
  EACH(i, N) {
    order[i] = i;
    EACH(j, N) m[i * N + j] = a[at + i * row_stride + j * column_stride];
  }
  EACH(k, N) {
    int row = k;
    ELEMENT pivot = m[k * N + k];
    EACH(i, N) if (i > k && is_better(m[i * N + k], pivot)) { row = i; pivot = m[i * N + k]; }
    EACH(i, N) if (i > k) {
      EACH(j, N) SWAP_IF(i == row, ELEMENT, m[k * N + j], m[i * N + j]);
      SWAP_IF(i == row, int, order[k], order[i]);
    }
    uint is_zero;
    take_pivot(mantissa, exponent, pivot, uint(row != k), mantissa, exponent);
    usable(pivot, divisor, is_zero);
    EACH(i, N) if (i > k) {
      divide(m[i * N + k], divisor, m[i * N + k]);
      EACH(j, N) if (j > k) less_product(m[i * N + j], m[i * N + k], m[k * N + j], m[i * N + j]);
    }
  }
  mantissas[first[1] + matrix] = mantissa;
  exponents[first[2] + matrix] = exponent;
#if WRITES0
  EACH(i, N) {
    orders[first[3] + matrix * N + i] = order[i];
    EACH(j, N) a[at + i * N + j] = m[i * N + j];
  }
#endif
}
)";

/// One workgroup a matrix factors `depth` columns from the corner on. Each invocation has `variant` of the
/// panel's rows in registers, and a swap changes only the `place` to which a row is written in the end. The
/// registers rotate at each step, so that the column at hand is always the first.
inline constexpr std::string_view panel = R"(BINDING0 Matrices { ELEMENT a[]; };
const int team = int(gl_WorkGroupSize.x), R = variant;
shared ELEMENT candidates[team], pivot_row[held];
shared int candidate_rows[team], swapped_with[held];
void consider(ELEMENT other, int other_row, inout ELEMENT pivot, inout int row) {
  bool wins = other_row < n && (row == n || (other_row < row ? !is_better(pivot, other) : is_better(other, pivot)));
  pivot = wins ? other : pivot;
  row = wins ? other_row : row;
}
void main() {
  int matrix = workgroup(), own = int(gl_LocalInvocationID.x);
  if (matrix >= count) return;
  int at = first[0] + matrix * step[0], order = first[3] + matrix * n, place[R], origin[R];
  ELEMENT m[R * held], mantissa = corner == 0 ? ONE : mantissas[first[1] + matrix], divisor;
  REAL exponent = corner == 0 ? REAL(0) : exponents[first[2] + matrix];
  EACH(r, R) {
    place[r] = min(corner + own + r * team, n);
    int row = min(place[r], n - 1);
    origin[r] = corner == 0 ? row : orders[order + row];
    EACH(j, held) m[r * held + j] = a[at + row * n + corner + min(j, depth - 1)];
  }
  for (int done = 0; done < depth; ++done) {
    int k = corner + done, row = n;
    ELEMENT pivot = ELEMENT(0);
    EACH(r, R) consider(m[r * held], place[r] < k ? n : place[r], pivot, row);
    candidates[own] = pivot;
    candidate_rows[own] = row;
    barrier();
    EACH(level, 4) if (team >> 3 * level > 1) {  // a tree with eight branches at each node
      int before = team >> 3 * level, left = max(before >> 3, 1);
      if (own < left) {
        EACH(i, 8) if (i > 0 && i < before) consider(candidates[own + i * left], candidate_rows[own + i * left], pivot, row);
        candidates[own] = pivot;
        candidate_rows[own] = row;
      }
      barrier();
    }
    row = candidate_rows[0];
    pivot = candidates[0];
    EACH(r, R) if (place[r] == row) EACH(j, held) pivot_row[j] = m[r * held + j];
    if (own == 0) {
      swapped_with[done] = row;
      take_pivot(mantissa, exponent, pivot, uint(row != k), mantissa, exponent);
    }
    barrier();
    uint is_zero;
    usable(pivot, divisor, is_zero);
    EACH(r, R) {
      place[r] = place[r] == row ? k : place[r] == k ? row : place[r];
      int reach = place[r] > k ? depth - done : 0;
      ELEMENT multiplier = m[r * held], value;
      if (reach > 0) divide(multiplier, divisor, multiplier);
      EACH(j, held) if (j > 0) {
        less_product(m[r * held + j], multiplier, pivot_row[j], value);
        m[r * held + j - 1] = j < reach ? value : m[r * held + j];
      }
      m[r * held + held - 1] = multiplier;
    }
  }
  memoryBarrierBuffer();
  barrier();
  if (own == 0) {
    mantissas[first[1] + matrix] = mantissa;
    exponents[first[2] + matrix] = exponent;
  }
  EACH(r, R) if (place[r] < n) {
    orders[order + place[r]] = origin[r];
    EACH(j, held) if (j >= held - depth) a[at + place[r] * n + corner + depth - held + j] = m[r * held + j];
  }
  for (int other = own; other < n - depth; other += team) {
    int column = at + (other < corner ? other : other + depth);
    for (int done = 0; done < depth; ++done)
      SWAP_IF(true, ELEMENT, a[column + (corner + done) * n], a[column + swapped_with[done] * n]);
  }
}
)";

inline constexpr std::string_view band_buffers = R"(BINDING0 Target { ELEMENT x[]; };
BINDING1 Factors { ELEMENT a[]; };
)";

enum band_variant : std::uint32_t { lower, upper, homogeneous_upper };

/// One invocation a column solves a band of rows with a triangle of the factors. The registers rotate as in a
/// panel.
inline constexpr std::string_view solve_band = R"(void main() {
  int width = to_column - from_column, matrix = invocation() / width;
  if (matrix >= count) return;
  int column = first[0] + matrix * step[0] + from_column + invocation() % width, at = first[1] + matrix * step[1];
  int end = corner + depth, way = variant == 0 ? 1 : -1, k = variant == 0 ? corner : end - 1;
  bool met_zero = false;
  ELEMENT rest[held];
  EACH(j, held) rest[j] = x[column + (k + way * min(j, depth - 1)) * columns];
  for (int left = depth - 1; left >= 0; --left, k += way) {
    ELEMENT solved = rest[0], divisor;
    uint is_zero = 0;
    if (variant == 2) usable(a[at + k * n + k], divisor, is_zero);
    if (is_zero != 0) {
      for (int i = k + 1; i < end; ++i) x[column + i * columns] = ELEMENT(0);
      EACH(j, held) rest[j] = ELEMENT(0);
      met_zero = true;
    } else if (variant > 0) {
      divide(solved, a[at + k * n + k], solved);
    }
    x[column + k * columns] = solved;
    EACH(j, held) if (j > 0) less_product(rest[j], a[at + (k + way * min(j, left)) * n + k], solved, rest[j - 1]);
  }
  if (met_zero) for (int i = 0; i < n; ++i) if (i < corner || i >= end) x[column + i * columns] = ELEMENT(0);
}
)";

/// One invocation takes a solved band out of four rows in `variant` columns, which lie apart so that
/// neighbouring invocations read neighbours.
inline constexpr std::string_view subtract_band = R"(void main() {
  int width = (to_column - from_column + variant - 1) / variant, quads = (to_row - from_row + 3) / 4;
  int matrix = invocation() / width / quads;
  if (matrix >= count) return;
  int target = first[0] + matrix * step[0], at = first[1] + matrix * step[1];
  ivec4 rows = from_row + invocation() / width % quads * 4 + ivec4(0, 1, 2, 3), safe_rows = min(rows, to_row - 1);
  ivec4 own = from_column + invocation() % width + width * ivec4(0, 1, 2, 3), safe = min(own, to_column - 1);
  ELEMENT values[4][4];
  EACH(i, 4) EACH(j, variant) values[i][j] = x[target + safe_rows[i] * columns + safe[j]];
  for (int k = corner; k < corner + depth; ++k) {
    ELEMENT solved[4];
    EACH(j, variant) solved[j] = x[target + k * columns + safe[j]];
    EACH(i, 4) {
      ELEMENT multiplier = a[at + safe_rows[i] * n + k];
      EACH(j, variant) less_product(values[i][j], multiplier, solved[j], values[i][j]);
    }
  }
  EACH(i, 4) EACH(j, variant) if (rows[i] < to_row && own[j] < to_column) x[target + rows[i] * columns + own[j]] = values[i][j];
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
VKX_COLD shader_source assemble(const shader_job& job, const shader_features& device,
                                std::string_view buffers, std::string_view skeleton) {
  const auto& code = *static_cast<const lu_code*>(job.subject);
  const int element = facts(code.type).bytes;
  const int real = facts(real_dtype(code.type)).bytes;
  glsl_text::job_source source(job, device);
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
#define SWAP_IF(swaps, type, a, b) { type old_a = a, old_b = b; a = swaps ? old_b : old_a; b = swaps ? old_a : old_b; }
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
shader_source print(const shader_job& job, const shader_features& device) {
  return assemble(job, device, Buffers, Skeleton);
}

}  // namespace vkx::detail::lu_shader
