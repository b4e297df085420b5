// Adds up slices by index. Atomic additions would come in a different order each time. So the host sorts the
// slices by index, and the device folds each index's slices with an ordinary reduction, which is as accurate
// and repeatable as `sum`.
#pragma once

#include <array>
#include <bit>
#include <cstdint>

#include "vkx/core/axis_map.hpp"
#include "vkx/cpu/gathered_input.hpp"
#include "vkx/primitives/gather.hpp"
#include "vkx/primitives/reduce.hpp"
#include "vkx/primitives/scatter_add.hpp"
#include "vkx/runtime/execute.hpp"

namespace vkx::detail {

/// The place that each set of indices names, in row-major order over axes of those extents. Refuses a bad
/// one.
VKX_OUTLINE small_vector<std::int64_t> places_on_host(backend& executor, array_ref<const view> indices,
                                                      const shape& extents) {
  small_vector<std::int64_t> places(static_cast<std::size_t>(indices[0].size));
  for (std::size_t axis = 0; axis < indices.size(); ++axis) {
    const view dense = allocate_view({indices[axis].extents, indices[axis].size, cpu()}, indices[axis].type);
    download(executor, indices[axis], dense.host_address());
    add_gather_term({dense, extents[axis], row_major_strides(extents)[axis]}, 0, 1, places);
  }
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

VKX_DEFINITION view sum_by_index(backend& executor, const view& slices, array_ref<const view> indices,
                                 const domain& whole, int axis, const reducer& sum) {
  const shape picked_axes = array_ref(whole.extents.data() + axis, indices.size());
  const std::int64_t extent = checked_size("take", picked_axes);
  const std::int64_t count = indices[0].size;
  const entry_lists lists(places_on_host(executor, indices, picked_axes), extent);

  // All the work is on tables [slice, axes before, axes after], which end with a slice of zeros.
  const std::int64_t before =
      checked_size("take", array_ref(whole.extents.data(), static_cast<std::size_t>(axis)));
  const std::int64_t after = whole.size / before / extent;
  const auto sized = [&](const shape& extents) { return checked_domain("take", extents, whole.device); };
  const auto rows_of = [](const view& table, std::int64_t first, std::int64_t rows) {
    return mapped_view(table, slice_map(table.extents, std::array{slice_item(range{first, first + rows})}));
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
    return *gather{0}.apply(table, {gather_domain(table, listed, 0), {&listed, 1}});
  };

  const view addends = new_table(count);
  copy_disjoint(executor, swapped(rows_of(addends, 0, count)),
                reshaped(executor, slices, {before, count, after}));
  const view sums = new_table(lists.sums);
  for (std::size_t k = 0; k < lists.matrices.size(); ++k) {
    const auto [rows, first_sum, first_entry] = lists.matrices[k];
    if (rows == 0) continue;
    const view terms = picked(addends, lists.entries.data() + first_entry, {rows, std::int64_t{1} << k});
    const view results = *reshape_view(rows_of(sums, first_sum, rows), {rows, 1, before, after});
    const std::array both{&results, &terms};
    launch work{terms, nullptr, array_ref(both).first(1), array_ref(both).from(1)};
    set_fold(work, sum);
    execute_disjoint(executor, work);
  }

  const view result = allocate_view(executor, sized({before, extent, after}), slices.type);
  const view by_place = swapped(result);
  const view spread = picked(sums, lists.sum_of.data(), {extent});
  execute_disjoint(executor, {by_place, nullptr, std::array{&by_place}, std::array{&spread}});
  return dense_view(whole, result.type, result.memory);
}

/// Its inputs are the slices, and then the indices.
struct scatter_add {
  static constexpr auto name = "the gradient of take";

  int axis;
  const reducer* sum;

  bool operator==(const scatter_add&) const = default;

  void run(step& turn) const {
    small_vector<view> indices;
    for (std::size_t i = 1; i < turn.operands.size(); ++i) indices.push_back(turn.input(i));
    turn.results.push_back(sum_by_index(turn.executor, turn.input(0), indices, turn.space, axis, *sum));
  }
};

inline void scatter_add_gradient(backward_step& turn) {
  turn.send(turn.input(0), gathered(turn.gradient, array_ref(turn.source->inputs).from(1),
                                    primitive_of<scatter_add>(*turn.source).axis, gather_gradient));
}

VKX_DEFINITION void gather_gradient(backward_step& turn) {
  if (turn.gradient->size == 0) return;
  const graph_value& whole = turn.input(0);
  value_list inputs = turn.source->inputs;
  inputs[0] = turn.gradient;
  const scatter_add own{primitive_of<gather>(*turn.source).axis, whole->gradients->sum};
  turn.send(whole, result_of(make_node(own, *whole, inputs, scatter_add_gradient)));
}

}  // namespace vkx::detail
