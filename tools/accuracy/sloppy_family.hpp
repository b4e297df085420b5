// Lanes that take the liberties Vulkan allows a GPU. Software drivers take few of them.
#pragma once

#include <bit>
#include <cmath>
#include <concepts>
#include <cstdint>
#include <limits>
#include <stdexcept>
#include <type_traits>

#include "vkx/lanes/single.hpp"

namespace accuracy {

/// One value a lane. Division and sqrt are 2 ULP off the rounded result, subnormals are flushed, and a
/// multiply-add is fused as its operands fall, unless the caller has it always fused. An over-long shift
/// throws, and lanes wider than `Real` do not compile.
template <class Real>
struct sloppy_family {
  static inline thread_local bool fuses_multiply_add = false;
  static constexpr bool rounds_division = false;
  static constexpr bool trusts_subnormals = false;
  static constexpr bool compares_nan = true;
  static constexpr bool is_traced = false;

  template <class T>
  using registers = T;
  template <class T>
  using mask_for = bool;

  template <class V>
  static V constant(typename V::element value) {
    static_assert(sizeof value <= sizeof(Real), "a float function must not need 64-bit lanes");
    V result;
    result.raw = value;
    return result;
  }

  template <class V>
  static V argument(typename V::element value) {
    return constant<V>(value);
  }

  static bool any(const auto& mask) { return mask.raw; }

  template <vkx::detail::opcode P, class Result, class... Operands>
  VKX_OUTLINE static Result apply(Operands... operands) {
    using T = typename Result::element;
    if constexpr (P == opcode::select || P == opcode::reinterpret || P == opcode::negate) {
      return constant<Result>(exactly<P, T>(operands.raw...));
    } else {
      return constant<Result>(flushed(loosely<P, T>(flushed(operands.raw)...)));
    }
  }

 private:
  using opcode = vkx::detail::opcode;
  using word = std::conditional_t<sizeof(Real) == 4, std::uint32_t, std::uint64_t>;

  template <opcode P, class T, class... Operands>
  static T exactly(Operands... operands) {
    using vkx::detail::single;
    return vkx::detail::perform<P, single<T>>(single<Operands>(operands)...).raw;
  }

  template <opcode P, class T, class First, class... Rest>
  static T loosely(First first, Rest... rest) {
    if constexpr (P == opcode::multiply_add) {
      return multiply_add(first, rest...);
    } else if constexpr (P == opcode::divide && std::floating_point<T>) {
      return divide(first, rest...);
    } else if constexpr (P == opcode::sqrt) {
      return nudged(std::sqrt(std::abs(first)));  // that of a negative number is undefined
    } else {
      if constexpr (P == opcode::shift_left || P == opcode::shift_right) {
        if (((static_cast<std::uint64_t>(rest) >= 8 * sizeof(T)) || ...))
          throw std::logic_error("over-long shift");
      }
      return exactly<P, T>(first, rest...);
    }
  }

  static Real multiply_add(Real a, Real b, Real c) {
    return fuses_multiply_add || coin(a) != coin(c) ? std::fma(a, b, c)
                                                    : flushed(exactly<opcode::multiply, Real>(a, b)) + c;
  }

  /// Hardware multiplies by the reciprocal, which may be flushed.
  static Real divide(Real a, Real b) {
    return flushed(1 / b) == 0 ? a * std::copysign(Real{0}, b) : nudged(a / b);
  }

  static Real nudged(Real x) {
    if (!std::isnormal(x)) return x;
    const auto bits = std::bit_cast<word>(x);
    // Next to a power of two, two steps up could be four ULP of the true value.
    const bool may_rise =
        std::ilogb(std::bit_cast<Real>(bits - 1)) == std::ilogb(std::bit_cast<Real>(bits + 2));
    const auto moved = std::bit_cast<Real>(may_rise && coin(x) ? bits + 2 : bits - 2);
    return std::isnormal(moved) ? moved : x;
  }

  static bool coin(Real x) { return std::popcount(std::bit_cast<word>(x)) % 2 == 0; }

  template <class T>
  static T flushed(T x) {
    if constexpr (std::floating_point<T>) {
      return std::abs(x) < std::numeric_limits<T>::min() ? std::copysign(T{0}, x) : x;
    } else {
      return x;
    }
  }
};

}  // namespace accuracy
