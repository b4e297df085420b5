// Turns lists of places into gathers.
#pragma once

#include <array>
#include <utility>

#include "vkx/sparse/gather.hpp"
#include "vkx/sparse/sort_places.hpp"

namespace vkx::detail {

VKX_DEFINITION graph_value at_places(const graph_value& input, const graph_value& indices,
                                     gradient_rule rule) {
  const domain vector{{indices->extents[1]}, indices->extents[1], input->device};
  if (input->size == 0) {
    const view zero = upload(zero_of_any_type.data(), {{}, 1, input->device}, input->type);
    return share(broadcast_view(zero, vector));
  }
  // The axes along which the input is only broadcast need no index.
  shape spanned;
  value_list rows;
  for (int axis = 0; axis < rank_of(input->extents); ++axis) {
    if (input->extents[axis] == 1) continue;
    spanned.push_back(input->extents[axis]);
    const slice_item row = axis + indices->extents[0] - rank_of(input->extents);
    rows.push_back(share(mapped_view(*indices, slice_map(indices->extents, {&row, 1}))));
  }
  const graph_value squeezed = reshaped(input, spanned);
  return rows.empty() ? squeezed : gathered(squeezed, rows, 0, rule);
}

VKX_DEFINITION graph_value uploaded_entries(const index_list& entries, const device& on) {
  return share(upload(entries.data(), {{1, entries.size()}, std::ssize(entries), on}, dtype::int64));
}

VKX_DEFINITION canonical_order put_in_order(coordinates& places) {
  index_list sources = sort_places(places);
  if (places.is_canonical()) return {std::move(sources), false};
  index_list targets(sources.size());
  for (std::int64_t entry = 0, place = 0; entry < places.count; ++entry) {
    place += entry > 0 && places.compare(entry - 1, places, entry) != 0 ? 1 : 0;
    targets.begin()[sources.begin()[entry]] = place;
  }
  places.drop_repeats();
  return {std::move(targets), true};
}

VKX_DEFINITION view in_order(const view& values, const index_list& entries) {
  const view indices = upload(entries.data(), values, dtype::int64);
  return evaluate_view(backend_of(values.device), *gather{0}.apply(values, {values, {&indices, 1}}));
}

}  // namespace vkx::detail
