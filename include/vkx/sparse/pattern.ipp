// Makes what a pattern keeps on its device.
#pragma once

#include <algorithm>
#include <memory>
#include <mutex>
#include <numeric>

#include "vkx/runtime/transfer.hpp"
#include "vkx/sparse/pattern.hpp"
#include "vkx/sparse/segments.hpp"
#include "vkx/sparse/sort_places.hpp"

namespace vkx::detail {

VKX_DEFINITION const graph_value& pattern::indices() const {
  const std::lock_guard lock(guard_);
  if (!indices_) indices_ = read_only(places.indices, {places.rank(), places.count});
  return indices_;
}

VKX_DEFINITION const graph_value& pattern::row_offsets() const {
  const std::lock_guard lock(guard_);
  if (offsets_) return offsets_;
  index_list offsets(static_cast<std::size_t>(places.extents[0] + 1));
  for (std::int64_t entry = 0; entry < places.count; ++entry) ++offsets.begin()[places.at(0, entry) + 1];
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return offsets_ = read_only(offsets, {offsets.size()});
}

VKX_DEFINITION const transposition& pattern::transposed() const {
  const std::lock_guard lock(guard_);
  if (transposed_.where) return transposed_;
  coordinates turned{{places.extents[1], places.extents[0]}, places.count};
  std::rotate_copy(places.indices.begin(), places.indices.begin() + places.count, places.indices.end(),
                   turned.indices.begin());
  const graph_value entries = read_only(sort_places(turned), {places.count});
  return transposed_ = {std::make_shared<const pattern>(std::move(turned), home), entries};
}

VKX_DEFINITION const row_segments& pattern::segments() const {
  const std::lock_guard lock(guard_);
  if (!segments_) segments_ = std::make_shared<const row_segments>(places, home);
  return *segments_;
}

VKX_DEFINITION graph_value pattern::read_only(const index_list& values, const shape& extents) const {
  view made = upload(values.data(), checked_domain("indices", extents, home), dtype::int64);
  made.memory->read_only = true;
  return share(std::move(made));
}

}  // namespace vkx::detail
