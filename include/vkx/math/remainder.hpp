// Floating-point division with a whole quotient. The remainders are exact over the whole range.
#pragma once

#include "vkx/math/exact.hpp"
#include "vkx/math/exponent.hpp"
#include "vkx/math/integer.hpp"

namespace vkx::detail::math {

/// Arithmetic modulo a significand. Floats estimate each quotient; integers then find the rest exactly,
/// because it is small however far the products have wrapped.
template <real_lanes V>
class residues {
 public:
  using integer = rebind_t<typename format<V>::signed_word, V>;

  explicit residues(const integer& modulus) : modulus_(modulus), inverse_(1 / real(modulus)) {}

  /// a * b, reduced to about half the modulus in magnitude.
  VKX_FLAT_OUTLINE integer multiply(const integer& a, const integer& b) const {
    const integer estimate = a * b - multiple(real(a) * real(b) * inverse_);
    return estimate - multiple(round(real(estimate) * inverse_));
  }

  /// For an exponent that fits the exponent field: a shift for its upper bits, then square-and-multiply.
  integer power_of_two(const integer& exponent) const {
    constexpr int lower_bits = format<V>::is_double ? 6 : 4;
    constexpr int upper_mask = two_biases<V> >> lower_bits;
    integer power = multiply(1 << (exponent >> lower_bits & upper_mask), 1);
    for (int bit = lower_bits - 1; bit >= 0; --bit) power = multiply(power, power << (exponent >> bit & 1));
    return power;
  }

  static V real(const integer& x) { return convert<element_t<V>>(x); }

 private:
  integer multiple(const V& times) const { return convert<element_t<integer>>(times) * modulus_; }

  integer modulus_;
  V inverse_;
};

/// a mod b for any a >= b >= 0, as (A * 2^n mod B) on their significands A and B.
template <real_lanes V>
V long_fmod(const V& a, const V& b) {
  using integer = typename residues<V>::integer;
  constexpr int fraction_bits = format<V>::fraction_bits;
  const auto bits = [](const V& x) { return reinterpret<element_t<integer>>(x); };
  const auto exponent = [&](const V& x) { return greater(bits(x) >> fraction_bits, 1); };
  const auto significand = [&](const V& x) { return bits(x) - ((exponent(x) - 1) << fraction_bits); };

  const integer modulus = greater(significand(b), 1);
  const residues<V> ring(modulus);
  const integer rest = ring.multiply(significand(a), ring.power_of_two(exponent(a) - exponent(b)));
  const V fraction = residues<V>::real(select(rest < 0, rest + modulus, rest)) * format<V>::epsilon();
  const V result = fraction * reinterpret<element_t<V>>(exponent(b) << fraction_bits);
  return select(isfinite(a) && isfinite(b) && b != 0, result, format<V>::quiet_NaN());
}

/// What a truncating division leaves, with the sign of `a`. A modest quotient takes one exact product.
template <real_lanes V>
VKX_INLINE V fmod(const V& a, const like<V>& b) {
  const V dividend = abs(a);
  const V divisor = abs(b);
  const V times = round(dividend / divisor);
  const extended<V> product = two_product(times, divisor);
  const V nearest = (dividend - product.high) - product.low;
  const auto is_rest = dividend < divisor;
  const V usual = select(is_rest, dividend, select(nearest < 0, nearest + divisor, nearest));
  const auto is_modest = times < 0x1p19 && divisor > correctable<V> && dividend < format<V>::max() / 8;
  const auto slow = [](const V& x, const V& y) { return long_fmod(x, y); };
  return copysign(patch(!(is_rest || is_modest), usual, slow, dividend, divisor), a);
}

/// What `floor_divide` leaves, with the sign of `b`. Rounded once where the signs differ.
template <real_lanes V>
VKX_INLINE V remainder(const V& a, const like<V>& b) {
  const V rest = fmod(a, b);
  return copysign(select(was_rounded_up(rest, b), rest + b, rest), b);
}

/// The floor of the true quotient, not of the rounded one: 1 by 0.1 gives 9. The steps are NumPy's.
template <real_lanes V>
VKX_INLINE V floor_divide(const V& a, const like<V>& b) {
  const V rest = fmod(a, b);
  const V truncated = divide(select(b == 0, a, a - rest), b);
  const V estimate = select(was_rounded_up(rest, b), truncated - 1, truncated);
  const V below = floor(estimate);
  return copysign(select(estimate - below > 0.5, below + 1, below), flip_sign(a, b));
}

}  // namespace vkx::detail::math
