// What the factorisations do alike to real and complex lanes.
#pragma once

#include <type_traits>

#include "vkx/math/complex_arithmetic.hpp"
#include "vkx/math/order.hpp"

namespace vkx::detail::factor_step {

template <class V>
VKX_INLINE auto real_part(const V& x) {
  if constexpr (real_lanes<V>) {
    return x;
  } else {
    return x.re;
  }
}

template <class V>
VKX_INLINE V conjugate(const V& x) {
  if constexpr (real_lanes<V>) {
    return x;
  } else {
    return math::conj(x);
  }
}

template <class V, real_lanes R>
VKX_INLINE V from_real(const R& x) {
  if constexpr (real_lanes<V>) {
    return x;
  } else {
    return {x, 0};
  }
}

/// sum + factor x
template <class V, real_lanes R>
VKX_INLINE V plus_scaled(V sum, const R& factor, const V& x) {
  merge_fields(
      sum, x, [&](const R& own, const R& part) VKX_INLINE_LAMBDA { return multiply_add(factor, part, own); });
  return sum;
}

/// sum + |x|^2
template <real_lanes R, class V>
VKX_INLINE R plus_square(const R& sum, const V& x) {
  if constexpr (real_lanes<V>) {
    return multiply_add(x, x, sum);
  } else {
    return plus_square(plus_square(sum, x.re), x.im);
  }
}

template <class V>
VKX_INLINE auto square(const V& x) {
  if constexpr (real_lanes<V>) {
    return x * x;
  } else {
    return math::norm(x);
  }
}

/// The largest magnitude of any part so far. NaN counts as infinity.
template <real_lanes R, class V>
VKX_INLINE R largest(const R& so_far, const V& x) {
  if constexpr (real_lanes<V>) {
    return greater(lesser(math::abs(x), math::format<R>::infinity()), so_far);
  } else {
    return largest(largest(so_far, x.re), x.im);
  }
}

/// `x`, or NaN in every part.
template <class V, mask_lanes Mask>
VKX_INLINE V spoilt_if(const Mask& is_bad, const V& x) {
  return for_fields(x, [&]<class R>(const R& part)
                           VKX_INLINE_LAMBDA { return select(is_bad, math::format<R>::quiet_NaN(), part); });
}

/// A power of two near a magnitude, and its reciprocal. Both are normal numbers, and the first is NaN if the
/// magnitude is not finite.
template <real_lanes R>
struct binary_scale {
  R power;
  R reciprocal;

  VKX_INLINE explicit binary_scale(const R& magnitude) {
    using format = math::format<R>;
    const auto field =
        math::to_bits(math::clamp(magnitude, format::min(), format::max() / 2)) >> format::fraction_bits;
    power = spoilt_if(!math::isfinite(magnitude), math::from_exponent_field<R>(field));
    reciprocal = math::from_exponent_field<R>(math::two_biases<R> - field);
  }
};

/// Real numbers are kept in an array of one row.
VKX_INLINE auto at(const auto& list, const auto& i) { return real_part(list[0][i]); }
VKX_INLINE void put(const auto& list, const auto& i, const real_lanes auto& x) {
  list[0].set(i, from_real<decltype(list[0][i])>(x));
}

inline constexpr auto added = [](const auto& a, const auto& b) VKX_INLINE_LAMBDA { return a + b; };

/// The sum of x conj(y) over some places of two rows.
template <class On>
VKX_INLINE auto dot(On& on, const typename On::index& first, const typename On::index& end, const auto& x,
                    const auto& y) {
  using value = typename On::value;
  return on.fold(
      first, end, math::zeros<value>(),
      [&](const value& sum, const auto& j)
          VKX_INLINE_LAMBDA { return math::plus_product(sum, x[j], conjugate(y[j])); },
      added);
}

/// Of `x` times `scale`.
template <class On>
VKX_INLINE auto sum_of_squares(On& on, const typename On::index& first, const typename On::index& end,
                               const auto& x, const typename On::real& scale) {
  using real = typename On::real;
  return on.fold(
      first, end, real(0),
      [&](const real& sum, const auto& j) VKX_INLINE_LAMBDA { return plus_square(sum, x[j] * scale); },
      added);
}

template <class On>
VKX_INLINE auto largest_in(On& on, const typename On::index& first, const typename On::index& end,
                           const auto& x) {
  using real = typename On::real;
  return on.fold(
      first, end, real(0),
      [&](const real& so_far, const auto& j) VKX_INLINE_LAMBDA { return largest(so_far, x[j]); },
      [](const real& a, const real& b) VKX_INLINE_LAMBDA { return greater(a, b); });
}

/// Sets some places of a row to `rule(place)`.
template <class On>
VKX_INLINE void assign(On& on, const typename On::index& first, const typename On::index& end,
                       const auto& row, const auto& rule) {
  on.along(first, end, [&](const auto& j) VKX_INLINE_LAMBDA { row.set(j, rule(j)); });
}

/// row += amount other, in some places.
template <class On>
VKX_INLINE void add_multiple(On& on, const typename On::index& first, const typename On::index& end,
                             const auto& row, const typename On::value amount, const auto& other) {
  assign(on, first, end, row, [&](const auto& j) { return math::plus_product(row[j], amount, other[j]); });
}

template <class On>
VKX_INLINE void fill(On& on, const typename On::index& first, const typename On::index& end, const auto& row,
                     const typename On::value& x) {
  on.along(first, end, [&](const auto& j) VKX_INLINE_LAMBDA { row.set(j, x); });
}

/// For a row whose length is nearly 1 already: one step of Newton's method.
template <class On>
VKX_INLINE void scale_to_length_one(On& on, const typename On::index& end, const auto& row) {
  const auto correction = (1 - sum_of_squares(on, 0, end, row, 1)) * 0.5;
  assign(on, 0, end, row, [&](const auto& j) { return plus_scaled(row[j], correction, row[j]); });
}

/// Clears a row from `kept` on, or makes all of it NaN.
template <class On>
VKX_INLINE void trim(On& on, const auto& row, const typename On::index& kept, const typename On::index& end,
                     const mask_t<typename On::real>& is_bad) {
  const auto zero = spoilt_if(is_bad, math::zeros<typename On::value>());
  fill(on, kept, end, row, zero);
  on.if_any(is_bad,
            [&] { assign(on, 0, kept, row, [&](const auto& j) { return spoilt_if(is_bad, row[j]); }); });
}

}  // namespace vkx::detail::factor_step
