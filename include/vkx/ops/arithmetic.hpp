// The arithmetic operators, and the other ways to divide.
#pragma once

#include "vkx/math/complex_arithmetic.hpp"
#include "vkx/math/remainder.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx {
namespace detail {

struct add_op : basic_op<takes::all> {
  static constexpr auto name = "operator+";
  static constexpr bool keeps_joint_zero = true;
  static constexpr bool is_linear(unsigned /*moving*/) { return true; }
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return a + b; }
  VKX_INLINE static auto slopes(const auto& /*a*/, const auto& /*b*/, const auto& /*y*/) {
    return slope::each(slope::one{}, slope::one{});
  }
};

struct subtract_op : basic_op<takes::numbers> {
  static constexpr auto name = "operator-";
  static constexpr bool keeps_joint_zero = true;
  static constexpr bool is_linear(unsigned /*moving*/) { return true; }
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return a - b; }
  VKX_INLINE static auto slopes(const auto& /*a*/, const auto& /*b*/, const auto& /*y*/) {
    return slope::each(slope::one{}, slope::minus_one{});
  }
};

struct multiply_op : basic_op<takes::all> {
  static constexpr auto name = "operator*";
  static constexpr bool keeps_zero = true;
  static constexpr bool keeps_second_zero = true;
  static constexpr bool is_linear(unsigned moving) { return moving != 0b11; }
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::multiply(a, b); }
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& /*y*/) { return slope::each(b, a); }
};

struct divide_op : counting_op<takes::all> {
  static constexpr auto name = "operator/";
  static constexpr int latency = 4;
  static constexpr bool keeps_zero = true;
  static constexpr bool is_linear(unsigned moving) { return moving == 0b01; }
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::divide(a, b); }
  VKX_INLINE static auto slopes(const auto& /*a*/, const auto& b, const auto& y) {
    return slope::each(reciprocal(b), -(y / b));
  }
};

struct true_divide_op : divide_op {
  static constexpr auto name = "true_divide";
  static constexpr dtype operand_dtype(dtype common) { return floating_dtype(common); }
};

struct floor_divide_op : counting_op<takes::ordered> {
  static constexpr auto name = "floor_divide";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::floor_divide(a, b); }
  VKX_INLINE static auto slopes(const auto& /*a*/, const auto& /*b*/, const auto& /*y*/) {
    return slope::zero{};
  }
};

/// What is left of `a` after a whole number of `b`.
struct leftover_op : counting_op<takes::ordered> {
  VKX_INLINE static auto slopes(const auto& a, const auto& b, const auto& y) {
    return slope::each(slope::one{}, round((y - a) / b));
  }
};

struct remainder_op : leftover_op {
  static constexpr auto name = "remainder";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::remainder(a, b); }
};

struct fmod_op : leftover_op {
  static constexpr auto name = "fmod";
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return math::fmod(a, b); }
};

struct modulo_op : fmod_op {
  static constexpr auto name = "operator%";
};

struct positive_op : basic_op<takes::numbers> {
  static constexpr auto name = "operator+";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return x; }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& /*y*/) { return slope::one{}; }
};

struct negate_op : basic_op<takes::numbers> {
  static constexpr auto name = "operator-";
  static constexpr bool keeps_zero = true;
  static constexpr bool is_linear(unsigned /*moving*/) { return true; }
  VKX_INLINE static auto formula(const auto& x) { return -x; }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& /*y*/) { return slope::minus_one{}; }
};

struct square_op : counting_op<takes::all> {
  static constexpr auto name = "square";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x) { return math::multiply(x, x); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return x + x; }
};

/// 1 / x, so that of an integer it is an integer, as in NumPy.
struct reciprocal_op : counting_op<takes::all> {
  static constexpr auto name = "reciprocal";
  VKX_INLINE static auto formula(const auto& x) { return math::reciprocal(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return -(y * y); }
};

}  // namespace detail

VKX_BINARY(operator+, add_op)
VKX_BINARY(operator-, subtract_op)
VKX_BINARY(operator*, multiply_op)
VKX_BINARY(operator/, divide_op)
VKX_BINARY(true_divide, true_divide_op)
VKX_BINARY(floor_divide, floor_divide_op)
VKX_BINARY(remainder, remainder_op)
VKX_BINARY(fmod, fmod_op)
VKX_BINARY(operator%, modulo_op)
VKX_UNARY(operator+, positive_op)
VKX_UNARY(operator-, negate_op)
VKX_UNARY(square, square_op)
VKX_UNARY(reciprocal, reciprocal_op)

}  // namespace vkx
