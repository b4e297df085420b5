// How each element type lives in lanes: widened on load, wrapped after each op, narrowed on store.
#pragma once

#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>

#include "vkx/core/dtype.hpp"
#include "vkx/math/complex_lanes.hpp"
#include "vkx/math/short_float.hpp"

namespace vkx::detail {

template <class T, class Family>
struct lanes_for {
  using type = lane<compute_t<T>, Family>;
};
template <class Part, class Family>
struct lanes_for<std::complex<Part>, Family> {
  using type = math::complex<lane<Part, Family>>;
};
template <integer_lanes Word>
struct word_pair {
  using part = Word;

  Word low;
  Word high;

  VKX_INLINE auto fields() { return std::tie(low, high); }
};

/// An element whose lanes are two `part`s.
template <class T>
concept paired_element = complex_element<T> || std::same_as<T, position>;

template <class Family>
struct lanes_for<position, Family> {
  using type = word_pair<lane<std::uint32_t, Family>>;
};

template <class T, class Family>
using lanes_of = typename lanes_for<T, Family>::type;

/// How many binary digits a magnitude has.
constexpr int digits_of(dtype type) {
  switch (real_dtype(type)) {
    case dtype::boolean: return 1;
    case dtype::bfloat16: return 8;
    case dtype::float16: return 11;
    case dtype::float32: return 24;
    case dtype::float64: return 53;
    default: return 8 * facts(type).bytes - (facts(type).is_signed ? 1 : 0);
  }
}

/// Brings a widened integer back into the range of `T`. Other types pass through.
template <class T, class V>
VKX_INLINE V wrap(const V& x) {
  if constexpr (!integer_element<T> || facts(dtype_of<T>).bytes >= 4) {
    return x;
  } else if constexpr (std::is_signed_v<T>) {
    constexpr int spare_bits = 32 - 8 * sizeof(T);
    return x << spare_bits >> spare_bits;
  } else {
    return x & std::numeric_limits<T>::max();
  }
}

/// Truncates; what is out of range gives the nearest limit, and NaN gives 0.
template <integer_element To, real_lanes V>
VKX_INLINE auto saturate(const V& x) {
  using limits = std::numeric_limits<To>;
  constexpr auto past_max = 2 * static_cast<element_t<V>>(To{1} << (limits::digits - 1));
  const auto too_large = x >= past_max;
  const V in_range = select(too_large || math::isnan(x), 0, greater(x, limits::min()));
  return select(too_large, limits::max(), convert<compute_t<To>>(in_range));
}

/// Whether going through the nearest float could change which 16-bit float a `From` ends up as.
template <class To, class From>
inline constexpr bool would_round_twice = short_float_element<To> && !complex_element<From> &&
                                          digits_of(dtype_of<From>) > digits_of(dtype::float32) &&
                                          !(std::same_as<To, float16> &&
                                            integer_element<From>);  // it overflows first

/// The value of a `From` as a `To`. A 16-bit float keeps float's precision until it is stored or cast.
template <class To, class From, class V>
VKX_INLINE auto convert_element(const V& x) {
  if constexpr (std::same_as<To, From>) {
    return x;
  } else if constexpr (complex_element<From> && complex_element<To>) {
    return lanes_of<To, typename V::family>{convert<real_t<To>>(x.re), convert<real_t<To>>(x.im)};
  } else if constexpr (complex_element<To>) {
    return lanes_of<To, typename V::family>{convert_element<real_t<To>, From>(x), 0};
  } else if constexpr (complex_element<From> && std::same_as<To, bool>) {
    return rebind_t<bool, V>(x != V{0, 0});
  } else if constexpr (complex_element<From>) {
    return convert_element<To, real_t<From>>(x.re);
  } else if constexpr (std::same_as<To, bool>) {
    return rebind_t<bool, V>(x != 0);
  } else if constexpr (std::same_as<From, bool>) {
    return select(x, 1, rebind_t<compute_t<To>, V>(0));
  } else if constexpr (floating_element<From> && integer_element<To>) {
    return saturate<To>(x);
  } else if constexpr (would_round_twice<To, From>) {
    return math::narrow_to_odd(x);
  } else if constexpr (std::same_as<From, std::uint32_t> && std::same_as<To, float> && V::family::is_traced) {
    // SwiftShader rounds twice from 2^31 up. Each half converts exactly.
    return convert<float>(x & 0xffff0000U) + convert<float>(x & 0xffffU);
  } else {
    return wrap<To>(convert<compute_t<To>>(x));
  }
}

/// The unsigned integer that holds the bits of a narrow element.
template <class T>
using narrow_bits_t = std::conditional_t<sizeof(T) == 1, std::uint8_t, std::uint16_t>;

template <class T, class Port>
VKX_INLINE auto load_element(const Port& port, std::size_t input) {
  using V = lanes_of<T, typename Port::family>;
  using word = lane<std::uint32_t, typename Port::family>;
  if constexpr (paired_element<T>) {
    const auto parts = port.template read_pair<typename V::part>(input);
    return V{parts[0], parts[1]};
  } else if constexpr (sizeof(T) >= 4) {
    return port.template read<V, T>(input);
  } else if constexpr (short_float_element<T>) {
    return math::decode_short_float<T::exponent_bits>(port.template read<word, std::uint16_t>(input));
  } else if constexpr (integer_element<T> && std::is_unsigned_v<T>) {
    return port.template read<word, T>(input);
  } else {
    return convert_element<T, std::uint32_t>(port.template read<word, narrow_bits_t<T>>(input));
  }
}

template <class T, class Port>
VKX_INLINE void store_element(const Port& port, std::size_t output,
                              const lanes_of<T, typename Port::family>& x) {
  if constexpr (paired_element<T>) {
    const auto& [first, second] = x;
    port.write_pair(output, first, second);
  } else if constexpr (sizeof(T) >= 4) {
    port.template write<T>(output, x);
  } else if constexpr (short_float_element<T>) {
    port.template write<std::uint16_t>(output, math::encode_short_float<T::exponent_bits>(x));
  } else {
    port.template write<narrow_bits_t<T>>(output, convert_element<std::uint32_t, T>(x));
  }
}

/// The lanes of a scalar whose parts `part(std::type_identity<Lane>{}, index)` gives. A bool comes as a word.
template <element T, class Family, class Part>
VKX_INLINE lanes_of<T, Family> assemble_scalar(const Part& part) {
  using V = lanes_of<T, Family>;
  if constexpr (complex_element<T>) {
    return {part(std::type_identity<typename V::part>{}, 0U),
            part(std::type_identity<typename V::part>{}, 1U)};
  } else if constexpr (std::same_as<T, bool>) {
    return part(std::type_identity<lane<std::uint32_t, Family>>{}, 0U) != 0;
  } else {
    return part(std::type_identity<V>{}, 0U);
  }
}

}  // namespace vkx::detail
