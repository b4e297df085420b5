// A division and a square root that round correctly on any device. They take the device's own result as an
// estimate, and settle its last bits in integers. Subnormals count as zero.
#pragma once

#include <bit>

#include "vkx/math/bits.hpp"

namespace vkx::detail::math {

/// A float's fields.
template <real_lanes V>
struct unpacked {
  using word = typename format<V>::word;
  static constexpr int point = format<V>::fraction_bits;
  static constexpr word one = word{1} << point;

  bits_t<V> exponent;
  bits_t<V> significand;  ///< With its leading 1.

  explicit unpacked(const V& x)
      : exponent(to_bits(abs(x)) >> point), significand((to_bits(x) & (one - 1)) | one) {}

  /// The significand as a number in [1, 2), or in [2, 4) if `doubling` is 1.
  V near_one(const bits_t<V>& doubling) const { return packed(doubling + format<V>::bias, significand); }

  /// A significand that has rounded up to 2 carries into the exponent.
  static V packed(const bits_t<V>& field, const bits_t<V>& digits) {
    return from_bits<V>(((field - 1) << point) + digits);
  }
};

/// The largest significand within 8 of that of `estimate`, which is in [1, 2], at which `slack` is positive.
/// That is a small difference of large products, so it is right although they wrap round.
template <real_lanes V>
bits_t<V> settled_significand(const V& estimate, const auto& slack) {
  using fields = unpacked<V>;
  bits_t<V> best =
      to_bits(estimate) - (std::bit_cast<typename fields::word>(element_t<V>{1}) - fields::one + 8);
  for (const int step : {8, 4, 2, 1})
    best = select(reinterpret<typename format<V>::signed_word>(slack(best + step)) > 0, best + step, best);
  return best;
}

/// What a special quotient depends on: 0, 1, infinity or NaN.
template <real_lanes V>
V magnitude_class(const V& x) {
  return select(abs(x) < format<V>::min(), 0, select(isfinite(x), 1, abs(x)));
}

/// `rough(a, b)` is the device's division.
template <real_lanes V>
V rounded_quotient(const V& a, const V& b, const auto& rough) {
  using fields = unpacked<V>;
  const fields x(a);
  const fields y(b);
  const bits_t<V> doubling = select(x.significand < y.significand, 1, bits_t<V>(0));
  const bits_t<V> twice_dividend = x.significand << (doubling + (fields::point + 1));
  const bits_t<V> digits =
      settled_significand(rough(x.near_one(doubling), y.near_one(0)),
                          [&](const bits_t<V>& q) { return twice_dividend - (q + q - 1) * y.significand; });
  const auto field =
      reinterpret<typename format<V>::signed_word>(x.exponent - y.exponent - doubling) + format<V>::bias;
  const V size =
      select(field > 2 * format<V>::bias, format<V>::infinity(),
             select(field < 1, 0, fields::packed(reinterpret<typename fields::word>(field), digits)));

  const V above = magnitude_class(a);
  const V below = magnitude_class(b);
  const V special =
      select(above > below, format<V>::infinity(), select(above < below, 0, V(format<V>::quiet_NaN())));
  return flip_sign(flip_sign(select(above == 1 && below == 1, size, special), a), b);
}

/// `rough(x)` is the device's square root.
template <real_lanes V>
V rounded_sqrt(const V& x, const auto& rough) {
  using fields = unpacked<V>;
  const fields own(x);
  const bits_t<V> twice_field = own.exponent + format<V>::bias;
  const bits_t<V> doubling = twice_field & 1;
  const bits_t<V> square = own.significand << (doubling + fields::point);
  const bits_t<V> digits = settled_significand(
      rough(own.near_one(doubling)), [&](const bits_t<V>& root) { return square - root * (root - 1); });
  const V size = magnitude_class(x);
  const V root = select(size == 1, fields::packed(twice_field >> 1, digits), size);
  return select(size == 0, copysign(0, x), select(x < 0, format<V>::quiet_NaN(), root));
}

}  // namespace vkx::detail::math
