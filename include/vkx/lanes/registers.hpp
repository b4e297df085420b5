// SIMD registers as the compiler's vector extensions, and the shuffles that move lanes between them.
#pragma once

#include "vkx/lanes/isa.hpp"

#if VKX_REGISTER_BYTES != 0

#include <cstddef>
#include <cstdint>
#include <cstring>
#include <utility>

namespace vkx::detail {
inline namespace VKX_ISA {
namespace reg {

inline constexpr std::size_t bytes = VKX_REGISTER_BYTES;

template <class T, std::size_t Bytes>
struct vector_type {
  using type [[gnu::vector_size(Bytes)]] = T;
};

/// A register's worth of `T`, or part of one.
template <class T, std::size_t Bytes = bytes>
using of = typename vector_type<T, Bytes>::type;

/// As many 16-bit values as a register has floats.
using halves = of<std::uint16_t, bytes / 2>;

template <class R>
inline constexpr std::size_t length = sizeof(R) / sizeof(std::declval<R>()[0]);

template <class To, class From>
VKX_INLINE To as(From x) {
  return __builtin_bit_cast(To, x);
}

template <class R>
VKX_INLINE R load(const std::byte* from) {
  R x;
  std::memcpy(&x, from, sizeof x);
  return x;
}

template <class R>
VKX_INLINE void store(std::byte* to, R x) {
  std::memcpy(to, &x, sizeof x);
}

template <class T, std::size_t... I>
VKX_INLINE of<T> repeat(T value, std::index_sequence<I...> /*lanes*/) {
  return of<T>{(static_cast<void>(I), value)...};
}

/// Lanes `First`, `First + Step`, ... of `a` followed by `b`.
template <std::size_t First, std::size_t Step, class R, std::size_t... I>
VKX_INLINE auto pick(R a, R b, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (First + I * Step)...);
}

/// Each lane changes places with the one whose number differs in the bit `Distance`.
template <std::size_t Distance, class R, std::size_t... I>
VKX_INLINE R exchanged(R x, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(x, x, (I ^ Distance)...);
}

/// a[First], b[First], a[First + 1], b[First + 1], ..., anew within each group of `Group` lanes if it is
/// given.
template <std::size_t First, std::size_t Group = 64, class R, std::size_t... I>
VKX_INLINE R interleave(R a, R b, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(a, b, (I / Group * Group + First + I % Group / 2 + I % 2 * length<R>)...);
}

/// Lanes `First`, `First + Step`, ... of `Step` registers, which lie at `from`.
template <class T, std::size_t Step, std::size_t First, std::size_t... I>
VKX_INLINE of<T> load_every(const std::byte* from, std::index_sequence<I...> /*lanes*/) {
  static_assert(Step >= 2 && Step <= 4);
  constexpr std::size_t count = sizeof...(I);
  const auto nth = [&](std::size_t i) VKX_INLINE_LAMBDA { return load<of<T>>(from + i * bytes); };
  const of<T> lower = __builtin_shufflevector(nth(0), nth(1), (First + I * Step) % (2 * count)...);
  if constexpr (Step == 2) return lower;
  if constexpr (Step == 3)
    return __builtin_shufflevector(lower, nth(2),
                                   ((First + I * Step) < 2 * count ? I : (First + I * Step) - count)...);
  if constexpr (Step == 4) {
    const of<T> upper = __builtin_shufflevector(nth(2), nth(3), (First + I * Step) % (2 * count)...);
    return __builtin_shufflevector(lower, upper, ((First + I * Step) < 2 * count ? I : I + count)...);
  }
}

/// Register `Part` of those that hold each lane of `x` so many times in a row.
template <std::size_t Times, std::size_t Part, class R, std::size_t... I>
VKX_INLINE R stretched(R x, std::index_sequence<I...> /*lanes*/) {
  return __builtin_shufflevector(x, x, (Part * sizeof...(I) + I) / Times...);
}

/// A register of 16-byte parts that lie `step` bytes apart.
template <class T, std::size_t Bytes>
VKX_INLINE of<T, Bytes> load_parts(const std::byte* from, std::int64_t step) {
  if constexpr (Bytes == 16) {
    return load<of<T, Bytes>>(from);
#if VKX_X86 && VKX_REGISTER_BYTES >= 32 && !defined(__clang__)
  } else if constexpr (Bytes == 32) {  // g++ then inserts straight from memory
    const auto lower = __builtin_ia32_ps256_ps(load<of<float, 16>>(from));
    const auto upper = load<of<float, 16>>(from + step);
    return as<of<T, Bytes>>(__builtin_ia32_vinsertf128_ps256(lower, upper, 1));
#endif
  } else {
    return pick<0, 1>(load_parts<T, Bytes / 2>(from, step),
                      load_parts<T, Bytes / 2>(from + std::int64_t{Bytes / 32} * step, step),
                      std::make_index_sequence<Bytes / sizeof(T)>{});
  }
}

/// The 16 bytes of columns at the start of some rows, each column in a register.
template <class T>
struct columns {
  static constexpr std::int64_t count = 16 / sizeof(T);
  of<T> each[count];  // NOLINT(modernize-avoid-c-arrays): a template argument loses vector_size

  VKX_INLINE columns(const std::byte* first_row, std::int64_t pitch) {
    constexpr std::make_index_sequence<length<of<T>>> every_lane;
    VKX_UNROLL
    for (std::int64_t i = 0; i < count; ++i)
      each[i] = load_parts<T, bytes>(first_row + i * pitch, count * pitch);
    VKX_UNROLL
    for (std::int64_t round = 1; round < count; round *= 2) {
      const columns old = *this;
      VKX_UNROLL
      for (std::int64_t i = 0; i < count / 2; ++i) {
        each[2 * i] = interleave<0, count>(old.each[i], old.each[i + count / 2], every_lane);
        each[2 * i + 1] = interleave<count / 2, count>(old.each[i], old.each[i + count / 2], every_lane);
      }
    }
  }
};

}  // namespace reg
}  // namespace VKX_ISA
}  // namespace vkx::detail

#endif
