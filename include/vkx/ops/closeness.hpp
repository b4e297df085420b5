// Neighbouring floats, approximate equality, and finite stand-ins.
#pragma once

#include <cmath>
#include <complex>
#include <limits>
#include <utility>

#include "vkx/math/order_key.hpp"
#include "vkx/ops/arithmetic.hpp"
#include "vkx/ops/basic.hpp"
#include "vkx/ops/cast.hpp"
#include "vkx/ops/complex.hpp"
#include "vkx/ops/logic.hpp"

namespace vkx {
namespace detail {

/// It counts in the bits of `T`, which for a 16-bit float are not those of its lanes.
template <class T>
struct nextafter_op : basic_op<takes::ordered> {
  static constexpr auto name = "nextafter";
  static constexpr dtype operand_dtype(dtype /*common*/) { return dtype_of<T>; }

  template <class V>
  VKX_INLINE static V formula(const V& x, const V& toward) {
    // Keys compare subnormals on a device that flushes them too.
    const auto own = math::order_key(x);
    const auto other = math::order_key(toward);
    const auto is_zero = own == math::key_of_zero<element_t<V>>;
    const auto grows = is_zero || ((own < other) ^ math::signbit(x));
    const auto bits = encoded(select(is_zero, math::copysign(0, toward), x));
    const V next = decoded<V>(select(grows, bits + 1, bits - 1));
    return select(math::isnan(x) || math::isnan(toward), x + toward, select(own == other, toward, next));
  }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& /*toward*/, const auto& /*y*/) {
    return slope::each(slope::one{}, slope::zero{});
  }

 private:
  VKX_INLINE static auto encoded(const auto& x) {
    if constexpr (short_float_element<T>) {
      return math::encode_short_float<T::exponent_bits>(x);
    } else {
      return math::to_bits(x);
    }
  }

  template <class V>
  VKX_INLINE static V decoded(const auto& bits) {
    if constexpr (short_float_element<T>) {
      return math::decode_short_float<T::exponent_bits>(bits);
    } else {
      return math::from_bits<V>(bits);
    }
  }
};

}  // namespace detail

/// The next float after `x` on the way to `toward`.
template <class A, class B>
  requires detail::operands<A, B>
VKX_INLINE auto nextafter(A&& x, B&& toward) {
  using T = typename detail::signature_of<detail::copysign_op, A, B>::result;
  static_assert(detail::floating_element<T>, "vkx::nextafter does not take this element type: cast it");
  return detail::apply_op<detail::nextafter_op<T>>(std::forward<A>(x), std::forward<B>(toward));
}

/// NumPy's: |a - b| <= atol + rtol |b|. An infinity is close only to itself, and NaN to nothing.
template <class A, class B>
  requires detail::operands<A, B>
VKX_INLINE auto isclose(const A& a, const B& b, double rtol = 1e-5, double atol = 1e-8) {
  using T =
      detail::compute_t<typename detail::signature_of<detail::basic_op<detail::takes::all>, A, B>::result>;
  using F = detail::type_of<detail::floating_dtype(detail::dtype_of<T>)>;
  const auto floating = []<class X>(const X& x) VKX_INLINE_LAMBDA {
    if constexpr (detail::scalar<X>) {
      return static_cast<F>(x);
    } else {
      return vkx::cast<F>(x);
    }
  };
  using std::abs;
  const auto gap = abs(floating(a) - floating(b));
  return a == b || (isfinite(gap) && gap <= atol + rtol * abs(floating(b)));
}

/// NaN becomes `nan`, and an infinity the finite value nearest to it.
template <detail::operand A>
VKX_INLINE auto nan_to_num(const A& x, double nan = 0) {
  using T = typename A::value_type;
  if constexpr (detail::complex_element<T>) {
    return make_complex(vkx::nan_to_num(real(x), nan), vkx::nan_to_num(imag(x), nan));
  } else if constexpr (detail::floating_element<T>) {
    const auto most = static_cast<double>(std::numeric_limits<T>::max());
    return where(isnan(x), nan, where(isinf(x), copysign(most, x), x));
  } else {
    return x;
  }
}

}  // namespace vkx
