// What a transform asks of a device. It runs in place, by decimation in frequency, which leaves the results
// in the order of their reversed digits.
#pragma once

#include <array>
#include <cstdint>

#include "vkx/core/launch.hpp"
#include "vkx/core/walk.hpp"

namespace vkx::detail {

enum class transform_kind : std::uint8_t { forward, inverse, from_real, to_real };

constexpr bool is_inverse(transform_kind kind) {
  return kind == transform_kind::inverse || kind == transform_kind::to_real;
}

inline constexpr std::array<std::int64_t, 5> radices{4, 2, 3, 5, 7};

/// That of the next pass over blocks of this length, or 0 if there is none.
constexpr std::int64_t radix_for(std::int64_t length) {
  for (const std::int64_t radix : radices) {
    if (length % radix == 0) return radix;
  }
  return 0;
}

/// Whether it is a product of radices.
constexpr bool is_smooth(std::int64_t length) {
  while (const std::int64_t radix = radix_for(length)) length /= radix;
  return length == 1;
}

/// All is complex here: a real row counts as its pairs, and its spectrum has one element more than `length`.
struct transform_task {
  transform_kind kind;
  std::int64_t length;
  walk rows;  ///< Where each row starts, in the output and then in the input.
  std::int64_t output_step;
  std::int64_t input_step;
  const view& twiddles;  ///< A `twiddle_table::rows`.

  std::int64_t inputs() const { return length + (kind == transform_kind::to_real ? 1 : 0); }
  std::int64_t outputs() const { return length + (kind == transform_kind::from_real ? 1 : 0); }
};

/// For one complex type.
struct transform_code {
  using tracer = decltype(kernel::trace);

  void (*on_cpu)(const transform_task&);
  std::array<tracer, radices.size()> butterflies;
  tracer twiddled;
  tracer untangled;
};

}  // namespace vkx::detail
