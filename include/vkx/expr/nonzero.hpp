// Results whose size depends on the data. The host waits for that size, and for nothing else.
#pragma once

#include <cstdint>

#include "vkx/expr/eval.hpp"
#include "vkx/expr/joining.hpp"
#include "vkx/expr/scans.hpp"
#include "vkx/expr/sorting.hpp"
#include "vkx/primitives/true_places.hpp"

namespace vkx {

template <element T>
struct unique_result {
  tensor<T> values;
  tensor<std::int64_t> inverse;  ///< Where each element of the operand is among the values.
  tensor<std::int64_t> counts;
};

namespace detail {

/// The n-th true element is where the running count first passes n.
template <class Flags>
tensor<std::int64_t> places_by_counting(const Flags& flags) {
  const tensor<std::uint32_t> counts = scan_as<add_op, std::uint32_t>(flags.reshape({flags.size()}), 0);
  const std::int64_t count = counts.slice(-1).item();
  const auto offsets =
      words_of(counts_before(value_of(counts), forget(counting({{count}, count, flags.device()})), true));
  const shape strides = row_major_strides(flags.shape());
  value_list coordinates;
  for (int axis = 0; axis < flags.rank(); ++axis)
    coordinates.push_back(forget(as_indices(floor_divide(offsets, strides[axis]) % flags.shape()[axis])));
  return leaf<input<std::int64_t, origin::graph>>(joined(joining::along_new_axis, coordinates, 0));
}

}  // namespace detail

/// The indices of the elements that are not zero, in row-major order, as the columns of a [rank, count]
/// tensor.
template <expression E, class = detail::instruction_set>
tensor<std::int64_t> nonzero(const E& mask) {
  const auto flags = detail::as_type<bool>(mask);
  if (!mask.device().is_cpu() && mask.rank() > 0 && mask.size() > 0 && mask.size() <= INT32_MAX)
    return detail::places_by_counting(flags);
  return tensor<std::int64_t>(detail::share(detail::true_places(elements_of(tensor<bool>(flags)))));
}

/// The elements where a mask of the same shape holds, in row-major order.
template <expression Mask, expression E, class = detail::instruction_set>
tensor<value_type_t<E>> extract(const Mask& mask, const E& source) {
  if (mask.shape() != source.shape())
    detail::fail<shape_error>("extract", "the mask's shape ", mask.shape(), " is not ", source.shape());
  return take(source, nonzero(as_chain(mask).reshape({mask.size()})).slice(0));
}

/// The distinct values, ascending. All NaNs are one value, and so are the two zeros.
template <expression E, class = detail::instruction_set>
unique_result<value_type_t<E>> unique(const E& source) {
  using namespace detail;
  using T = value_type_t<E>;
  const tensor<T> all = eval(source);
  const tensor<T> sorted = vkx::sort(all.reshape({all.size()}));
  const auto keys = order_keys<T>(sorted);
  const tensor<T> values = extract(keys != roll(keys, 1, 0) || counting(space_of(sorted)) == 0, sorted);
  const auto [inverse, counts] =
      eval(as_indices(places_in(values, all, side::left)),
           as_indices(places_in(sorted, values, side::right) - places_in(sorted, values, side::left)));
  return {values, inverse, counts};
}

}  // namespace vkx
