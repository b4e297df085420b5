// Adds up slices by index. Atomic additions would come in a different order each time. So the host sorts the
// slices by index, and the device folds each index's slices with an ordinary reduction, which is as accurate
// and repeatable as `sum`.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "vkx/autodiff/sum_by_index.hpp"
#include "vkx/cpu/gathered_input.hpp"
#include "vkx/expr/gathered_views.hpp"

namespace vkx::detail {

/// The place on an axis of `extent` that each index names, in row-major order. Refuses a bad one.
VKX_OUTLINE small_vector<std::int64_t> places_on_host(const view& indices, std::int64_t extent) {
  const view dense = allocate_view({indices.extents, indices.size, cpu()}, indices.type);
  download(indices, dense.host_address());
  small_vector<std::int64_t> places(static_cast<std::size_t>(indices.size));
  add_gather_term({dense, extent, 1}, 0, 1, places);
  return places;
}

/// For each place, the entries that name it. Their lists are padded to a power of two, so that those of one
/// length form a matrix, and a few reductions serve however many places there are.
struct entry_lists {
  struct matrix {
    std::int64_t rows = 0;
    std::int64_t first_sum = 0;
    std::int64_t first_entry = 0;
  };

  std::array<matrix, 64> matrices;     ///< The rows of matrix `k` have 2^k entries.
  small_vector<std::int64_t> entries;  ///< All the matrices. The padding is the entry after the last.
  small_vector<std::int64_t>
      sum_of;  ///< For each place, its row among all; for one not named, the row after.
  std::int64_t sums = 0;

  entry_lists(const small_vector<std::int64_t>& places, std::int64_t extent) {
    small_vector<std::int64_t> counts(static_cast<std::size_t>(extent));
    for (const std::int64_t place : places) ++counts.begin()[place];
    const auto level = [](std::int64_t count) {
      return static_cast<std::size_t>(std::bit_width(static_cast<std::uint64_t>(count - 1)));
    };
    for (const std::int64_t count : counts) {
      if (count > 0) ++matrices[level(count)].rows;
    }
    std::int64_t padded = 0;
    for (std::size_t k = 0; k < matrices.size(); ++k) {
      matrices[k].first_sum = std::exchange(sums, sums + matrices[k].rows);
      matrices[k].first_entry = std::exchange(padded, padded + (matrices[k].rows << k));
    }

    small_vector<std::int64_t>& next_entry = counts;  // each count is read for the last time below
    std::array<std::int64_t, 64> rows_given{};
    sum_of.resize(counts.size(), sums);
    for (std::size_t place = 0; place < counts.size(); ++place) {
      if (counts[place] == 0) continue;
      const std::size_t k = level(counts[place]);
      sum_of[place] = matrices[k].first_sum + rows_given[k];
      next_entry[place] = matrices[k].first_entry + (rows_given[k]++ << k);
    }
    entries.resize(static_cast<std::size_t>(padded), std::ssize(places));
    for (std::int64_t entry = 0; entry < std::ssize(places); ++entry)
      entries.begin()[next_entry.begin()[places.begin()[entry]]++] = entry;
  }
};

VKX_DEFINITION view sum_by_index(evaluation& context, const view& slices, const view& indices,
                                 const domain& operand, int axis, const reducer& adder) {
  backend& executor = context.executor;
  const std::int64_t extent = operand.extents[axis];
  const entry_lists lists(places_on_host(indices, extent), extent);

  // All the work is on tables [slice, axes before, axes after], which end with a slice of zeros.
  const std::int64_t before =
      checked_size("take", array_ref(operand.extents.data(), static_cast<std::size_t>(axis)));
  const std::int64_t after = operand.size / before / extent;
  const auto sized = [&](const shape& extents) { return checked_domain("take", extents, operand.device); };
  const auto rows_of = [](const view& table, std::int64_t first, std::int64_t count) {
    return mapped_view(table, slice_map(table.extents, std::array{slice_item(range{first, first + count})}));
  };
  const auto new_table = [&](std::int64_t rows) {
    view table = allocate_view(executor, sized({rows + 1, before, after}), slices.type);
    fill_with_zeros(executor, rows_of(table, rows, 1));
    return table;
  };
  const auto swapped = [](const view& table) {
    return mapped_view(table, permute_map(table.extents, {1, 0, 2}));
  };
  const auto picked = [&](const view& table, const std::int64_t* rows, const shape& extents) {
    const view listed = upload(rows, sized(extents), dtype::int64);
    return taken_view(context, table, listed, plan_take(table, listed, 0), true);
  };

  const view addends = new_table(indices.size);
  copy_disjoint(executor, swapped(rows_of(addends, 0, indices.size)),
                reshaped(executor, slices, {before, indices.size, after}));
  const view sums = new_table(lists.sums);
  for (std::size_t k = 0; k < lists.matrices.size(); ++k) {
    const auto [rows, first_sum, first_entry] = lists.matrices[k];
    if (rows == 0) continue;
    const view terms = picked(addends, lists.entries.data() + first_entry, {rows, std::int64_t{1} << k});
    const view results = *reshape_view(rows_of(sums, first_sum, rows), {rows, 1, before, after});
    execute_disjoint(executor, {terms, nullptr, std::array{&results}, std::array{&terms}, {}, {}, &adder});
  }

  const view whole = allocate_view(executor, sized({before, extent, after}), slices.type);
  const view by_place = swapped(whole);
  const view spread = picked(sums, lists.sum_of.data(), {extent});
  execute_disjoint(executor, {by_place, nullptr, std::array{&by_place}, std::array{&spread}});
  return dense_view(operand, whole.type, whole.memory);
}

}  // namespace vkx::detail
