// Running totals along dense rows. A vector is scanned within its register, and takes what came before from a
// tree of totals, so the error grows as the logarithm of the length. No bit depends on the number of threads.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>

#include "vkx/core/launch.hpp"
#include "vkx/cpu/copy_block.hpp"
#include "vkx/cpu/in_memory.hpp"
#include "vkx/cpu/read_ahead.hpp"
#include "vkx/cpu/scratch.hpp"
#include "vkx/cpu/threads.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class Op, class T>
class row_scanner {
 public:
  /// Both are dense, and have their rows along the last axis.
  static void run(const view& input, const view& output, const reducer& fold, bool may_stream) {
    const std::int64_t length = input.extents[rank_of(input.extents) - 1];
    const std::int64_t rows = input.size / length;
    const auto* const from = reinterpret_cast<const T*>(input.host_address());
    auto* const to = reinterpret_cast<T*>(output.host_address());
    const row_scanner own{*static_cast<const T*>(fold.identity), may_stream && length >= 1024};
    if (length >= 8 * part) {
      for (std::int64_t row = 0; row < rows; ++row)
        own.scan_in_parts(from + row * length, to + row * length, length, fold);
      return;
    }
    share_elements(rows, input.size, [&](std::int64_t first, std::int64_t end) {
      own.scan_rows(from + first * length, to + first * length, end - first, length, own.identity_,
                    read_ahead_bytes / std::int64_t{sizeof(T)});
    });
  }

 private:
  using family = register_family<sizeof(real_t<T>)>;
  using wide = in_memory<T, family>;
  using narrow = in_memory<T, single_family>;
  using V = typename wide::V;
  static constexpr std::int64_t width = family::width;
  static constexpr std::int64_t part = 8192;
  static constexpr std::int64_t wave = 16;

  row_scanner(const T& identity, bool streams) : identity_(identity), streams_(streams) {}

  /// Adds up totals as a binary counter does, in pairs of equal weight.
  template <class Lanes>
  class tree {
   public:
    VKX_INLINE explicit tree(const Lanes& start) { so_far_[0] = start; }

    VKX_INLINE const Lanes& total() const { return so_far_[depth_]; }

    VKX_INLINE void add(Lanes next) {
      for (std::uint64_t carries = count_++; (carries & 1) != 0; carries >>= 1)
        next = Op::formula(subtotals_[--depth_], next);
      subtotals_[depth_] = next;
      so_far_[depth_ + 1] = Op::formula(so_far_[depth_], next);
      ++depth_;
    }

   private:
    std::array<Lanes, 48> subtotals_;
    std::array<Lanes, 49> so_far_;
    std::size_t depth_ = 0;
    std::uint64_t count_ = 0;
  };

  /// A wave of parts is added up, and then scanned while it is still in the cache. That fetches the next
  /// wave.
  void scan_in_parts(const T* from, T* to, std::int64_t length, const reducer& fold) const {
    tree<typename narrow::V> before(narrow::repeat(identity_));
    for (std::int64_t done = 0; done < length; done += wave * part) {
      const std::int64_t count = std::min(wave, divide_up(length - done, part));
      std::array<T, wave> starts;
      const auto for_each_part = [&](const auto& work) {
        share_among_threads(count, true, [&](std::int64_t first, std::int64_t end) {
          for (std::int64_t i = first; i < end; ++i)
            work(starts.begin()[i], done + i * part, std::min(part, length - done - i * part));
        });
      };
      for_each_part([&](T& total, std::int64_t at, std::int64_t size) {
        fold.fold_each_row({reinterpret_cast<const std::byte*>(from + at), 0, 1, size, read_ahead_bytes},
                           reinterpret_cast<std::byte*>(&total));
      });
      for (std::int64_t i = 0; i < count; ++i) {
        const auto own = narrow::load(starts.data(), i);
        narrow::store(starts.data(), i, before.total());
        before.add(own);
      }
      for_each_part([&](T& start, std::int64_t at, std::int64_t size) {
        scan_rows(from + at, to + at, 1, size, start, at + wave * part < length ? wave * part : 0);
      });
    }
  }

  VKX_FLAT_OUTLINE void scan_rows(const T* from, T* to, std::int64_t rows, std::int64_t length, T start,
                                  std::int64_t ahead) const {
    for (; rows > 0; --rows, from += length, to += length) {
      const auto scan_singly = [&](std::int64_t first, std::int64_t end, const T& before) VKX_INLINE_LAMBDA {
        auto sum = narrow::repeat(identity_);
        for (std::int64_t i = first; i < end; ++i) {
          sum = Op::formula(sum, narrow::load(from, i));
          narrow::store(to, i, Op::formula(narrow::repeat(before), sum));
        }
      };
      const std::int64_t whole = length / width * width;
      if (whole == 0) {
        scan_singly(0, length, start);
        continue;
      }
      scan_vectors(from, to, whole, start, ahead);
      scan_singly(whole, length, to[whole - 1]);
    }
  }

  VKX_INLINE void scan_vectors(const T* from, T* to, std::int64_t length, const T& start,
                               std::int64_t ahead) const {
    constexpr std::int64_t run = 8 * width;
    constexpr std::int64_t tile =
        1024;  // from which results are streamed, wherever the destination's lines start
    alignas(cache_line) std::array<std::byte, tile * sizeof(T)> staged;
    tree<V> before(wide::repeat(start));
    for (std::int64_t done = 0; done < length; done += tile) {
      const std::int64_t count = std::min(tile, length - done);
      auto* const home = reinterpret_cast<std::byte*>(to + done);
      std::byte* const results = streams_ ? staged.data() : home;
      for (std::int64_t first = 0; first < count; first += run) {
        const V base = before.total();
        V within = wide::repeat(identity_);
        for (std::int64_t at = first; at < std::min(first + run, count); at += width) {
          prefetch(from + done + at, ahead * std::int64_t{sizeof(T)});
          V running = wide::load(from + done, at);
          V total = running;
          scan_lanes<1>(running, total);
          wide::store(results, at, Op::formula(base, Op::formula(within, running)));
          within = Op::formula(within, total);
        }
        before.add(within);
      }
      if (streams_) stream_bytes(home, results, static_cast<std::size_t>(count) * sizeof(T));
    }
    if (streams_) family::finish_streaming();
  }

  /// Within groups of `Distance` lanes, `running` is scanned and each lane has the `total`. This doubles the
  /// groups.
  template <std::size_t Distance>
  VKX_INLINE static void scan_lanes(V& running, V& total) {
    if constexpr (Distance < width) {
      const V other = exchanged<Distance>(total);
      static constexpr auto is_upper = [] {
        std::array<real_t<T>, width> flags{};
        for (std::size_t lane = 0; lane < flags.size(); ++lane) flags[lane] = (lane & Distance) != 0 ? 1 : 0;
        return flags;
      }();
      running = select(in_memory<real_t<T>, family>::load(is_upper.data()) != 0, Op::formula(other, running),
                       running);
      total = Op::formula(total, other);
      scan_lanes<2 * Distance>(running, total);
    }
  }

  T identity_;
  bool streams_;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
