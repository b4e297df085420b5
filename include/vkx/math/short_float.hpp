// The 16-bit floating-point formats: their conversions on lanes, and the host types built on those.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vkx/core/dtype.hpp"
#include "vkx/lanes/single.hpp"
#include "vkx/math/bits.hpp"
#include "vkx/math/integer.hpp"

namespace vkx::detail {
namespace math {

template <int ExponentBits>
struct short_format {
  static constexpr int fraction_bits = 15 - ExponentBits;
  static constexpr int dropped_bits = 23 - fraction_bits;
  static constexpr std::uint32_t infinity_bits = ((1U << ExponentBits) - 1) << fraction_bits;
  /// What float's exponent field holds more than this format's, in place.
  static constexpr std::uint32_t rebias = (128U - (1U << (ExponentBits - 1))) << 23;
  static constexpr std::uint32_t least_normal = rebias + (1U << 23);
  /// The float whose last place is this format's smallest subnormal.
  static constexpr std::uint32_t subnormal_anchor = least_normal + (std::uint32_t{dropped_bits} << 23);
};

template <int ExponentBits, class Family>
VKX_INLINE lane<float, Family> decode_short_float(const lane<std::uint32_t, Family>& bits) {
  using short_one = short_format<ExponentBits>;
  using V = lane<float, Family>;
  if constexpr (short_one::rebias == 0) {
    return from_bits<V>(bits << 16);
  } else {
    if constexpr (may_convert_float16<Family>) {
      if (Family::converts_float16) return perform<opcode::from_float16, V>(bits);
    }
    const auto size = bits & 0x7fff;
    const auto moved = size << short_one::dropped_bits;
    const V normal = from_bits<V>(select(size >= short_one::infinity_bits, moved | format<V>::infinity_bits,
                                         moved + short_one::rebias));
    const V subnormal =
        from_bits<V>(size + short_one::subnormal_anchor) - from_bits<V>(short_one::subnormal_anchor);
    return flip_sign(select(size < (1 << short_one::fraction_bits), subnormal, normal),
                     from_bits<V>(bits << 16));
  }
}

/// Rounds to nearest, ties to even.
template <int ExponentBits, class Family>
VKX_INLINE lane<std::uint32_t, Family> encode_short_float(const lane<float, Family>& x) {
  using short_one = short_format<ExponentBits>;
  using V = lane<float, Family>;
  if constexpr (short_one::rebias != 0 && may_convert_float16<Family>) {
    if (Family::converts_float16) return perform<opcode::to_float16, bits_t<V>>(x);
  }
  constexpr int dropped = short_one::dropped_bits;
  const auto size = to_bits(abs(x));
  const auto carried = size - short_one::rebias + ((1 << (dropped - 1)) - 1) + (size >> dropped & 1);
  auto rounded = lesser(carried >> dropped, short_one::infinity_bits);
  if constexpr (short_one::rebias != 0) {
    const auto subnormal =
        to_bits(abs(x) + from_bits<V>(short_one::subnormal_anchor)) - short_one::subnormal_anchor;
    rounded = select(size < short_one::least_normal, subnormal, rounded);
  }
  constexpr std::uint32_t quiet_nan = short_one::infinity_bits | 1U << (short_one::fraction_bits - 1);
  return select(isnan(x), quiet_nan, rounded) | (to_bits(x) >> 16 & 0x8000);
}

/// Of the two floats around an inexact value, the one whose last bit is set. Rounding that to fewer bits is
/// as if the value had been rounded once.
template <real_lanes V>
VKX_INLINE V round_to_odd(const V& nearest, const mask_t<V>& is_inexact, const mask_t<V>& grew) {
  const auto toward_zero = to_bits(nearest) - select(grew, 1, bits_t<V>(0));
  return select(is_inexact, from_bits<V>(toward_zero | 1), nearest);
}

template <class Family>
VKX_INLINE lane<float, Family> narrow_to_odd(const lane<double, Family>& x) {
  using V = lane<float, Family>;
  const V nearest = convert<float>(x);
  const auto back = convert<double>(nearest);
  return round_to_odd(nearest, back < x || back > x, abs(back) > abs(x));
}

template <integer_lanes V>
VKX_INLINE rebind_t<float, V> narrow_to_odd(const V& x) {
  using natural = std::make_unsigned_t<element_t<V>>;
  constexpr float largest_that_fits = sizeof(natural) == 4 ? 0x1.fffffep31F : 0x1.fffffep63F;
  const auto size = as_unsigned(abs(x));
  const auto nearest = lesser(convert<float>(size), largest_that_fits);
  const auto back = convert<natural>(nearest);
  const auto odd = round_to_odd(nearest, back != size, back > size);
  return select(signbit(x), -odd, odd);
}

}  // namespace math

/// `vkx::float16` and `vkx::bfloat16`. They only store: arithmetic on the host goes through float.
template <int ExponentBits>
class short_float {
  template <class Number>
  using widest =
      std::conditional_t<std::is_floating_point_v<Number>, double,
                         std::conditional_t<std::is_signed_v<Number>, std::int64_t, std::uint64_t>>;

 public:
  static constexpr int exponent_bits = ExponentBits;

  short_float() = default;
  VKX_FLATTEN short_float(float value)
      : bits_(static_cast<std::uint16_t>(math::encode_short_float<ExponentBits>(single<float>(value)).raw)) {}
  template <class Number>
    requires std::is_arithmetic_v<Number>
  VKX_FLATTEN short_float(Number value)
      : short_float(math::narrow_to_odd(single<widest<Number>>(value)).raw) {}

  VKX_FLATTEN operator float() const {
    return math::decode_short_float<ExponentBits>(single<std::uint32_t>(bits_)).raw;
  }

 private:
  std::uint16_t bits_;
};

}  // namespace vkx::detail
