// The operators on bits. On bools, all but the shifts are the logical ones.
#pragma once

#include "vkx/math/integer.hpp"
#include "vkx/ops/op.hpp"

namespace vkx {
namespace detail {

struct bitwise_op : basic_op<takes::booleans | takes::integers> {
  static constexpr bool takes_masks = true;
};

struct bit_and_op : bitwise_op {
  static constexpr auto name = "operator&";
  static constexpr bool keeps_second_zero = true;
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const integer_lanes auto& a, const auto& b) { return a & b; }
  VKX_INLINE static auto formula(const mask_lanes auto& a, const auto& b) { return a && b; }
};

struct bit_or_op : bitwise_op {
  static constexpr auto name = "operator|";
  static constexpr bool keeps_joint_zero = true;
  VKX_INLINE static auto formula(const integer_lanes auto& a, const auto& b) { return a | b; }
  VKX_INLINE static auto formula(const mask_lanes auto& a, const auto& b) { return a || b; }
};

struct bit_xor_op : bitwise_op {
  static constexpr auto name = "operator^";
  static constexpr bool keeps_joint_zero = true;
  VKX_INLINE static auto formula(const auto& a, const auto& b) { return a ^ b; }
};

struct bit_not_op : bitwise_op {
  static constexpr auto name = "operator~";
  VKX_INLINE static auto formula(const integer_lanes auto& x) { return ~x; }
  VKX_INLINE static auto formula(const mask_lanes auto& x) { return !x; }
};

struct shift_left_op : counting_op<takes::booleans | takes::integers> {
  static constexpr auto name = "operator<<";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x, const auto& count) { return math::shift_left(x, count); }
};

struct shift_right_op : counting_op<takes::booleans | takes::integers> {
  static constexpr auto name = "operator>>";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const auto& x, const auto& count) { return math::shift_right(x, count); }
};

}  // namespace detail

VKX_BINARY(operator&, bit_and_op)
VKX_BINARY(operator|, bit_or_op)
VKX_BINARY(operator^, bit_xor_op)
VKX_UNARY(operator~, bit_not_op)
VKX_BINARY(operator<<, shift_left_op)
VKX_BINARY(operator>>, shift_right_op)

}  // namespace vkx
