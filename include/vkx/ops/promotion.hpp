// The common type of an op's operands, and the conversion of C++ scalars to it.
#pragma once

#include <algorithm>
#include <complex>
#include <concepts>
#include <initializer_list>
#include <limits>
#include <optional>
#include <type_traits>
#include <utility>

#include "vkx/core/dtype.hpp"
#include "vkx/core/error.hpp"
#include "vkx/math/short_float.hpp"

namespace vkx::detail {

/// A plain number. Its type is weak: it adapts to the tensor beside it.
template <class S>
concept scalar = std::is_arithmetic_v<std::remove_cvref_t<S>> || element<std::remove_cvref_t<S>>;

/// The element type that stands for a C++ type, such as `int64_t` for `long long`.
template <scalar S>
inline constexpr dtype scalar_dtype = [] {
  if constexpr (element<S>) return dtype_of<S>;
  return std::integral<S> ? smallest_dtype(kind::integer, std::is_signed_v<S>, sizeof(S)) : dtype::float64;
}();

/// Nothing holds both `uint64` and a signed integer.
constexpr std::optional<dtype> promote(dtype a, dtype b) {
  if (a == b) return a;
  if (facts(a).kind < facts(b).kind) std::swap(a, b);
  const dtype_facts& high = facts(a);
  const dtype_facts& low = facts(b);
  if (high.kind == kind::complex && b == dtype::float64) return dtype::complex128;
  if (high.kind != low.kind) return a;
  if (high.is_signed != low.is_signed) {
    const int bytes = std::max(high.bytes * (high.is_signed ? 1 : 2), low.bytes * (low.is_signed ? 1 : 2));
    if (bytes > 8) return std::nullopt;
    return smallest_dtype(kind::integer, true, bytes);
  }
  if (high.bytes == low.bytes) return dtype::float32;  // float16 with bfloat16
  return high.bytes > low.bytes ? a : b;
}

struct operand_type {
  dtype type;
  bool is_weak;
};

constexpr std::optional<dtype> common_dtype(const operand_type* first, const operand_type* last) {
  std::optional<dtype> strong = dtype::boolean;
  dtype weak = dtype::boolean;
  for (; first != last && strong; ++first) {
    if (first->is_weak) {
      weak =
          promote(weak, facts(first->type).kind == kind::integer ? dtype::int64 : first->type).value_or(weak);
    } else {
      strong = promote(*strong, first->type);
    }
  }
  if (!strong || facts(weak).kind <= facts(*strong).kind) return strong;
  return facts(*strong).kind == kind::floating ? promote(*strong, dtype::complex64) : weak;
}

/// Character types and bool as ordinary integers, which `std::in_range` insists on.
template <std::integral S>
constexpr auto widened(S value) {
  return static_cast<std::conditional_t<std::is_signed_v<S>, std::int64_t, std::uint64_t>>(value);
}

template <std::integral T>
constexpr bool fits(std::integral auto value) {
  return std::cmp_greater_equal(widened(value), widened(std::numeric_limits<T>::min())) &&
         std::cmp_less_equal(widened(value), widened(std::numeric_limits<T>::max()));
}

/// A scalar as the type that elements of `T` compute in. An integer type must hold it exactly.
template <element T, scalar S>
VKX_INLINE compute_t<T> scalar_as(const char* operation, const S& value) {
  constexpr kind given = facts(scalar_dtype<S>).kind;
  if constexpr (given == kind::complex) {
    static_assert(complex_element<T>, "a complex scalar does not convert to a real type: take its real part");
    return static_cast<T>(value);
  } else if constexpr (complex_element<T>) {
    return T(static_cast<real_t<T>>(value));
  } else if constexpr (floating_element<T>) {
    return static_cast<compute_t<T>>(value);
  } else if constexpr (given == kind::floating) {
    const auto real = static_cast<double>(value);
    if (!(real >= -0x1p63 && real < 0x1p63) || static_cast<double>(static_cast<std::int64_t>(real)) != real) {
      fail<value_error>(operation, "the scalar ", std::to_string(real), " is not a value of ",
                        facts(dtype_of<T>).name);
    }
    return scalar_as<T>(operation, static_cast<std::int64_t>(real));
  } else {
    if (!fits<T>(value)) {
      fail<value_error>(operation, "the scalar ", widened(value), " does not fit ", facts(dtype_of<T>).name,
                        "; cast to a wider type");
    }
    return static_cast<compute_t<T>>(value);
  }
}

}  // namespace vkx::detail
