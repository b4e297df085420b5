// Rounding to whole numbers. Integers and bools are whole already, and keep their type.
#pragma once

#include "vkx/math/bits.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx {
namespace detail {

struct rounding_op : basic_op<takes::ordered> {
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const integer_lanes auto& x) { return x; }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& /*y*/) { return slope::zero{}; }
};

struct floor_op : rounding_op {
  static constexpr auto name = "floor";
  using rounding_op::formula;
  VKX_INLINE static auto formula(const real_lanes auto& x) { return math::floor(x); }
};

struct ceil_op : rounding_op {
  static constexpr auto name = "ceil";
  using rounding_op::formula;
  VKX_INLINE static auto formula(const real_lanes auto& x) { return math::ceil(x); }
};

struct trunc_op : rounding_op {
  static constexpr auto name = "trunc";
  using rounding_op::formula;
  VKX_INLINE static auto formula(const real_lanes auto& x) { return math::trunc(x); }
};

struct round_op : rounding_op {
  static constexpr auto name = "round";
  using rounding_op::formula;
  VKX_INLINE static auto formula(const real_lanes auto& x) { return math::round(x); }
};

}  // namespace detail

VKX_UNARY(floor, floor_op)
VKX_UNARY(ceil, ceil_op)
VKX_UNARY(trunc, trunc_op)
VKX_UNARY(round, round_op)

}  // namespace vkx
