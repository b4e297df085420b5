// The roots of unity that transforms multiply by. They are worked out in a wider type, and the latest are
// kept.
#pragma once

#include <cstdint>

#include "vkx/graph/value.hpp"

namespace vkx::detail {

/// With w(k, n) for exp(-2 pi i k / n):
enum class twiddle_table : std::uint8_t {
  rows,            ///< w(k, n) for k < n, then 1 / n, then `untangling`
  untangling,      ///< -i w(k, 2n) for k <= n
  grid,            ///< w(i j, n m), as [n, m]
  chirp,           ///< w(k^2, 2n) for k < n
  chirp_spectrum,  ///< The transform of the conjugate chirp, wrapped round a length of m. Its caller makes
                   ///< it.
};

struct table_key {
  twiddle_table kind;
  std::int64_t n;
  std::int64_t m;
  dtype type;
  device where;

  bool operator==(const table_key&) const = default;
};

/// On the CPU.
view roots_of_unity(const table_key& key);

graph_value cached_table(const table_key& key, view (*make)(const table_key&) = roots_of_unity);

}  // namespace vkx::detail

#include VKX_DEFINITIONS("vkx/fft/tables.ipp")
