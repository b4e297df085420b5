// The value that all math is written over: one element, a SIMD vector of them, or a step of a shader.
#pragma once

#include <concepts>
#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "vkx/core/config.hpp"

namespace vkx::detail {

/// All that a family of lanes has to do. The functions below say what each one means.
enum class opcode : std::uint8_t {
  add,
  subtract,
  multiply,
  divide,
  negate,
  multiply_add,
  multiply_high,
  sqrt,
  lesser,
  greater,
  bit_and,
  bit_or,
  bit_xor,
  bit_not,
  shift_left,
  shift_right,
  equal,
  not_equal,
  less,
  less_equal,
  select,
  convert,
  reinterpret,
  // Only a family that `has_rounding` has these two,
  round,
  floor,
  // and only one that `converts_float16` has these.
  from_float16,
  to_float16,
};

/// The result of comparing 64-bit values, in a family that keeps masks as wide as their operands.
struct wide_bool;

template <class T>
concept mask_element = std::same_as<T, bool> || std::same_as<T, wide_bool>;

/// A family also provides `apply<opcode, Result>(lanes...)`, `constant<Lane>(value)` for a literal,
/// `argument<Lane>(value)` for a value that may differ between runs, and either `any` or `branch`.
template <class Family>
concept lane_family = requires {
  typename Family::template registers<float>;
  typename Family::template mask_for<float>;
  // Always, not just sometimes. A traced family knows it only at run time.
  { Family::fuses_multiply_add } -> std::convertible_to<bool>;
  { Family::rounds_division } -> std::convertible_to<bool>;  // `/` and sqrt are correctly rounded
  { Family::trusts_subnormals } -> std::convertible_to<bool>;
  { Family::compares_nan } -> std::convertible_to<bool>;
  { Family::is_traced } -> std::convertible_to<bool>;
};

template <class Family>
concept has_rounding = Family::has_rounding;

/// A traced family knows only at run time whether it does.
template <class Family>
concept may_convert_float16 = Family::is_traced || Family::converts_float16;

template <class T, class Family>
struct lane;

template <opcode Opcode, class Result, class... Operands>
VKX_INLINE Result perform(const Operands&... operands) {
  return Result::family::template apply<Opcode, Result>(operands...);
}

/// `T` is float, double, or a 32- or 64-bit integer. Floating-point operations round one by one and are
/// never contracted. Integers wrap.
template <class T, class Family>
struct lane {
  using element = T;
  using family = Family;
  using mask = lane<typename Family::template mask_for<T>, Family>;

  // Mutable only for g++, which keeps a const aggregate in memory: that made exp three times slower.
  mutable typename Family::template registers<T> raw;

  lane() = default;
  template <class Number>
    requires std::is_arithmetic_v<Number>
  VKX_INLINE lane(Number literal) : lane(Family::template constant<lane>(static_cast<T>(literal))) {}

#define VKX_LANE_OPERATOR(Result, symbol, name, first, second)             \
  friend VKX_INLINE Result operator symbol(const lane& a, const lane& b) { \
    return Family::template apply<opcode::name, Result>(first, second);    \
  }
  VKX_LANE_OPERATOR(lane, +, add, a, b)
  VKX_LANE_OPERATOR(lane, -, subtract, a, b)
  VKX_LANE_OPERATOR(lane, *, multiply, a, b)
  // Floats: off by up to 2.5 ULP unless `rounds_division`. Integers: unsigned, and never by zero.
  VKX_LANE_OPERATOR(lane, /, divide, a, b)
  VKX_LANE_OPERATOR(lane, &, bit_and, a, b)
  VKX_LANE_OPERATOR(lane, |, bit_or, a, b)
  VKX_LANE_OPERATOR(lane, ^, bit_xor, a, b)
  // The count must be less than the width, in every lane.
  VKX_LANE_OPERATOR(lane, <<, shift_left, a, b)
  VKX_LANE_OPERATOR(lane, >>, shift_right, a, b)
  VKX_LANE_OPERATOR(mask, ==, equal, a, b)
  VKX_LANE_OPERATOR(mask, !=, not_equal, a, b)
  VKX_LANE_OPERATOR(mask, <, less, a, b)
  VKX_LANE_OPERATOR(mask, <=, less_equal, a, b)
  VKX_LANE_OPERATOR(mask, >, less, b, a)
  VKX_LANE_OPERATOR(mask, >=, less_equal, b, a)
#undef VKX_LANE_OPERATOR

  friend VKX_INLINE lane operator-(const lane& a) { return perform<opcode::negate, lane>(a); }
  friend VKX_INLINE lane operator~(const lane& a) { return perform<opcode::bit_not, lane>(a); }
};

/// A truth value for each lane. Masks of different widths convert to each other.
template <mask_element T, class Family>
struct lane<T, Family> {
  using element = T;
  using family = Family;
  using mask = lane;

  mutable typename Family::template registers<T> raw;

  lane() = default;
  VKX_INLINE lane(std::same_as<bool> auto literal) : lane(Family::template constant<lane>(literal)) {}
  template <mask_element Other>
  VKX_INLINE lane(const lane<Other, Family>& other) : lane(perform<opcode::convert, lane>(other)) {}

  VKX_INLINE lane operator&&(const lane& b) const { return perform<opcode::bit_and, lane>(*this, b); }
  VKX_INLINE lane operator||(const lane& b) const { return perform<opcode::bit_or, lane>(*this, b); }
  VKX_INLINE lane operator^(const lane& b) const { return perform<opcode::bit_xor, lane>(*this, b); }
  VKX_INLINE lane operator!() const { return perform<opcode::bit_not, lane>(*this); }
};

template <class V>
concept lanes = std::same_as<V, lane<typename V::element, typename V::family>>;
template <class V>
concept real_lanes = lanes<V> && std::floating_point<typename V::element>;
template <class V>
concept mask_lanes = lanes<V> && mask_element<typename V::element>;
template <class V>
concept integer_lanes = lanes<V> && !real_lanes<V> && !mask_lanes<V>;

/// A struct of lanes, which lists them in `auto fields() { return std::tie(a, b); }`.
template <class G>
concept lane_group = requires(G group) { group.fields(); };

template <class V>
using element_t = typename V::element;
template <class V>
using mask_t = typename V::mask;
/// Lanes of `T` in the family of `V`.
template <class T, class V>
using rebind_t = lane<T, typename V::family>;
/// An operand that takes its type from another one, and so may be a literal.
template <class V>
using like = std::type_identity_t<V>;

/// As `static_cast`. A float must be within the range of the integer type, in every lane.
template <class To, lanes V>
VKX_INLINE rebind_t<To, V> convert(const V& x) {
  if constexpr (std::same_as<To, element_t<V>>) {
    return x;
  } else {
    return perform<opcode::convert, rebind_t<To, V>>(x);
  }
}

/// As `std::bit_cast`.
template <class To, lanes V>
  requires(sizeof(To) == sizeof(element_t<V>))
VKX_INLINE rebind_t<To, V> reinterpret(const V& x) {
  if constexpr (std::same_as<To, element_t<V>>) {
    return x;
  } else {
    return perform<opcode::reinterpret, rebind_t<To, V>>(x);
  }
}

/// a * b + c, rounded once if the family `fuses_multiply_add`, and otherwise once or twice.
template <real_lanes V>
VKX_INLINE V multiply_add(const V& a, const like<V>& b, const like<V>& c) {
  return perform<opcode::multiply_add, V>(a, b, c);
}

/// The upper half of a 32 x 32-bit product.
template <class Family>
VKX_INLINE auto multiply_high(const lane<std::uint32_t, Family>& a,
                              const like<lane<std::uint32_t, Family>>& b) {
  return perform<opcode::multiply_high, lane<std::uint32_t, Family>>(a, b);
}

/// The device's own square root: a few ULP off unless the family `rounds_division`.
template <real_lanes V>
VKX_INLINE V native_sqrt(const V& x) {
  return perform<opcode::sqrt, V>(x);
}

/// `a < b ? a : b`, so a NaN in either gives `b`.
template <lanes V>
VKX_INLINE V lesser(const V& a, const like<V>& b) {
  return perform<opcode::lesser, V>(a, b);
}

/// `a > b ? a : b`, so a NaN in either gives `b`.
template <lanes V>
VKX_INLINE V greater(const V& a, const like<V>& b) {
  return perform<opcode::greater, V>(a, b);
}

template <lanes V>
VKX_INLINE V select(const mask_t<V>& condition, const V& if_true, const like<V>& if_false) {
  return perform<opcode::select, V>(condition, if_true, if_false);
}

template <lanes V, class Number>
  requires std::is_arithmetic_v<Number>
VKX_INLINE V select(const mask_t<V>& condition, Number if_true, const V& if_false) {
  return select(condition, V(if_true), if_false);
}

/// Replaces each lane of `into` by `combine(that lane, the matching one of other)`.
template <class G, class Combine>
VKX_INLINE void merge_fields(G& into, G other, const Combine& combine) {
  if constexpr (lane_group<G>) {
    [&]<std::size_t... I>(std::index_sequence<I...>) VKX_INLINE_LAMBDA {
      (merge_fields(std::get<I>(into.fields()), std::get<I>(other.fields()), combine), ...);
    }(std::make_index_sequence<std::tuple_size_v<decltype(into.fields())>>{});
  } else {
    into = combine(into, other);
  }
}

/// `change` of each lane.
template <class G, class Change>
VKX_INLINE G for_fields(G group, const Change& change) {
  merge_fields(group, group,
               [&](const auto& x, const auto& /*same*/) VKX_INLINE_LAMBDA { return change(x); });
  return group;
}

template <mask_lanes Mask, lane_group G>
VKX_INLINE G select(const Mask& condition, G if_true, const G& if_false) {
  merge_fields(if_true, if_false,
               [&](const auto& a, const auto& b) VKX_INLINE_LAMBDA { return select(condition, a, b); });
  return if_true;
}

template <class Function, class... Arguments>
VKX_FLAT_OUTLINE auto call_out_of_line(Function function, Arguments... arguments) {
  return function(arguments...);
}

/// `select(rare, slow(arguments...), usual)`, where `slow` is skipped unless some lane needs it.
/// `slow` captures nothing, and may be given lanes that do not need it.
template <mask_lanes Mask, class Result, class Slow, class... Arguments>
VKX_INLINE Result patch(const Mask& rare, Result usual, Slow slow, const Arguments&... arguments) {
  using family = typename Mask::family;
  if constexpr (family::is_traced) {
    merge_fields(usual, call_out_of_line(slow, arguments...),
                 [&](const auto& a, const auto& b) { return family::branch(rare, a, b); });
  } else if (family::any(rare)) [[unlikely]] {
    return select(rare, call_out_of_line(slow, arguments...), usual);
  }
  return usual;
}

}  // namespace vkx::detail
