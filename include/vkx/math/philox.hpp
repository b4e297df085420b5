// Random bits as a pure function of a counter and a key, and the distributions made from them.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>

#include "vkx/math/logarithm.hpp"
#include "vkx/math/trigonometric.hpp"

namespace vkx::detail::math {

/// Philox4x32-10, from Salmon, Moraes, Dror and Shaw, "Parallel random numbers: as easy as 1, 2, 3".
template <integer_lanes Word>
VKX_INLINE std::array<Word, 4> philox(std::array<Word, 4> counter, std::array<Word, 2> key) {
  VKX_UNROLL
  for (int round = 0; round < 10; ++round) {
    const Word first = 0xd2511f53U;
    const Word second = 0xcd9e8d57U;
    counter = {multiply_high(counter[2], second) ^ counter[1] ^ key[0], counter[2] * second,
               multiply_high(counter[0], first) ^ counter[3] ^ key[1], counter[0] * first};
    key = {key[0] + 0x9e3779b9U, key[1] + 0xbb67ae85U};
  }
  return counter;
}

/// The top `Bits` bits of `word`, followed by those of `rest`, as a binary fraction.
template <int Bits, real_lanes V>
VKX_INLINE V prepend_bits(const rebind_t<std::uint32_t, V>& word, const V& rest) {
  return (convert<element_t<V>>(reinterpret<std::int32_t>(word >> (32 - Bits))) + rest) * (1.0 / (1 << Bits));
}

/// The middle of one of 2^Bits equal parts of (0, 1), exactly if `Real` has that many fraction bits.
template <class Real, int Bits, integer_lanes Word>
VKX_INLINE rebind_t<Real, Word> open_unit(const Word& high, const Word& low) {
  const rebind_t<Real, Word> middle = 0.5;
  if constexpr (Bits <= 26) {
    return prepend_bits<Bits>(high, middle);
  } else {
    return prepend_bits<Bits / 2>(high, prepend_bits<Bits - Bits / 2>(low, middle));
  }
}

/// Box and Muller's transform. The radius takes 46 bits (double: 52), so the tails reach 8 deviations. The
/// angle is drawn already reduced: a quadrant, and an offset within it.
template <class Real, integer_lanes Word>
VKX_INLINE rebind_t<Real, Word> standard_normal(const std::array<Word, 4>& words) {
  using V = rebind_t<Real, Word>;
  const V radius = sqrt(log(open_unit < Real, format<V>::is_double ? 52 : 46 > (words[0], words[1])) * -2);
  const V offset =
      (open_unit<Real, format<V>::fraction_bits>(words[2], words[3]) - 0.5) * (std::numbers::pi / 2);
  return radius * sin_of_reduced<V>(convert<typename format<V>::word>(words[3]), {offset, 0});
}

}  // namespace vkx::detail::math
