// Works out tables of roots, and keeps at most 64 of them and 128 MiB.
#pragma once

#include <cmath>
#include <complex>
#include <cstdint>
#include <mutex>
#include <numbers>
#include <utility>

#include "vkx/cpu/threads.hpp"
#include "vkx/fft/tables.hpp"
#include "vkx/runtime/transfer.hpp"

namespace vkx::detail {

/// Whole quarter turns come off exactly.
template <class Wide>
std::complex<Wide> root_of_unity(std::int64_t k, std::int64_t n) {
  const std::int64_t quarters = (4 * k + n / 2) / n;
  const Wide angle =
      std::numbers::pi_v<Wide> / 2 * static_cast<Wide>(4 * k - quarters * n) / static_cast<Wide>(n);
  std::complex<Wide> root{std::cos(angle), -std::sin(angle)};
  for (std::int64_t i = 0; i < quarters; ++i) root = {root.imag(), -root.real()};
  return root;
}

template <class Wide>
std::complex<Wide> table_entry(twiddle_table kind, std::int64_t n, std::int64_t m, std::int64_t k) {
  switch (kind) {
    case twiddle_table::rows:
      return k < n    ? root_of_unity<Wide>(k, n)
             : k == n ? 1 / static_cast<Wide>(n)
                      : table_entry<Wide>(twiddle_table::untangling, n, m, k - n - 1);
    case twiddle_table::untangling: return root_of_unity<Wide>(2 * k + n, 4 * n);
    case twiddle_table::grid: return root_of_unity<Wide>(k / m * (k % m), n * m);
    default: return root_of_unity<Wide>(k * k % (2 * n), 2 * n);
  }
}

VKX_DEFINITION view roots_of_unity(const table_key& key) {
  using enum twiddle_table;
  const shape extents = key.kind == grid ? shape{key.n, key.m}
                                         : shape{key.kind == rows         ? 2 * key.n + 2
                                                 : key.kind == untangling ? key.n + 1
                                                                          : key.n};
  view table = allocate_view(checked_domain("fft", extents, cpu()), key.type);
  share_elements(table.size, 8 * table.size, [&](std::int64_t first, std::int64_t end) {
    for (std::int64_t k = first; k < end; ++k) {
      if (key.type == dtype_of<std::complex<float>>) {
        reinterpret_cast<std::complex<float>*>(table.host_address())[k] =
            std::complex<float>(table_entry<double>(key.kind, key.n, key.m, k));
      } else {
        reinterpret_cast<std::complex<double>*>(table.host_address())[k] =
            std::complex<double>(table_entry<long double>(key.kind, key.n, key.m, k));
      }
    }
  });
  return table;
}

class table_cache {
 public:
  graph_value find(const table_key& key) {
    const std::lock_guard lock(guard_);
    for (entry& each : entries_) {
      if (each.key != key) continue;
      each.last_use = ++uses_;
      return each.table;
    }
    return {};
  }

  void keep(const table_key& key, const graph_value& table) {
    constexpr std::size_t most_bytes = std::size_t{128} << 20;
    if (table->bytes() > most_bytes) return;
    const std::lock_guard lock(guard_);
    bytes_ += entries_.push_back({key, table, ++uses_}).table->bytes();
    while (bytes_ > most_bytes || entries_.size() > 64) {
      entry* oldest = entries_.begin();
      for (entry& each : entries_) oldest = each.last_use < oldest->last_use ? &each : oldest;
      bytes_ -= oldest->table->bytes();
      std::swap(*oldest, entries_.back());
      entries_.pop_back();
    }
  }

 private:
  struct entry {
    table_key key;
    graph_value table;
    std::uint64_t last_use;
  };

  std::mutex guard_;
  small_vector<entry> entries_;
  std::size_t bytes_ = 0;
  std::uint64_t uses_ = 0;
};

VKX_DEFINITION graph_value cached_table(const table_key& key, view (*make)(const table_key&)) {
  static table_cache& cache = *new table_cache;  // a static tensor may be transformed after main
  // An application may destroy its own device, so that one's tables are kept on the host.
  table_key kept = key;
  if (backend_of(key.where).as_adopted() != nullptr) kept.where = cpu();
  graph_value table = cache.find(kept);
  if (!table) cache.keep(kept, table = share(moved_to(make(key), kept.where)));
  return kept.where == key.where ? table : share(moved_to(*table, key.where));
}

}  // namespace vkx::detail
