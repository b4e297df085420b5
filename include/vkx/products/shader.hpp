// The frame of a product's shader. A workgroup takes a tile of the result. Slices of both factors pass
// through shared memory, and each invocation keeps some rows by some quads of sums in registers. All
// arithmetic is traced.
//
// The walk's axes are, from the inside out: the columns, the rows, the batch and the depth.
#pragma once

#include <array>
#include <string_view>

namespace vkx::detail::product_shader {

/// The frame's specialization constants, in order.
inline constexpr std::array constants{"column_axes", "row_axes",         "batch_axes",
                                      "depth_axes",  "across",           "held_rows",
                                      "held_quads",  "left_along_depth", "right_along_depth"};

/// `left` and `right` are the factors' operands, `slice` is the depth of a step, and `load_left` and
/// `load_right` give terms.
inline constexpr std::string_view skeleton =
    R"(#define EACH(i, count) [[unroll]] for (int i = 0; i < count; ++i)
const int size = $size, slice = $slice, down = size / across, tile_rows = down * held_rows, tile_columns = 4 * across * held_quads;
const int left_each = (slice * tile_rows + size - 1) / size, right_each = (slice * tile_columns + size - 1) / size;
const int first_row_axis = column_axes, first_batch_axis = first_row_axis + row_axes, first_depth_axis = first_batch_axis + batch_axes;
const int left_pitch = tile_rows + 4, right_pitch = tile_columns + 4;  // so that a column's words lie in different banks
shared $word left_slice[slice * left_pitch], right_slice[slice * right_pitch];

int extent_of(int first, int count) {
  int product = 1;
  EACH(axis, count) product *= int(argument($first_axis + (first + axis) * $words_an_axis));
  return product;
}
int offset_of(int index, int first, int count, int operand) {
  int at = 0;
  EACH(axis, count) {
    int base = $first_axis + (first + axis) * $words_an_axis, extent = int(argument(base));
    int outer = axis + 1 < count ? divide(index, extent, argument(base + 1)) : 0;
    at += (index - outer * extent) * int(argument(base + 2 + operand));
    index = outer;
  }
  return at;
}
// The step of the depth and the place in the tile that an invocation fetches. Neighbours fetch what lies together.
ivec2 fetched(int turn, int length, int along_depth) {
  int index = int(gl_LocalInvocationID.x) + turn * size;
  return along_depth != 0 ? ivec2(index & slice - 1, index >> findMSB(slice)) : ivec2(index >> findMSB(length), index & length - 1);
}

int rows, row_quads, quads, depth, first_row, first_quad, left_start, right_start;
$word next_left[left_each], next_right[right_each];

// Past the end of the depth, both factors are zero. Past the other ends, they repeat.
void fetch(int from) {
  EACH(turn, left_each) {
    ivec2 place = fetched(turn, tile_rows, left_along_depth);
    int at = left_start + offset_of(min(first_row + place.y, rows - 1), first_row_axis, row_axes, $left);
    $word x = load_left(at + offset_of(min(from + place.x, depth - 1), first_depth_axis, depth_axes, $left));
    next_left[turn] = from + place.x < depth ? x : $word(0);
  }
  EACH(turn, right_each) {
    ivec2 place = fetched(turn, tile_columns, right_along_depth);
    int quad = min(first_quad + (place.y >> 2), quads - 1), outer = column_axes > 0 ? divide(quad, row_quads, argument($row_divider)) : 0;
    int column = min(4 * (quad - outer * row_quads) + (place.y & 3), int(argument($row_length)) - 1);
    int at = right_start + offset_of(outer, 0, column_axes, $right) + column * int(argument($right_stride));
    $word x = load_right(at + offset_of(min(from + place.x, depth - 1), first_depth_axis, depth_axes, $right));
    next_right[turn] = from + place.x < depth ? x : $word(0);
  }
}
void share_fetched() {
  EACH(turn, left_each) {
    ivec2 place = fetched(turn, tile_rows, left_along_depth);
    if (slice * tile_rows >= size || place.x < slice && place.y < tile_rows) left_slice[place.x * left_pitch + place.y] = next_left[turn];
  }
  EACH(turn, right_each) {
    ivec2 place = fetched(turn, tile_columns, right_along_depth);
    if (slice * tile_columns >= size || place.x < slice && place.y < tile_columns) right_slice[place.x * right_pitch + place.y] = next_right[turn];
  }
}

void main() {
  int outer_columns = extent_of(0, column_axes);
  rows = extent_of(first_row_axis, row_axes);
  row_quads = int(argument($row_quads));
  quads = outer_columns * row_quads;
  depth = extent_of(first_depth_axis, depth_axes);
  int tiles_across = (4 * quads + tile_columns - 1) / tile_columns, tiles_down = (rows + tile_rows - 1) / tile_rows;
  int band = workgroup() / tiles_across, matrix = band / tiles_down;
  if (matrix >= extent_of(first_batch_axis, batch_axes)) return;
  first_row = (band - matrix * tiles_down) * tile_rows;
  first_quad = (workgroup() - band * tiles_across) * across * held_quads;
  left_start = int(argument($left_offset)) + offset_of(matrix, first_batch_axis, batch_axes, $left);
  right_start = int(argument($right_offset)) + offset_of(matrix, first_batch_axis, batch_axes, $right);
  int own_row = int(gl_LocalInvocationID.x / across) * held_rows, own_quad = int(gl_LocalInvocationID.x % across);

  const int held = 4 * held_quads;
  $word sums[held_rows * held];
  EACH(i, held_rows * held) sums[i] = $word(0);
  fetch(0);
  for (int done = slice;; done += slice) {
    share_fetched();
    barrier();
    if (done < depth) fetch(done);  // it arrives while this slice is multiplied
    EACH(k, slice) {
      $word row[held];
      EACH(j, held) row[j] = right_slice[k * right_pitch + 4 * (own_quad + (j >> 2) * across) + (j & 3)];
      EACH(i, held_rows) {
        $word factor = left_slice[k * left_pitch + own_row + i];
        EACH(j, held) plus_product(sums[i * held + j], factor, row[j], sums[i * held + j]);
      }
    }
    if (done >= depth) break;
    barrier();
  }

  // The sums move down as they are used, so that the kernel is there once for each quad and not for each row too.
  for (int row = first_row + own_row; row < min(first_row + own_row + held_rows, rows); ++row) {
    EACH(j, held_quads) {
      int quad = first_quad + own_quad + j * across, outer = column_axes > 0 ? divide(quad, row_quads, argument($row_divider)) : 0;
      if (quad < quads)
        finish((matrix * rows + row) * outer_columns + outer, quad - outer * row_quads, $word[4](sums[4 * j], sums[4 * j + 1], sums[4 * j + 2], sums[4 * j + 3]));
    }
    EACH(i, (held_rows - 1) * held) sums[i] = sums[i + held];
  }
}
)";

}  // namespace vkx::detail::product_shader
