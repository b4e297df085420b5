// Folds slices into the places that their indices name. Sums of floats are kept in twice their precision,
// which is at least as accurate as pairwise summing. The cut into parts depends on the shapes alone.
#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <memory>

#include "vkx/cpu/gathered_input.hpp"
#include "vkx/lanes/single.hpp"
#include "vkx/math/exact.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T, class Wide = T>
struct plain_total {
  using element = T;
  Wide sum = 0;

  void add(Wide x) { sum += x; }
  void merge(const plain_total& other) { sum += other.sum; }
  T value() const { return static_cast<T>(sum); }
};

struct compensated_total {
  using element = double;
  double sum = 0;
  double error = 0;

  VKX_FLATTEN void add(double x) {
    const auto [rounded, rest] = math::two_sum<lane<double, single_family>>(sum, x);
    sum = rounded.raw;
    error += rest.raw;
  }
  void merge(const compensated_total& other) {
    add(other.sum);
    error += other.error;
  }
  double value() const { return std::isfinite(error) && error != 0 ? sum + error : sum; }
};

struct largest_word {
  using element = std::uint32_t;
  std::uint32_t largest = 0;

  void add(std::uint32_t x) { largest = std::max(largest, x); }
  void merge(const largest_word& other) { add(other.largest); }
  std::uint32_t value() const { return largest; }
};

/// The slices are [before, count, after], with their last axis dense; the result is a dense [before, extent,
/// after]. A complex element counts as two.
template <class Total>
class index_folder {
 public:
  static void run(backend& allocator, const view& slices, const view& indices, const view& result,
                  bool is_signed) {
    const index_folder own(slices, indices, result, is_signed);
    // Many slices for few places are shared out in parts. Many places are shared out in ranges, each of which
    // looks through all the indices.
    const std::int64_t parts =
        std::clamp<std::int64_t>(indices.size / std::max<std::int64_t>(32 * own.extent_, 32768), 1, 16);
    const std::int64_t ranges =
        std::clamp<std::int64_t>(own.extent_ * own.after_ / 65536, 1, std::min(own.after_, own.extent_));
    share_among_threads(
        result.extents[0] * ranges,
        slices.size + result.size >= parallel_elements && result.extents[0] * ranges >= parts,
        [&](std::int64_t first, std::int64_t end) {
          const std::int64_t bytes =
              parts * divide_up(own.extent_, ranges) * own.after_ * std::int64_t{sizeof(Total)};
          const view room = allocate_view(allocator, {{bytes}, bytes, result.device}, dtype::uint8);
          for (std::int64_t unit = first; unit < end; ++unit) {
            own.fold_range(reinterpret_cast<Total*>(room.host_address()), parts, unit / ranges,
                           own.extent_ * (unit % ranges) / ranges,
                           own.extent_ * (unit % ranges + 1) / ranges);
          }
        });
  }

 private:
  using T = typename Total::element;

  index_folder(const view& slices, const view& indices, const view& result, bool is_signed)
      : start_{static_cast<T>(is_signed ? -0.0 : 0.0)},
        slices_(slices),
        indices_{indices, result.extents[1], 1},
        result_(result),
        extent_(result.extents[1]),
        components_(result.element_bytes() / std::int64_t{sizeof(T)}),
        after_(result.extents[2] * components_) {}

  void fold_range(Total* all, std::int64_t parts, std::int64_t before, std::int64_t low,
                  std::int64_t high) const {
    const std::int64_t size = (high - low) * after_;
    const std::int64_t count = indices_.indices.size;
    share_among_threads(parts, true, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t part = first; part < end; ++part) {
        share_elements(size, size, [&](std::int64_t from, std::int64_t to) {
          std::uninitialized_fill(all + part * size + from, all + part * size + to, start_);
        });
        fold_part(all + part * size, before, count * part / parts, count * (part + 1) / parts, low, high);
      }
    });
    T* const to = reinterpret_cast<T*>(result_.host_address()) + (before * extent_ + low) * after_;
    share_elements(size, size * parts, [&](std::int64_t first, std::int64_t end) {
      for (std::int64_t i = first; i < end; ++i) {
        Total total = all[i];
        for (std::int64_t part = 1; part < parts; ++part) total.merge(all[part * size + i]);
        to[i] = total.value();
      }
    });
  }

  void fold_part(Total* totals, std::int64_t before, std::int64_t first, std::int64_t end, std::int64_t low,
                 std::int64_t high) const {
    const std::int64_t step = slices_.strides[1] * components_;
    const T* const start =
        reinterpret_cast<const T*>(slices_.host_address()) + before * slices_.strides[0] * components_;
    const view& list = indices_.indices;
    if (after_ == 1 && list.type == dtype::int64)
      return fold_elements(totals, reinterpret_cast<const std::int64_t*>(list.host_address()) + first,
                           start + first * step, step, end - first);
    for (; first < end; first += gathered_run) {
      std::array<std::int64_t, gathered_run> places{};
      const std::int64_t count = std::min(gathered_run, end - first);
      add_gather_term(indices_, list.offset + first, 1, {places.data(), static_cast<std::size_t>(count)});
      if (after_ == 1) {
        fold_elements(totals, places.data(), start + first * step, step, count);
        continue;
      }
      for (std::int64_t i = 0; i < count; ++i) {
        const std::int64_t place = places.begin()[i];
        if (place < low || place >= high) continue;
        Total* const own = totals + (place - low) * after_;
        const T* const slice = start + (first + i) * step;
        const std::int64_t length = after_;
        VKX_VECTORISE
        for (std::int64_t j = 0; j < length; ++j) own[j].add(slice[j]);
      }
    }
  }

  VKX_FLAT_OUTLINE void fold_elements(Total* totals, const std::int64_t* indices, const T* elements,
                                      std::int64_t step, std::int64_t count) const {
    const std::int64_t extent = extent_;
    constexpr std::int64_t group = 8;
    const auto add = [=](std::int64_t i) VKX_INLINE_LAMBDA {
      totals[checked_place(indices[i], extent)].add(elements[i * step]);
    };
    std::int64_t done = 0;
    for (; done + group <= count; done += group) {
      prefetch(indices + done, read_ahead_bytes);
      prefetch(elements + done * step, read_ahead_bytes);
      VKX_UNROLL
      for (std::int64_t i = 0; i < group; ++i) add(done + i);
    }
    for (; done < count; ++done) add(done);
  }

  Total start_;
  const view& slices_;
  gather_term indices_;
  const view& result_;
  std::int64_t extent_;
  std::int64_t components_;
  std::int64_t after_;
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
