// The arithmetic operators.
#pragma once

#include "vkx/math/complex_lanes.hpp"
#include "vkx/math/exact.hpp"
#include "vkx/ops/op.hpp"

namespace vkx {
namespace detail {

struct add_op : basic_op<takes::all> {
  static constexpr auto name = "operator+";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return a + b; }
};

struct subtract_op : basic_op<takes::numbers> {
  static constexpr auto name = "operator-";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return a - b; }
};

struct multiply_op : basic_op<takes::all> {
  static constexpr auto name = "operator*";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return a * b; }
};

struct divide_op : basic_op<takes::floats> {
  static constexpr auto name = "operator/";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::divide(a, b); }
};

struct negate_op : basic_op<takes::numbers> {
  static constexpr auto name = "operator-";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return -x; }
};

struct square_op : basic_op<takes::all> {
  static constexpr auto name = "square";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return x * x; }
};

}  // namespace detail

VKX_BINARY(operator+, add_op)
VKX_BINARY(operator-, subtract_op)
VKX_BINARY(operator*, multiply_op)
VKX_BINARY(operator/, divide_op)
VKX_UNARY(operator-, negate_op)
VKX_UNARY(square, square_op)

}  // namespace vkx
