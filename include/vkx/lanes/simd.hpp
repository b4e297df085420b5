// SIMD lanes, held as register-sized pieces: g++ handles wider vector types badly.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <type_traits>

#include "vkx/lanes/instructions.hpp"
#include "vkx/lanes/operators.hpp"
#include "vkx/lanes/single.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

#if VKX_REGISTER_BYTES == 0

template <int ElementBytes>
using host_family = single_family;
template <int ElementBytes>
using register_family = single_family;

#else

/// A mask is an integer of all ones or all zeros.
template <class T>
using register_element =
    std::conditional_t<mask_element<T>, std::conditional_t<std::same_as<T, bool>, std::int32_t, std::int64_t>,
                       T>;

template <int Width>
struct simd_family : host_traits {
  static constexpr int width = Width;
  static constexpr bool has_rounding = VKX_HAS_ROUNDING;
  static constexpr bool converts_float16 = VKX_HAS_FLOAT16;

  template <class T>
  using piece = reg::of<register_element<T> >;
  template <class T>
  static constexpr std::size_t pieces = Width * sizeof(register_element<T>) / reg::bytes;
  template <class T>
  using registers = piece<T>[pieces<T>];  // NOLINT(modernize-avoid-c-arrays): no calls left at -O0
  template <class T>
  using mask_for = std::conditional_t<sizeof(T) == 8, wide_bool, bool>;

  template <lanes V, class Value>
  VKX_INLINE static V constant(Value value) {
    using T = register_element<element_t<V> >;
    const T repeated = mask_lanes<V> ? -static_cast<T>(value) : static_cast<T>(value);
    V result;
    VKX_UNROLL
    for (auto& each : result.raw) each = reg::repeat(repeated, every_lane<T>{});
    return result;
  }

  template <lanes V, class Value>
  VKX_INLINE static V argument(Value value) {
    return constant<V>(value);
  }

  template <opcode P, lanes Result, lanes First, lanes... Rest>
  VKX_INLINE static Result apply(const First& first, const Rest&... rest) {
    using T = element_t<Result>;
    Result result;
    VKX_UNROLL
    for (std::size_t i = 0; i < pieces<T>; ++i) {
      if constexpr (P == opcode::convert) {
        result.raw[i] = converted<register_element<T> >(first, i);
      } else {
        result.raw[i] =
            __builtin_bit_cast(piece<T>, evaluate<P, element_t<First> >(first.raw[i], rest.raw[i]...));
      }
      if constexpr (needs_barrier<P, T>) result.raw[i] = opaque(result.raw[i]);
    }
    return result;
  }

  template <mask_lanes Mask>
  VKX_INLINE static bool any(const Mask& mask) {
    auto merged = mask.raw[0];
    VKX_UNROLL
    for (const auto& each : mask.raw) merged |= each;
    return reg::any(reg::as<reg::of<std::int32_t> >(merged));
  }

  /// Each lane changes places with the one whose number differs in the bit `Distance`.
  template <std::size_t Distance, lanes V>
  VKX_INLINE static V exchanged(const V& x) {
    using T = element_t<V>;
    constexpr std::size_t length = reg::length<piece<T> >;
    V result;
    VKX_UNROLL
    for (std::size_t i = 0; i < pieces<T>; ++i)
      result.raw[i] = reg::exchanged<Distance % length>(x.raw[i ^ (Distance / length)], every_lane<T>{});
    return result;
  }

  /// The same value, which the compiler must then have in registers.
  template <lanes V>
  VKX_INLINE static V held(V x) {
    VKX_UNROLL
    for (auto& each : x.raw) each = opaque(each);
    return x;
  }

  /// One lane of `x`, in all of them.
  template <lanes V>
  VKX_INLINE static V spread(const V& x, std::size_t which) {
    using T = register_element<element_t<V> >;
    const T value = reg::load<T>(reinterpret_cast<const std::byte*>(x.raw) + which * sizeof(T));
    V result;
    VKX_UNROLL
    for (auto& each : result.raw) each = reg::repeat(value, every_lane<T>{});
    return result;
  }

  /// `Stored` is the lane's element, or a narrower unsigned integer.
  template <lanes V, class Stored>
  VKX_INLINE static V load(const std::byte* from) {
    using T = element_t<V>;
    V result;
    VKX_UNROLL
    for (std::size_t i = 0; i < pieces<T>; ++i) {
      const std::byte* const at = from + i * reg::length<piece<T> > * sizeof(Stored);
      if constexpr (sizeof(Stored) < sizeof(T)) {
        result.raw[i] =
            reg::widened(reg::load<reg::of<Stored, reg::length<piece<T> > * sizeof(Stored)> >(at));
      } else {
        result.raw[i] = reg::load<piece<T> >(at);
      }
    }
    return result;
  }

  /// Separates interleaved values.
  template <lanes V>
  VKX_INLINE static std::array<V, 2> load_pair(const std::byte* from) {
    using T = element_t<V>;
    V first;
    V second;
    VKX_UNROLL
    for (std::size_t i = 0; i < pieces<T>; ++i) {
      const auto a = reg::load<piece<T> >(from + 2 * i * reg::bytes);
      const auto b = reg::load<piece<T> >(from + (2 * i + 1) * reg::bytes);
      first.raw[i] = reg::pick<0, 2>(a, b, every_lane<T>{});
      second.raw[i] = reg::pick<1, 2>(a, b, every_lane<T>{});
    }
    return {first, second};
  }

  /// Each lane reads 16 bytes of values. The lanes' rows lie `pitch` bytes apart.
  template <lanes V>
  VKX_INLINE static auto load_columns(const std::byte* from, std::int64_t pitch) {
    using T = element_t<V>;
    std::array<V, reg::columns<T>::count> fields;
    VKX_UNROLL
    for (std::size_t i = 0; i < pieces<T>; ++i) {
      const reg::columns<T> turned(from + static_cast<std::int64_t>(i * reg::length<piece<T> >) * pitch,
                                   pitch);
      VKX_UNROLL
      for (std::size_t j = 0; j < fields.size(); ++j) fields[j].raw[i] = turned.each[j];
    }
    return fields;
  }

  /// Each lane reads `Count` values in a row.
  template <lanes V, std::size_t Count>
    requires(Count <= 4)
  VKX_INLINE static std::array<V, Count> load_records(const std::byte* from) {
    using T = element_t<V>;
    std::array<V, Count> fields;
    VKX_UNROLL
    for (std::size_t i = 0; i < pieces<T>; ++i) {
      [&]<std::size_t... Field>(std::index_sequence<Field...>) VKX_INLINE_LAMBDA {
        ((fields[Field].raw[i] =
              reg::load_every<T, Count, Field>(from + i * Count * reg::bytes, every_lane<T>{})),
         ...);
      }(std::make_index_sequence<Count>{});
    }
    return fields;
  }

  template <lanes V, std::size_t Count>
    requires(Count > 4)
  VKX_INLINE static std::array<V, Count> load_records(const std::byte* from) {
    using T = element_t<V>;
    constexpr std::size_t side = reg::columns<T>::count;
    std::array<V, Count> fields;
    VKX_UNROLL
    for (std::size_t done = 0; done < Count; done += side) {
      const std::size_t first = std::min(done, Count - side);
      const auto some = load_columns<V>(from + first * sizeof(T), Count * sizeof(T));
      VKX_UNROLL
      for (std::size_t j = 0; j < side; ++j) fields[first + j] = some[j];
    }
    return fields;
  }

  template <class Stored, lanes V>
  VKX_INLINE static void store(std::byte* to, const V& x, bool stream) {
    using T = element_t<V>;
    if constexpr (sizeof(Stored) == sizeof(T)) {
      VKX_UNROLL
      for (std::size_t i = 0; i < pieces<T>; ++i) store_piece(to + i * reg::bytes, x.raw[i], stream);
    } else if constexpr (pieces<T> == 1) {
      store_piece(to, reg::narrowed<Stored>(x.raw[0]), stream);
    } else if constexpr (pieces<T> == 2 && sizeof(Stored) == 2) {
      store_piece(to, reg::lower_halves(x.raw[0], x.raw[1]), stream);
    } else {
      static_assert(pieces<T> == 2);
      store_piece(to, reg::lowest_bytes(x.raw[0], x.raw[1]), stream);
    }
  }

  template <lanes V>
  VKX_INLINE static void store_pair(std::byte* to, const V& first, const V& second, bool stream) {
    using T = element_t<V>;
    constexpr std::size_t half = reg::length<piece<T> > / 2;
    VKX_UNROLL
    for (std::size_t i = 0; i < pieces<T>; ++i) {
      std::byte* const at = to + 2 * i * reg::bytes;
      store_piece(at, reg::interleave<0>(first.raw[i], second.raw[i], every_lane<T>{}), stream);
      store_piece(at + reg::bytes, reg::interleave<half>(first.raw[i], second.raw[i], every_lane<T>{}),
                  stream);
    }
  }

  static void finish_streaming() { reg::finish_streaming(); }

 private:
  template <class T>
  using every_lane = std::make_index_sequence<reg::bytes / sizeof(T)>;

  template <class R>
  VKX_INLINE static void store_piece(std::byte* to, R x, bool stream) {
    if (stream) {
      reg::stream(to, x);
    } else {
      std::memcpy(to, &x, sizeof x);
    }
  }

  template <opcode P, class T, class R, class... Rest>
  VKX_INLINE static auto evaluate(R a, Rest... rest) {
    if constexpr (P == opcode::reinterpret) {
      return a;
    } else if constexpr (P == opcode::select) {
      return reg::select(a, rest...);
    } else if constexpr (P == opcode::multiply_add) {
      return reg::multiply_add(a, rest...);
    } else if constexpr (P == opcode::multiply_high) {
      return reg::multiply_high(a, rest...);
    } else if constexpr (P == opcode::divide) {
      return reg::divide(a, rest...);
    } else if constexpr (P == opcode::sqrt) {
      return reg::sqrt(a);
    } else if constexpr (P == opcode::round) {
      return reg::round(a);
    } else if constexpr (P == opcode::floor) {
      return reg::floor(a);
    } else if constexpr (P == opcode::from_float16) {
      return reg::from_float16(reg::narrowed<std::uint16_t>(a));
    } else if constexpr (P == opcode::to_float16) {
      return reg::widened(reg::to_float16(a));
    } else if constexpr (P == opcode::lesser && std::floating_point<T>) {
      return reg::lesser(a, rest...);
    } else if constexpr (P == opcode::greater && std::floating_point<T>) {
      return reg::greater(a, rest...);
    } else if constexpr (std::signed_integral<T> && may_overflow(P)) {
      using wrapping = reg::of<std::make_unsigned_t<T> >;
      return evaluate<P, std::make_unsigned_t<T> >(reg::as<wrapping>(a), reg::as<wrapping>(rest)...);
    } else if constexpr (P == opcode::multiply) {
      return reg::multiply(a, rest...);
    } else {
      return builtin_operator<P>(a, rest...);
    }
  }

  /// Piece `i` of `x` converted to `To`, which may be twice or half as wide.
  template <class To, lanes V>
  VKX_INLINE static reg::of<To> converted(const V& x, std::size_t i) {
    constexpr std::size_t from_bytes = sizeof(register_element<element_t<V> >);
    if constexpr (sizeof(To) == from_bytes) {
      return __builtin_convertvector(x.raw[i], reg::of<To>);
    } else if constexpr (sizeof(To) > from_bytes) {
      return reg::converted_half<To>(x.raw[i / 2], i % 2);
    } else {
      return reg::converted_pair<To>(x.raw[2 * i], x.raw[2 * i + 1]);
    }
  }
};

/// The lanes for a kernel whose widest lane has that size. Two registers a value give the processor
/// two independent chains to overlap; more would spill.
template <int ElementBytes>
using host_family = simd_family<2 * VKX_REGISTER_BYTES / (ElementBytes <= 4 ? 4 : 8)>;

/// One register a value, for a loop that has chains enough of its own.
template <int ElementBytes>
using register_family = simd_family<VKX_REGISTER_BYTES / ElementBytes>;

#endif

}  // namespace VKX_ISA
}  // namespace vkx::detail
