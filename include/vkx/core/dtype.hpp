// The element types, and their run-time descriptions.
#pragma once

#include <array>
#include <complex>
#include <concepts>
#include <cstdint>
#include <string_view>
#include <tuple>
#include <type_traits>

namespace vkx {
namespace detail {

template <int ExponentBits>
class short_float;

/// Two 32-bit words, which need no 64-bit feature of a device. The element of a tensor without storage is
/// one: its own offset.
struct position {
  std::uint32_t low;
  std::uint32_t high;
};

}  // namespace detail

using float16 = detail::short_float<5>;
using bfloat16 = detail::short_float<8>;

namespace detail {

/// In rising order: mixing two kinds gives the later one.
enum class kind : std::uint8_t { boolean, integer, floating, complex };

/// Unlike `std::tuple`, this takes no time to instantiate.
template <class... T>
struct type_list {};

// The next three lists share one order.
enum class dtype : std::uint8_t {
  boolean,
  int8,
  uint8,
  int16,
  uint16,
  int32,
  uint32,
  int64,
  uint64,
  float16,
  bfloat16,
  float32,
  float64,
  complex64,
  complex128,
  position,
};

using dtype_list = type_list<bool, std::int8_t, std::uint8_t, std::int16_t, std::uint16_t, std::int32_t,
                             std::uint32_t, std::int64_t, std::uint64_t, float16, bfloat16, float, double,
                             std::complex<float>, std::complex<double>, position>;

struct dtype_facts {
  std::string_view name;
  int bytes;
  detail::kind kind;
  bool is_signed;
};

inline constexpr std::array<dtype_facts, 16> dtype_table{{
    {"bool", 1, kind::boolean, false},
    {"int8", 1, kind::integer, true},
    {"uint8", 1, kind::integer, false},
    {"int16", 2, kind::integer, true},
    {"uint16", 2, kind::integer, false},
    {"int32", 4, kind::integer, true},
    {"uint32", 4, kind::integer, false},
    {"int64", 8, kind::integer, true},
    {"uint64", 8, kind::integer, false},
    {"float16", 2, kind::floating, true},
    {"bfloat16", 2, kind::floating, true},
    {"float32", 4, kind::floating, true},
    {"float64", 8, kind::floating, true},
    {"complex64", 8, kind::complex, true},
    {"complex128", 16, kind::complex, true},
    {"position", 8, kind::integer, false},
}};

constexpr const dtype_facts& facts(dtype type) { return dtype_table[static_cast<std::size_t>(type)]; }

/// Where `T` stands in the list, or the list's length.
template <class T, class... Listed>
consteval std::size_t index_in(type_list<Listed...> /*list*/) {
  std::size_t index = 0;
  static_cast<void>(((std::same_as<T, Listed> || (++index, false)) || ...));
  return index;
}

template <class T>
inline constexpr auto dtype_of = static_cast<dtype>(index_in<T>(dtype_list{}));

template <std::size_t Index, class... Listed>
std::tuple_element<Index, std::tuple<Listed...>> listed_at(type_list<Listed...> list);

template <dtype Type>
using type_of = typename decltype(listed_at<static_cast<std::size_t>(Type)>(dtype_list{}))::type;

}  // namespace detail

/// A type that a tensor can hold.
template <class T>
concept element = (detail::dtype_of<T> < detail::dtype::position);

namespace detail {

template <class T>
inline constexpr kind kind_of = facts(dtype_of<T>).kind;

template <class T>
concept integer_element = element<T> && kind_of<T> == kind::integer;
template <class T>
concept floating_element = element<T> && kind_of<T> == kind::floating;
template <class T>
concept complex_element = element<T> && kind_of<T> == kind::complex;
template <class T>
concept short_float_element = std::same_as<T, float16> || std::same_as<T, bfloat16>;

/// The first type of that kind and signedness with at least `bytes` bytes.
constexpr dtype smallest_dtype(kind of_kind, bool is_signed, int bytes) {
  std::size_t index = 0;
  while (dtype_table[index].kind != of_kind || dtype_table[index].is_signed != is_signed ||
         dtype_table[index].bytes < bytes) {
    ++index;
  }
  return static_cast<dtype>(index);
}

/// The type of a complex number's parts; any other type is its own.
constexpr dtype real_dtype(dtype type) {
  if (facts(type).kind != kind::complex) return type;
  return smallest_dtype(kind::floating, true, facts(type).bytes / 2);
}

/// Arithmetic happens in 32 bits or more: narrower types only store.
constexpr dtype compute_dtype(dtype type) {
  const dtype_facts& stored = facts(type);
  if (stored.kind == kind::boolean || stored.bytes >= 4) return type;
  return smallest_dtype(stored.kind, stored.is_signed, 4);
}

template <class T>
using real_t = type_of<real_dtype(dtype_of<T>)>;
template <class T>
using compute_t = type_of<compute_dtype(dtype_of<T>)>;
/// The type in which elements are added up or compared, where `bool` is a number too.
template <class T>
using number_t = std::conditional_t<std::same_as<T, bool>, std::uint32_t, compute_t<T>>;

}  // namespace detail
}  // namespace vkx
