// The arguments that say which axes a reduction folds, and the shapes that follow from them.
#pragma once

#include <concepts>
#include <initializer_list>
#include <memory>
#include <optional>

#include "vkx/core/view.hpp"

namespace vkx {

/// Keeps each folded axis, with an extent of 1.
struct keepdims_t {
  explicit constexpr keepdims_t(std::in_place_t /*tag*/) {}  // so that {} is a list of axes
};
inline constexpr keepdims_t keepdims{std::in_place};

/// `var` and `stddev` divide by the count less this.
struct correction {
  double value;

  template <class Number>
    requires std::is_arithmetic_v<Number>
  explicit constexpr correction(Number given) : value(static_cast<double>(given)) {}
};

namespace detail {

/// One axis, or a list of them.
struct axis_list {
  shape axes;

  axis_list(std::integral auto axis) : axes{axis} {}
  axis_list(std::initializer_list<any_integer> listed) : axes(listed) {}
  axis_list(const integer_range auto& listed) : axes(listed) {}
};

/// How a reduction's result relates to its operand.
struct reduction_shape {
  domain result;
  domain kept;         ///< The result with every folded axis kept, so that it broadcasts to the operand.
  std::int64_t count;  ///< How many elements fold into each result.
};

using shared_reduction_shape = std::shared_ptr<const reduction_shape>;

/// No list means every axis.
VKX_OUTLINE shared_reduction_shape plan_reduction(const char* operation, const domain& operand,
                                                  const axis_list* list, bool keeps_axes) {
  const int rank = rank_of(operand.extents);
  unsigned folded = list == nullptr ? ~0U : 0U;
  for (const std::int64_t named : list == nullptr ? shape{} : list->axes) {
    const int axis = checked_axis(operation, named, rank);
    if ((folded >> axis & 1U) != 0)
      fail<shape_error>(operation, "axis ", axis, " is repeated in ", list->axes);
    folded |= 1U << axis;
  }
  shape result;
  shape kept;
  std::int64_t count = 1;
  for (int axis = 0; axis < rank; ++axis) {
    const bool folds = (folded >> axis & 1U) != 0;
    count *= folds ? operand.extents[axis] : 1;
    kept.push_back(folds ? 1 : operand.extents[axis]);
    if (!folds || keeps_axes) result.push_back(kept[axis]);
  }
  return std::make_shared<const reduction_shape>(
      reduction_shape{checked_domain(operation, result, operand.device),
                      checked_domain(operation, kept, operand.device), count});
}

/// The same reduction, with a result that broadcasts to its operand.
VKX_OUTLINE shared_reduction_shape keeping_axes(const reduction_shape& how) {
  return std::make_shared<const reduction_shape>(reduction_shape{how.kept, how.kept, how.count});
}

}  // namespace detail
}  // namespace vkx
