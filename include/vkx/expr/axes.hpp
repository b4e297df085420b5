// The arguments that say which axes a reduction folds, and the shapes that follow from them.
#pragma once

#include <concepts>
#include <initializer_list>
#include <utility>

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
  shape result;
  shape kept;          ///< The result with every folded axis kept, so that it broadcasts to the operand.
  std::int64_t count;  ///< How many elements fold into each result.
};

/// Checked, and counted from 0. Here and below, no list means every axis.
shape listed_axes(const char* operation, int rank, const axis_list* list);

reduction_shape plan_reduction(const char* operation, const domain& operand, const axis_list* list,
                               bool keeps_axes);

/// The same reduction, with a result that broadcasts to its operand.
inline reduction_shape keeping_axes(const reduction_shape& how) { return {how.kept, how.kept, how.count}; }

}  // namespace detail
}  // namespace vkx

#include VKX_DEFINITIONS("vkx/expr/axes.ipp")
