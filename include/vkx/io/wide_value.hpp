// An element whose type is known only at run time, in the widest type of its sort.
#pragma once

#include <complex>
#include <cstddef>
#include <cstdint>
#include <cstring>

#include "vkx/lanes/single.hpp"
#include "vkx/math/element.hpp"

namespace vkx::detail {

/// Holds any element exactly. A bool is unsigned, and a float has no imaginary part.
struct wide_value {
  dtype type;  ///< Says which one of the three holds it: uint64, int64 or complex128.
  std::uint64_t natural = 0;
  std::int64_t integer = 0;
  std::complex<double> number;

  wide_value(std::uint64_t value) : type(dtype::uint64), natural(value) {}
  wide_value(std::int64_t value) : type(dtype::int64), integer(value) {}
  wide_value(std::complex<double> value) : type(dtype::complex128), number(value) {}
};

template <class T>
T read_unaligned(const std::byte* from) {
  T value;
  std::memcpy(&value, from, sizeof value);
  return value;
}

inline wide_value read_wide(dtype type, const std::byte* from) {
  using complex = std::complex<double>;
  switch (type) {
    case dtype::boolean: return std::uint64_t{*from == std::byte{0} ? 0U : 1U};
    case dtype::int8: return std::int64_t{read_unaligned<std::int8_t>(from)};
    case dtype::uint8: return std::uint64_t{read_unaligned<std::uint8_t>(from)};
    case dtype::int16: return std::int64_t{read_unaligned<std::int16_t>(from)};
    case dtype::uint16: return std::uint64_t{read_unaligned<std::uint16_t>(from)};
    case dtype::int32: return std::int64_t{read_unaligned<std::int32_t>(from)};
    case dtype::uint32: return std::uint64_t{read_unaligned<std::uint32_t>(from)};
    case dtype::int64: return read_unaligned<std::int64_t>(from);
    case dtype::float16: return complex(read_unaligned<float16>(from));
    case dtype::bfloat16: return complex(read_unaligned<bfloat16>(from));
    case dtype::float32: return complex(read_unaligned<float>(from));
    case dtype::float64: return complex(read_unaligned<double>(from));
    case dtype::complex64: return complex(read_unaligned<std::complex<float>>(from));
    case dtype::complex128: return read_unaligned<complex>(from);
    default: return read_unaligned<std::uint64_t>(from);
  }
}

/// What `cast<T>` gives for that element.
template <element T>
T cast_wide(const wide_value& value) {
  const auto lanes = [&] {
    if (value.type == dtype::uint64) {
      return convert_element<T, std::uint64_t>(single<std::uint64_t>(value.natural));
    }
    if (value.type == dtype::int64) {
      return convert_element<T, std::int64_t>(single<std::int64_t>(value.integer));
    }
    const std::complex<double> z = value.number;
    return convert_element<T, std::complex<double>>(math::complex<single<double>>{z.real(), z.imag()});
  }();
  if constexpr (complex_element<T>) {
    return {lanes.re.raw, lanes.im.raw};
  } else {
    return static_cast<T>(lanes.raw);
  }
}

/// Casts `count` dense elements of type `stored`.
template <element T>
VKX_FLATTEN void cast_elements(dtype stored, const std::byte* from, std::int64_t count, std::byte* to) {
  for (; count > 0; --count, from += facts(stored).bytes, to += sizeof(T)) {
    const T value = cast_wide<T>(read_wide(stored, from));
    std::memcpy(to, &value, sizeof value);
  }
}

/// Whether `to` holds every value of `from`. Unlike NumPy's "safe" rule, this says no to int64 in float64.
constexpr bool is_lossless(dtype from, dtype to) {
  const bool loses_range = from == dtype::bfloat16 && to == dtype::float16;
  return facts(from).kind <= facts(to).kind && (facts(to).is_signed || !facts(from).is_signed) &&
         digits_of(from) <= digits_of(to) && !loses_range;
}

/// The part of loading that depends on the requested type.
struct load_request {
  dtype type;
  void (*cast)(dtype stored, const std::byte* from, std::int64_t count, std::byte* to);
  bool accepts_loss;
  const char* lossy_call;  ///< For the message if it does not.
};

template <element T>
load_request request_for(bool accepts_loss, const char* lossy_call) {
  return {dtype_of<T>, cast_elements<T>, accepts_loss, lossy_call};
}

}  // namespace vkx::detail
