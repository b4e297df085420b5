// Constants that differ between float and double, and polynomials over them.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "vkx/math/bits.hpp"

namespace vkx::detail::math {

template <real_lanes V>
constexpr element_t<V> by_width(double for_float, double for_double) {
  return static_cast<element_t<V>>(format<V>::is_double ? for_double : for_float);
}

/// The coefficients of a polynomial, or the parts of a constant. They reach a kernel as literals.
template <std::size_t FloatCount, std::size_t DoubleCount>
struct table {
  std::array<float, FloatCount> floats;
  std::array<double, DoubleCount> doubles;
};

template <std::size_t FloatCount, std::size_t DoubleCount>
table(std::array<float, FloatCount>, std::array<double, DoubleCount>) -> table<FloatCount, DoubleCount>;

template <const auto& Table, real_lanes V>
inline constexpr auto entries = std::get < format<V>::is_double
                                    ? 1
                                    : 0 > (std::pair(Table.floats, Table.doubles));

/// Horner's rule over the coefficients `First`, `First + Step`, ...
template <const auto& Table, std::size_t First, std::size_t Step, real_lanes V>
VKX_INLINE V horner(const V& x) {
  constexpr auto& coefficients = entries<Table, V>;
  constexpr std::size_t last = First + (coefficients.size() - 1 - First) / Step * Step;
  V sum = coefficients[last];
  VKX_UNROLL
  for (std::size_t i = last; i > First; i -= Step) sum = multiply_add(sum, x, coefficients[i - Step]);
  return sum;
}

/// A long polynomial runs as two chains, to halve its latency. The leading terms, which decide the
/// rounding error, stay in Horner's order.
template <const auto& Table, real_lanes V>
VKX_INLINE V polynomial(const V& x) {
  constexpr auto& coefficients = entries<Table, V>;
  if constexpr (coefficients.size() <= 7) {
    return horner<Table, 0, 1>(x);
  } else {
    const V square = x * x;
    const V rest = multiply_add(horner<Table, 3, 2>(square), x, horner<Table, 2, 2>(square));
    return multiply_add(multiply_add(rest, x, coefficients[1]), x, coefficients[0]);
  }
}

}  // namespace vkx::detail::math
