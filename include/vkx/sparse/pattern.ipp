// Makes a pattern's index tensors.
#pragma once

#include <mutex>
#include <numeric>

#include "vkx/runtime/transfer.hpp"
#include "vkx/sparse/pattern.hpp"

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

VKX_DEFINITION graph_value pattern::read_only(const index_list& values, const shape& extents) const {
  view made = upload(values.data(), checked_domain("indices", extents, home), dtype::int64);
  made.memory->read_only = true;
  return share(std::move(made));
}

}  // namespace vkx::detail
