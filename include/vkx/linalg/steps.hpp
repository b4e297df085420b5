// The arithmetic of Gaussian elimination, over real or complex lanes.
// The CPU loops and the shaders both use it.
#pragma once

#include <numbers>
#include <tuple>

#include "vkx/math/complex_arithmetic.hpp"
#include "vkx/math/logarithm.hpp"
#include "vkx/math/order.hpp"
#include "vkx/ops/op.hpp"

namespace vkx::detail::lu_step {

/// How good a pivot is. For a complex one, |re| + |im| ranks nearly as the modulus does.
template <class V>
VKX_INLINE auto weight(const V& x) {
  if constexpr (real_lanes<V>) {
    return math::abs(x);
  } else {
    return math::abs(x.re) + math::abs(x.im);
  }
}

template <class V>
using part_t = decltype(weight(std::declval<V>()));

/// Under a zero pivot the column is all zeros, and stays so.
template <class V>
VKX_INLINE V usable(const V& pivot) {
  return select(math::is_zero(pivot), math::zeros<V>() + 1, pivot);
}

/// c - a b. Negating `b` costs nothing, but g++ would negate a repeated `a` before it repeats it.
template <class V>
VKX_INLINE V less_product(const V& c, const V& a, const V& b) {
  return math::plus_product(c, a, -b);
}

/// The signed product of the pivots that are not zero, as `mantissa * 2^floor(exponent)`, so that it cannot
/// overflow on the way. The exponent has a fraction of one half if some pivot was zero.
template <class V>
struct product {
  V mantissa = math::zeros<V>() + 1;
  part_t<V> exponent = 0;

  VKX_INLINE auto fields() { return std::tie(mantissa, exponent); }
  VKX_INLINE auto is_singular() const { return exponent != math::floor(exponent); }
};

/// The same value with a mantissa near 1. Zero, infinity and NaN stay what they are.
template <class V>
VKX_INLINE product<V> normalised(const V& x, const part_t<V>& exponent) {
  using R = part_t<V>;
  using format = math::format<R>;
  const auto field =
      math::to_bits(math::clamp(weight(x), format::min(), format::max() / 2)) >> format::fraction_bits;
  const R power = math::unbiased<R>(field);
  return {x * math::from_exponent_field<R>(math::two_biases<R> - field), exponent + power};
}

inline constexpr double near_zero = 0x1p-60;

template <class V>
VKX_INLINE auto is_far_from_limits(const V& x) {
  return weight(x) > near_zero && weight(x) < 1 / near_zero;
}

/// `pivot` is negated if its row was swapped.
template <class V>
VKX_INLINE product<V> times(const product<V>& so_far, const V& pivot) {
  const auto slow = [](const product<V>& old, const V& factor) {
    const part_t<V> marked = select(math::is_zero(factor), math::floor(old.exponent) + 0.5, old.exponent);
    const product<V> scaled = normalised(usable(factor), marked);
    return normalised(old.mantissa * scaled.mantissa, scaled.exponent);
  };
  const V plain = so_far.mantissa * pivot;
  return patch(!is_far_from_limits(plain), product<V>{plain, so_far.exponent}, slow, so_far, pivot);
}

/// x 2^floor(exponent), for an exponent of any size.
template <class V>
VKX_INLINE V scaled(const V& x, const part_t<V>& exponent) {
  using R = part_t<V>;
  const auto slow = [](const V& value, const R& power) {
    constexpr int reach = 2 * math::format<R>::bias - 4;
    const product<V> near_one = normalised(value, math::floor(power));
    const auto whole =
        math::nearest_whole<math::two_biases<R>>(math::clamp(near_one.exponent, -reach, reach));
    return math::times_power_of_two(near_one.mantissa, whole.low_bits);
  };
  return patch(exponent != 0, x, slow, x, exponent);
}

/// The determinant. Of a singular matrix, `mantissa - mantissa` is 0 unless the matrix holds NaN or infinity.
template <class V>
VKX_INLINE V multiplied_out(const product<V>& whole) {
  const auto slow = [](const product<V>& p) {
    // NOLINTNEXTLINE(misc-redundant-expression)
    return select(p.is_singular(), p.mantissa - p.mantissa, scaled(p.mantissa, p.exponent));
  };
  return patch(whole.exponent != 0, whole.mantissa, slow, whole);
}

/// An op on a product's mantissa and exponent. Promotion has given the exponent the mantissa's type.
struct product_op : basic_op<takes::floats | takes::complexes> {
  static constexpr auto name = "det";

  template <class V>
  VKX_INLINE static product<V> join(const V& mantissa, const V& exponent) {
    if constexpr (real_lanes<V>) {
      return {mantissa, exponent};
    } else {
      return {mantissa, exponent.re};
    }
  }
};

struct determinant_op : product_op {
  template <class V>
  VKX_INLINE static V formula(const V& mantissa, const V& exponent) {
    return multiplied_out(join(mantissa, exponent));
  }
};

struct sign_op : product_op {
  template <class V>
  VKX_INLINE static V formula(const V& mantissa, const V& exponent) {
    // NOLINTNEXTLINE(misc-redundant-expression)
    return select(join(mantissa, exponent).is_singular(), mantissa - mantissa, math::sign(mantissa));
  }
};

struct log_magnitude_op : product_op {
  static constexpr dtype result_dtype(dtype operand) { return real_dtype(operand); }
  template <class V>
  VKX_INLINE static auto formula(const V& mantissa, const V& exponent) {
    const product<V> whole = join(mantissa, exponent);
    const auto logarithm = multiply_add(whole.exponent, std::numbers::ln2, math::log(math::abs(mantissa)));
    return select(whole.is_singular(), logarithm - math::format<part_t<V>>::infinity(), logarithm);
  }
};

/// An element of the adjugate, from what a homogeneous solve gave for it.
struct cofactor_op : product_op {
  template <class V>
  VKX_INLINE static V formula(const V& solved, const V& mantissa, const V& exponent) {
    const product<V> near_one = normalised(mantissa, join(mantissa, exponent).exponent);
    return scaled(solved * near_one.mantissa, near_one.exponent);
  }
};

}  // namespace vkx::detail::lu_step
