// Sorts rows of numbers by their order keys. Where only the first few are wanted, a row is read once, and
// only what beats the best so far is looked at.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <type_traits>

#include "vkx/core/sort_task.hpp"
#include "vkx/cpu/in_memory.hpp"
#include "vkx/cpu/radix_sort.hpp"
#include "vkx/cpu/read_ahead.hpp"
#include "vkx/cpu/scratch.hpp"
#include "vkx/cpu/threads.hpp"
#include "vkx/math/order_key.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

/// `T` needs no widening.
template <class T, bool GivesPlaces>
class row_sorter {
 public:
  static void run(const sort_task& task, backend& allocator) {
    const row_sorter own(task, allocator);
    const bool selects = GivesPlaces && task.is_descending && 4 * own.kept_ + 64 <= own.length_;
    const bool is_long = !selects && own.length_ > 65536;
    share_among_threads(
        task.rows(), task.input.size >= 4096 && !(is_long && task.rows() < 8),
        [&](std::int64_t first, std::int64_t end) {
          const view room = own.room_for(selects   ? 2 * own.most_candidates()
                                         : is_long ? own.length_
                                                   : 2 * own.length_);
          for (std::int64_t row = first; row < end; ++row) {
            const T* const from = reinterpret_cast<const T*>(task.input.host_address()) + row * own.length_;
            Result* const to = reinterpret_cast<Result*>(task.output.host_address()) + row * own.kept_;
            selects   ? own.select_best(from, to, items_in(room))
            : is_long ? own.sort_long(from, to, items_in(room))
                      : own.sort_short(from, to, items_in(room));
            if constexpr (!GivesPlaces && std::floating_point<T>) own.restore_ties(from, to);
          }
        });
  }

 private:
  using Key = math::key_t<T>;
  using Item = std::conditional_t<GivesPlaces, placed_key<Key>, Key>;
  using Result = std::conditional_t<GivesPlaces, std::uint32_t, T>;
  using family = host_family<sizeof(T)>;
  static constexpr std::int64_t width = family::width;
  static constexpr std::int64_t tile = 512;

  row_sorter(const sort_task& task, backend& allocator)
      : allocator_(allocator),
        device_(task.input.device),
        length_(task.length()),
        kept_(task.kept()),
        flip_(task.is_descending ? ~Key{0} : 0) {}

  view room_for(std::int64_t items) const {
    const std::int64_t bytes = items * std::int64_t{sizeof(Item)};
    return allocate_view(allocator_, {{bytes}, bytes, device_}, dtype::uint8);
  }
  static Item* items_in(const view& room) { return reinterpret_cast<Item*>(room.host_address()); }

  VKX_INLINE static Item item_of(Key key, [[maybe_unused]] std::int64_t place) {
    if constexpr (GivesPlaces) {
      return {key, static_cast<std::uint32_t>(place)};
    } else {
      return key;
    }
  }

  template <class Family>
  VKX_INLINE auto keys_at(const T* row, std::int64_t place) const {
    return math::order_key(in_memory<T, Family>::load(row, place)) ^ flip_;
  }

  /// Calls `use(family, place)` for whole vectors, and then for single elements.
  VKX_INLINE static void by_vectors(std::int64_t count, const auto& use) {
    std::int64_t i = 0;
    for (; i + width <= count; i += width) use(family{}, i);
    for (; i < count; ++i) use(single_family{}, i);
  }

  VKX_FLAT_OUTLINE void find_keys(const T* from, Key* keys, std::int64_t count) const {
    by_vectors(count, [&, own = *this]<class Family>(Family, std::int64_t i) VKX_INLINE_LAMBDA {
      prefetch_lines<Family::width * sizeof(T)>(from + i, read_ahead_bytes);
      in_memory<Key, Family>::store(keys, i, own.template keys_at<Family>(from, i));
    });
  }

  /// Calls `use(key, place)` for some of a row.
  VKX_INLINE void for_each_key(const T* row, std::int64_t first, std::int64_t end, const auto& use) const {
    std::array<Key, tile> keys;
    for (; first < end; first += tile) {
      const std::int64_t count = std::min(tile, end - first);
      find_keys(row + first, keys.data(), count);
      VKX_UNROLL_BY(4)
      for (std::int64_t i = 0; i < count; ++i) use(keys.begin()[i], first + i);
    }
  }

  VKX_FLAT_OUTLINE void write(const Item* items, Result* to, std::int64_t count) const {
    if constexpr (GivesPlaces) {
      VKX_VECTORISE
      for (std::int64_t i = 0; i < count; ++i) to[i] = items[i].place;
    } else {
      by_vectors(count, [&, flip = flip_]<class Family>(Family, std::int64_t i) VKX_INLINE_LAMBDA {
        in_memory<T, Family>::store(to, i,
                                    math::from_order_key<T>(in_memory<Key, Family>::load(items, i) ^ flip));
      });
    }
  }

  void sort_short(const T* from, Result* to, Item* items) const {
    for_each_key(from, 0, length_, [=](Key key, std::int64_t place) { items[place] = item_of(key, place); });
    sort_items(items, items + length_, length_);
    write(items, to, kept_);
  }

  /// Each part of the row deals its keys into buckets that fit the cache, and then each bucket is sorted.
  void sort_long(const T* from, Result* to, Item* items) const {
    constexpr std::int64_t parts = 16;
    const std::int64_t buckets = std::min<std::int64_t>(length_ / 8192, 1024);
    const bucket_table<Key> table(sorted_sample(from, 32 * buckets), buckets);
    small_vector<std::uint32_t> next(static_cast<std::size_t>(parts * buckets));  // for each part and bucket
    const auto deal = [&](const auto& use) {
      share_among_threads(parts, true, [&](std::int64_t first, std::int64_t end) {
        for (std::int64_t part = first; part < end; ++part) {
          for_each_key(
              from, length_ * part / parts, length_ * (part + 1) / parts,
              [use, own = &next[part * buckets], bucket_of = table.finder()](Key key, std::int64_t place)
                  VKX_INLINE_LAMBDA { use(own[bucket_of(key)]++, key, place); });
        }
      });
    };
    deal([](std::uint32_t /*at*/, Key /*key*/, std::int64_t /*place*/) {});
    std::uint32_t total = 0;
    for (std::int64_t i = 0; i < parts * buckets; ++i)
      total += std::exchange(next[i % parts * buckets + i / parts], total);
    deal([items](std::uint32_t at, Key key, std::int64_t place) {
      prefetch(items + at, cache_line);
      items[at] = item_of(key, place);
    });
    const std::uint32_t* const ends = &next[(parts - 1) * buckets];
    share_elements(buckets, length_, [&](std::int64_t first, std::int64_t end) {
      small_vector<Item> spare;
      for (std::int64_t bucket = first; bucket < end; ++bucket) {
        const std::int64_t start = bucket == 0 ? 0 : ends[bucket - 1];
        if (start >= kept_) return;
        spare.reserve(static_cast<std::size_t>(ends[bucket] - start));
        sort_items(items + start, spare.data(), ends[bucket] - start);
        write(items + start, to + start, std::min<std::int64_t>(ends[bucket], kept_) - start);
      }
    });
  }

  /// The steps are uneven, so that a periodic row is not sampled in one phase.
  small_vector<Key> sorted_sample(const T* from, std::int64_t count) const {
    small_vector<Key> keys(2 * static_cast<std::size_t>(count));
    const std::int64_t step = length_ / count;
    for (std::int64_t i = 0; i < count; ++i)
      keys[i] = keys_at<single_family>(from, i * step + i * 7919 % step).raw;
    sort_items(keys.data(), keys.data() + count, count);
    keys.resize(static_cast<std::size_t>(count));
    return keys;
  }

  /// A short list takes in each candidate at once, which raises the bar soonest.
  std::int64_t most_candidates() const { return kept_ < 32 ? kept_ + 1 : 2 * kept_; }

  VKX_FLATTEN void select_best(const T* from, Result* to, Item* items) const {
    const std::int64_t most = most_candidates();
    std::int64_t count = 0;
    Key bar = 0;
    T least{};  // its value
    const auto admit = [&](Key key, std::int64_t place) {
      items[count++] = item_of(key, place);
      if (count < most) return;
      most == kept_ + 1 && place >= most ? insert_last(items, kept_)
                                         : call_out_of_line(sort_items<Item>, items, items + most, most);
      count = kept_;
      bar = key_in(items[kept_ - 1]);
      least = math::from_order_key<T>(lane<Key, single_family>(~bar)).raw;
    };
    for_each_key(from, 0, most, admit);
    by_vectors(length_ - most,
               [&, rest = from + most]<class Family>(Family, std::int64_t i) VKX_INLINE_LAMBDA {
                 prefetch_lines<Family::width * sizeof(T)>(rest + i, 2 * read_ahead_bytes);
                 if (!Family::any(!(in_memory<T, Family>::load(rest, i) <= least))) [[likely]]
                   return;
                 std::array<Key, Family::width> each;
                 in_memory<Key, Family>::store(each.data(), 0, keys_at<Family>(rest, i));
                 for (std::int64_t lane = 0; lane < Family::width; ++lane) {
                   if (each.begin()[lane] < bar) [[unlikely]]
                     admit(each.begin()[lane], most + i + lane);
                 }
               });
    call_out_of_line(sort_items<Item>, items, items + most, count);
    write(items, to, kept_);
  }

  /// A key says neither which zero it came from nor which NaN, so those are copied, in their order.
  VKX_FLATTEN void restore_ties(const T* from, T* to) const {
    const auto key_of = [&](const T& x) { return keys_at<single_family>(&x, 0).raw; };
    for (const Key tie : {math::key_of_zero<T> ^ flip_, ~flip_}) {
      T* next = std::partition_point(to, to + length_, [&](const T& x) { return key_of(x) < tie; });
      if (next == to + length_ || key_of(*next) != tie) continue;
      for_each_key(from, 0, length_, [&](Key key, std::int64_t place) {
        if (key == tie) *next++ = from[place];
      });
    }
  }

  backend& allocator_;
  device device_;
  std::int64_t length_;
  std::int64_t kept_;
  Key flip_;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
