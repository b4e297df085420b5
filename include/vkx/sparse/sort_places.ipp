// A radix sort of places.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <numeric>
#include <utility>

#include "vkx/sparse/sort_places.hpp"

namespace vkx::detail {

/// The key holds as many of the entry's indices as fit, since looking them up would miss the cache each time.
struct keyed_entry {
  std::uint64_t key;
  std::int64_t entry;
};
using keyed_entries = std::vector<keyed_entry, pool_allocator<keyed_entry>>;

/// Equal keys keep their order.
inline void sort_by_key(keyed_entries& items, int key_bits) {
  constexpr int digit_bits = 11;  // the buckets' ends then stay in the cache
  keyed_entries sorted(items.size());
  for (int low = 0; low < key_bits; low += digit_bits) {
    const auto digit = [&](const keyed_entry& item) { return (item.key >> low) % (1U << digit_bits); };
    std::array<std::size_t, 1U << digit_bits> next{};
    for (const keyed_entry& item : items) ++next[digit(item)];
    std::exclusive_scan(next.begin(), next.end(), next.begin(), std::size_t{0});
    for (const keyed_entry& item : items) sorted[next[digit(item)]++] = item;
    items.swap(sorted);
  }
}

VKX_DEFINITION index_list sort_places(coordinates& places) {
  const auto bits = [&](int axis) {
    return static_cast<int>(std::bit_width(static_cast<std::uint64_t>(places.extents[axis])));
  };
  keyed_entries items(static_cast<std::size_t>(places.count));
  for (std::int64_t entry = 0; entry < places.count; ++entry) items.begin()[entry].entry = entry;

  int keyed_axes = 0;  // the leading ones, which the last round leaves in the keys
  for (int axis = places.rank(); axis > 0;) {
    keyed_axes = axis;
    int key_bits = 0;
    for (; axis > 0 && key_bits + bits(axis - 1) <= 64; key_bits += bits(axis)) {
      --axis;
      for (keyed_entry& item : items) {
        item.key = (key_bits == 0 ? 0 : item.key) | static_cast<std::uint64_t>(places.at(axis, item.entry))
                                                        << key_bits;
      }
    }
    sort_by_key(items, key_bits);
  }

  index_list list(items.size());
  for (int axis = places.rank() - 1; axis >= 0; --axis) {
    const int width = bits(axis);
    auto next = list.begin();
    for (keyed_entry& item : items) {
      *next++ = axis >= keyed_axes ? places.at(axis, item.entry)
                                   : static_cast<std::int64_t>(std::exchange(item.key, item.key >> width) &
                                                               ((std::uint64_t{1} << width) - 1));
    }
    std::copy(list.begin(), list.end(), &places.at(axis, 0));
  }
  std::transform(items.begin(), items.end(), list.begin(),
                 [](const keyed_entry& item) { return item.entry; });
  return list;
}

}  // namespace vkx::detail
