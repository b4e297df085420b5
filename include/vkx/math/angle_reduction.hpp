// An angle of any size as a number of right angles and a remainder.
#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <numbers>
#include <tuple>

#include "vkx/math/coefficients.hpp"
#include "vkx/math/exact.hpp"
#include "vkx/math/exponent.hpp"

namespace vkx::detail::math {

/// quadrant * pi / 2 + remainder, modulo 2 pi, with the remainder within about pi / 4.
template <real_lanes V>
struct reduced_angle {
  bits_t<V> quadrant;  // only its two lowest bits count
  extended<V> remainder;

  VKX_INLINE auto fields() { return std::tie(quadrant, remainder); }
};

/// Payne and Hanek's reduction: the significand, as an integer, times just those bits of 2 / pi that
/// neither give whole turns nor are too small to matter. Long numbers are 32-bit words, the highest first.
template <real_lanes V>
class huge_angle {
 public:
  /// The least angle that it takes.
  static constexpr auto threshold = by_width<V>(0x1.8p12, 0x1p22);

  static reduced_angle<V> reduce(const V& x) {
    const bits_t<V> bits = to_bits(x);
    const word exponent = convert<std::uint32_t>(bits >> format<V>::fraction_bits);
    // The first bit that matters turns the significand's last place into two right angles.
    const number window = bits_of_two_over_pi(exponent - (format<V>::bias + format<V>::fraction_bits - 30));
    constexpr auto leading_one = typename format<V>::word{1} << format<V>::fraction_bits;
    number turns = multiply(window, (bits & (leading_one - 1)) | leading_one);

    const word quadrant = (turns[0] + (1U << 29)) >> 30;
    turns[0] = turns[0] - (quadrant << 30);
    constexpr auto& half_pi = entries<tables::half_pi, V>;
    const extended<V> remainder = extended_product(to_right_angles(turns), {half_pi[0], half_pi[1]});
    return {convert<typename format<V>::word>(quadrant),
            {select(isfinite(x), remainder.high, format<V>::quiet_NaN()), remainder.low}};
  }

 private:
  // Room for the significand, the result, and the 30 (double: 62) bits that can cancel.
  static constexpr std::size_t length = format<V>::is_double ? 6 : 3;
  using word = rebind_t<std::uint32_t, V>;
  using number = std::array<word, length>;

  /// Lanes cannot index a table, so each bit of the word index shifts the whole table or leaves it.
  static number bits_of_two_over_pi(const word& first_bit) {
    constexpr std::size_t longest_shift = format<V>::is_double ? 16 : 4;
    std::array<word, length + 2 * longest_shift> words;
    for (std::size_t i = 0; i < words.size(); ++i) words[i] = tables::two_over_pi[i];
    for (std::size_t shift = longest_shift; shift > 0; shift /= 2) {
      const auto shifts = (first_bit & 32 * shift) != 0;
      for (std::size_t i = 0; i < length + shift; ++i) words[i] = select(shifts, words[i + shift], words[i]);
    }
    const word offset = first_bit & 31;
    number window;
    for (std::size_t i = 0; i < length; ++i)
      window[i] = words[i] << offset | words[i + 1] >> 1 >> (31 - offset);
    return window;
  }

  /// Drops what overflows, which is whole turns.
  static number multiply(const number& window, const bits_t<V>& significand) {
    number product;
    product.fill(0);
    for (std::size_t place = 0; place < sizeof(element_t<V>) / 4; ++place) {
      const word digit = convert<std::uint32_t>(significand >> 32 * place);
      word carry = 0;
      for (std::size_t i = length; i-- > place;) {
        const word low = window[i] * digit + carry;
        const word sum = product[i - place] + low;
        carry =
            multiply_high(window[i], digit) + select(low < carry, 1, word(0)) + select(sum < low, 1, word(0));
        product[i - place] = sum;
      }
    }
    return product;
  }

  /// Adds up a signed fraction of a turn in 16-bit pieces, which convert exactly.
  static extended<V> to_right_angles(const number& turns) {
    extended<V> sum{0, 0};
    element_t<V> weight = 0x1p-14f;
    for (std::size_t i = 0; i < 2 * length; ++i, weight *= 0x1p-16f) {
      const auto both = reinterpret<std::int32_t>(turns[i / 2]);
      const auto piece = i == 0 ? both >> 16 : (i % 2 == 0 ? both >> 16 : both) & 0xffff;
      const extended<V> next = ordered_two_sum(sum.high, convert<element_t<V>>(piece) * weight);
      sum = {next.high, sum.low + next.low};
    }
    return sum;
  }
};

/// For an `x` that is not negative. Ordinary angles take Cody and Waite's reduction, with pi / 2 in four
/// pieces. Infinity and NaN give a NaN remainder.
template <real_lanes V>
VKX_INLINE reduced_angle<V> reduce_angle(const V& x) {
  constexpr auto& pieces = entries<tables::half_pi_pieces, V>;
  const whole<V> k = nearest_whole(x, 2 * std::numbers::inv_pi);
  const V exact = multiply_add(k.value, -pieces[1], multiply_add(k.value, -pieces[0], x));
  const V high = multiply_add(k.value, -pieces[2], exact);
  const V low = multiply_add(k.value, -pieces[3], multiply_add(k.value, -pieces[2], exact - high));
  return patch(
      x >= huge_angle<V>::threshold, reduced_angle<V>{k.low_bits, {high, low}},
      [](const V& huge) { return huge_angle<V>::reduce(huge); }, x);
}

}  // namespace vkx::detail::math
