// A matrix pattern as a product reads it: rows cut into segments of bounded length, so that work is shared
// evenly however long a row is. A row with several segments has their sums added up by a further level, in a
// fixed order.
#pragma once

#include <algorithm>
#include <cstdint>
#include <limits>

#include "vkx/runtime/transfer.hpp"
#include "vkx/sparse/coordinates.hpp"

namespace vkx::detail {

struct segment_level {
  std::int64_t count;
  /// 32-bit integers on the pattern's device: where each segment starts, and where the last ends. In the
  /// first level, each entry's column follows.
  view table;
};

struct row_segments {
  small_vector<segment_level> levels;  ///< The last has a segment for each row.

  VKX_COLD row_segments(const coordinates& places, const device& home) {
    const std::int64_t longest = home.is_cpu() ? 4096 : 32;
    if (std::max(places.extents[1], places.extents[0] + places.count + places.count / longest) >=
        std::numeric_limits<std::int32_t>::max())
      fail<shape_error>("matmul", "a sparse matrix of shape ", places.extents, " with ", places.count,
                        " entries needs indices past 2^31");
    small_vector<std::int32_t> lengths(static_cast<std::size_t>(places.extents[0]));
    for (std::int64_t entry = 0; entry < places.count; ++entry) ++lengths[places.at(0, entry)];
    do {
      small_vector<std::int32_t> table{0};
      for (std::int32_t& length : lengths) {
        const std::int32_t end = table.back() + length;
        length = 0;
        do {  // an empty row has an empty segment
          table.push_back(static_cast<std::int32_t>(std::min<std::int64_t>(table.back() + longest, end)));
          ++length;
        } while (table.back() < end);
      }
      const std::int64_t count = std::ssize(table) - 1;
      for (std::int64_t entry = 0; levels.empty() && entry < places.count; ++entry)
        table.push_back(static_cast<std::int32_t>(places.at(1, entry)));
      levels.push_back(
          {count, upload(table.data(), checked_domain("matmul", {table.size()}, home), dtype::int32)});
    } while (levels.back().count > places.extents[0]);
  }
};

}  // namespace vkx::detail
