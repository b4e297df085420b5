// Stable sorts of unsigned keys, each alone or with its place. A list that fits the cache is sorted by its
// leading two digits, which leaves few ties to sort further. A longer one is first dealt into such lists.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <utility>

#include "vkx/core/array_ref.hpp"
#include "vkx/core/shape.hpp"
#include "vkx/core/small_vector.hpp"

namespace vkx::detail {

template <class Key>
struct placed_key {
  Key key;
  std::uint32_t place;
};

template <class Item>
VKX_INLINE auto key_in(const Item& item) {
  if constexpr (std::integral<Item>) {
    return item;
  } else {
    return item.key;
  }
}

inline int bits_in(std::uint64_t number) { return static_cast<int>(std::bit_width(number)); }

inline constexpr int widest_digit = 12;

/// By the two digits of `bits` each above `shift`, of each key less `least`.
template <class Item, class Key>
VKX_OUTLINE void sort_by_two_digits(Item* items, Item* spare, std::int64_t count, Key least, int shift,
                                    int bits) {
  const Key mask = (Key{1} << bits) - 1;
  const auto digits = [=](const Item& item) VKX_INLINE_LAMBDA { return (key_in(item) - least) >> shift; };
  std::array<std::uint32_t, 1 << widest_digit> low;
  std::array<std::uint32_t, 1 << widest_digit> high;
  std::fill_n(low.begin(), mask + 1, 0);
  std::fill_n(high.begin(), mask + 1, 0);
  for (std::int64_t i = 0; i < count; ++i) {
    const Key both = digits(items[i]);
    ++low[both & mask];
    ++high[both >> bits];
  }
  for (std::uint32_t digit = 0, low_total = 0, high_total = 0; digit <= mask; ++digit) {
    low_total += std::exchange(low[digit], low_total);
    high_total += std::exchange(high[digit], high_total);
  }
  VKX_UNROLL_BY(4)
  for (std::int64_t i = 0; i < count; ++i) {
    const Item item = items[i];
    spare[low[digits(item) & mask]++] = item;
  }
  VKX_UNROLL_BY(4)
  for (std::int64_t i = 0; i < count; ++i) {
    const Item item = spare[i];
    items[high[digits(item) >> bits]++] = item;
  }
}

/// Of the item that follows so many sorted ones.
template <class Item>
VKX_INLINE void insert_last(Item* items, std::int64_t sorted) {
  const Item item = items[sorted];
  for (; sorted > 0 && key_in(items[sorted - 1]) > key_in(item); --sorted) items[sorted] = items[sorted - 1];
  items[sorted] = item;
}

/// `spare` has room for as many.
template <class Item>
void sort_items(Item* items, Item* spare, std::int64_t count) {
  if (count <= 32) {
    for (std::int64_t sorted = 1; sorted < count; ++sorted) insert_last(items, sorted);
    return;
  }
  auto least = key_in(items[0]);
  auto most = least;
  for (std::int64_t i = 0; i < count; ++i) {
    least = std::min(least, key_in(items[i]));
    most = std::max(most, key_in(items[i]));
  }
  const int needed = bits_in(most - least);
  if (needed == 0) return;
  const int bits = std::min({(needed + 1) / 2, bits_in(static_cast<std::uint64_t>(count)), widest_digit});
  const int shift = std::max(needed - 2 * bits, 0);
  sort_by_two_digits(items, spare, count, least, shift, bits);
  if (shift == 0) return;
  const auto leading = [&](std::int64_t i) { return (key_in(items[i]) - least) >> shift; };
  for (std::int64_t i = 1; i < count; ++i) {
    if (key_in(items[i - 1]) <= key_in(items[i])) continue;
    // Keys that are out of order share their leading digits.
    std::int64_t first = i - 1;
    while (first > 0 && leading(first - 1) == leading(i)) --first;
    while (i + 1 < count && leading(i + 1) == leading(first)) ++i;
    sort_items(items + first, spare, i + 1 - first);
  }
}

/// Gives keys to buckets in order, such that a sample of them would be shared evenly.
template <class Key>
class bucket_table {
 public:
  /// The sample is sorted.
  bucket_table(array_ref<const Key> sample, std::int64_t buckets) : least_(sample[0]) {
    const Key span = sample[sample.size() - 1] - least_;
    shift_ = std::max(bits_in(span) - bits_in(4 * sample.size() - 1), 0);
    last_ = span >> shift_;
    buckets_.resize(static_cast<std::size_t>(last_) + 1);
    std::int64_t before = 0;
    for (Key cell = 0; cell <= last_; ++cell) {
      while (cell_of(sample.begin()[before]) < cell) ++before;
      buckets_[cell] = static_cast<std::uint16_t>(before * buckets / std::ssize(sample));
    }
  }

  /// What a loop keeps in its registers.
  auto finder() const {
    return
        [least = least_, last = last_, shift = shift_, table = buckets_.data()](Key key)
            VKX_INLINE_LAMBDA { return table[std::min<Key>((std::max(key, least) - least) >> shift, last)]; };
  }

 private:
  Key cell_of(Key key) const { return (key - least_) >> shift_; }

  Key least_;
  Key last_ = 0;
  int shift_ = 0;
  small_vector<std::uint16_t> buckets_;
};

}  // namespace vkx::detail
