// Whether views share memory, judged by address.
#pragma once

#include <array>
#include <cstdint>
#include <cstdlib>
#include <numeric>

#include "vkx/core/view.hpp"

namespace vkx::detail {

/// Decides whether some sum of `step * count`, with each count within its limit, hits a target.
class bounded_sum {
 public:
  VKX_OUTLINE void add(std::int64_t step, std::int64_t limit) {
    step = std::abs(step);
    if (step == 0 || limit == 0) return;
    std::size_t at = 0;
    while (at < size_ && terms_[at].step > step) ++at;
    if (at == size_ || terms_[at].step != step) {
      for (std::size_t i = size_++; i > at; --i) terms_[i] = terms_[i - 1];
      terms_[at] = {step, 0};
    }
    terms_[at].limit += limit;
  }

  /// The problem is NP-hard, so a search that runs long answers yes. Slices of one tensor never do.
  bool may_reach(std::int64_t target) { return search(0, target); }

 private:
  VKX_OUTLINE bool search(std::size_t first, std::int64_t target) {
    if (first == size_) return target == 0;
    std::int64_t rest = 0;
    const auto [step, limit] = terms_[first];
    std::int64_t divisor = step;
    for (std::size_t i = first + 1; i < size_; ++i) {
      rest += terms_[i].step * terms_[i].limit;
      divisor = std::gcd(divisor, terms_[i].step);
    }
    if (target < 0 || target % divisor != 0) return false;
    for (std::int64_t count = std::min(limit, target / step); count >= 0; --count) {
      if (target - count * step > rest) break;
      if (--budget_ < 0 || search(first + 1, target - count * step)) return true;
    }
    return false;
  }

  struct term {
    std::int64_t step;
    std::int64_t limit;
  };
  std::array<term, 2 * max_rank + 1> terms_{};  // by falling step
  std::size_t size_ = 0;
  int budget_ = 1 << 20;
};

/// The byte address of offset 0. GPU storage has no address, and is compared only with itself.
inline std::int64_t base_address(const view& v) {
  return static_cast<std::int64_t>(reinterpret_cast<std::uintptr_t>(v.memory->host));
}

inline offset_range addresses_reached(const view& v) {
  const offset_range reached = v.reach();
  return {base_address(v) + reached.first * v.element_bytes(),
          base_address(v) + (reached.last + 1) * v.element_bytes() - 1};
}

/// Whether a walk up from a's lowest byte can meet one down from b's highest, which is `distance` above it.
VKX_OUTLINE bool walks_meet(const view& a, const view& b, std::int64_t distance) {
  bounded_sum walk;
  for (const view* v : {&a, &b}) {
    walk.add(1, v->element_bytes() - 1);
    for (int axis = 0; axis < rank_of(v->extents); ++axis) {
      walk.add(v->strides[axis] * v->element_bytes(), v->extents[axis] - 1);
    }
  }
  return walk.may_reach(distance);
}

/// Whether two non-empty views of one device have a byte in common.
VKX_OUTLINE bool overlap(const view& a, const view& b) {
  if (!a.memory || !b.memory || (a.memory != b.memory && a.memory->host == nullptr)) return false;
  const offset_range first = addresses_reached(a);
  const offset_range second = addresses_reached(b);
  return first.meets(second) && walks_meet(a, b, second.last - first.first);
}

/// Whether two indices of a non-empty view name one element.
VKX_OUTLINE bool overlaps_itself(const view& v) {
  if (v.is_dense()) return false;
  // Two indices first differ at some axis; the later axes, in either direction, must cancel that.
  for (int axis = 0; axis < rank_of(v.extents); ++axis) {
    if (v.extents[axis] < 2) continue;
    bounded_sum walk;
    walk.add(v.strides[axis], v.extents[axis] - 2);
    std::int64_t target = -std::abs(v.strides[axis]);
    for (int later = axis + 1; later < rank_of(v.extents); ++later) {
      walk.add(v.strides[later], 2 * (v.extents[later] - 1));
      target += std::abs(v.strides[later]) * (v.extents[later] - 1);
    }
    if (walk.may_reach(target)) return true;
  }
  return false;
}

/// Whether an input, through its gathers too, may read a byte of `output`.
VKX_OUTLINE bool reads_from(const view& input, const view& output) {
  for (const gather_term& each : gathers_of(input)) {
    if (overlap(each.indices, output)) return true;
  }
  return overlap(input.gathers ? input.gathers->source : input, output);
}

/// Whether each index of `output` reads from `input` just the bytes that it writes.
inline bool reads_in_place(const view& input, const view& output) {
  if (!input.memory || input.gathers || input.element_bytes() != output.element_bytes()) return false;
  bool is_same = input.memory == output.memory
                     ? input.offset == output.offset
                     : input.memory->host != nullptr && input.host_address() == output.host_address();
  const int rank = rank_of(output.extents);
  for (int axis = 0; is_same && axis < rank; ++axis)
    is_same = input.broadcast_stride(axis, rank) == output.broadcast_stride(axis, rank);
  return is_same;
}

}  // namespace vkx::detail
