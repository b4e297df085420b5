// The arithmetic of a Fourier transform, over complex lanes. The CPU's loops and the shader both use it.
#pragma once

#include <array>
#include <cstddef>

#include "vkx/math/complex_lanes.hpp"

namespace vkx::detail::fft_step {

/// x w, for a factor `w` of modest size.
template <class Z>
VKX_INLINE Z twiddled(const Z& x, const Z& w) {
  return {multiply_add(x.re, w.re, -(x.im * w.im)), multiply_add(x.re, w.im, x.im * w.re)};
}

/// a - i b and a + i b.
template <class Z>
VKX_INLINE void quarter_turns(const Z& a, const Z& b, Z& minus, Z& plus) {
  minus = {a.re + b.im, a.im - b.re};
  plus = {a.re - b.im, a.im + b.re};
}

/// The cosines and sines of 1, 2, ... times 2 pi over an odd radix.
template <std::size_t Radix>
inline constexpr std::array<std::array<double, 2>, Radix / 2> roots{};
template <>
inline constexpr std::array<std::array<double, 2>, 1> roots<3>{{{-0.5, 0.86602540378443864676}}};
template <>
inline constexpr std::array<std::array<double, 2>, 2> roots<5>{
    {{0.30901699437494742410, 0.95105651629515357212}, {-0.80901699437494742410, 0.58778525229247312917}}};
template <>
inline constexpr std::array<std::array<double, 2>, 3> roots<7>{
    {{0.62348980185873353053, 0.78183148246802980871},
     {-0.22252093395631440429, 0.97492791218182360702},
     {-0.90096886790241912624, 0.43388373911755812048}}};

/// The forward transform of a few values.
template <class Z, std::size_t Radix>
VKX_INLINE std::array<Z, Radix> butterfly(const std::array<Z, Radix>& x) {
  std::array<Z, Radix> y;
  if constexpr (Radix == 2) {
    y = {x[0] + x[1], x[0] - x[1]};
  } else if constexpr (Radix == 4) {
    y[0] = (x[0] + x[2]) + (x[1] + x[3]);
    y[2] = (x[0] + x[2]) - (x[1] + x[3]);
    quarter_turns(x[0] - x[2], x[1] - x[3], y[1], y[3]);
  } else {
    // Opposite inputs share a cosine, and so do opposite outputs.
    y[0] = x[0];
    VKX_UNROLL
    for (std::size_t k = 1; 2 * k < Radix; ++k) {
      y[0] = y[0] + (x[k] + x[Radix - k]);
      Z even = x[0];
      Z odd = math::zeros<Z>();
      VKX_UNROLL
      for (std::size_t j = 1; 2 * j < Radix; ++j) {
        const std::size_t turn = j * k % Radix;
        const bool is_past_half = 2 * turn > Radix;
        const auto [cosine, sine] = roots<Radix>[(is_past_half ? Radix - turn : turn) - 1];
        const Z sum = x[j] + x[Radix - j];
        const Z gap = is_past_half ? x[Radix - j] - x[j] : x[j] - x[Radix - j];
        even = {multiply_add(sum.re, cosine, even.re), multiply_add(sum.im, cosine, even.im)};
        odd = {multiply_add(gap.re, sine, odd.re), multiply_add(gap.im, sine, odd.im)};
      }
      quarter_turns(even, odd, y[k], y[Radix - k]);
    }
  }
  return y;
}

/// A real signal's pairs make a complex one of half the length. This gives an element of either one's
/// spectrum from that element of the other and its mirror image.
template <class Z>
VKX_INLINE Z untangled(const Z& own, const Z& mirror, const Z& w) {
  return ((own + math::conj(mirror)) + twiddled(own - math::conj(mirror), w)) * typename Z::part(0.5);
}

}  // namespace vkx::detail::fft_step
