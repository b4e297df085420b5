// Special functions.
#pragma once

#include <numbers>

#include "vkx/math/error_function.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx {
namespace detail {

struct erf_op : floating_op<takes::ordered> {
  static constexpr auto name = "erf";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::erf(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) {
    return exp(-x * x) * (2 * std::numbers::inv_sqrtpi);
  }
};

struct erfc_op : floating_op<takes::ordered> {
  static constexpr auto name = "erfc";
  VKX_INLINE static auto formula(const auto& x) { return math::erfc(x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& y) { return -erf_op::slopes(x, y); }
};

}  // namespace detail

VKX_UNARY(erf, erf_op)
VKX_UNARY(erfc, erfc_op)

}  // namespace vkx
