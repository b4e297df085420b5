// Taking complex numbers apart and putting them together. A real number has an imaginary part of 0.
#pragma once

#include "vkx/math/complex_arithmetic.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx {
namespace detail {

namespace slope {

struct conjugate {
  VKX_INLINE static auto push(const auto& change) { return conj(change); }
  VKX_INLINE static auto pull(const auto& gradient) { return conj(gradient); }
};

struct from_imaginary {
  VKX_INLINE static auto push(const auto& change) { return imag(change); }
  VKX_INLINE static auto pull(const auto& gradient) { return make_complex(0, gradient); }
};

struct to_imaginary {
  VKX_INLINE static auto push(const auto& change) { return from_imaginary::pull(change); }
  VKX_INLINE static auto pull(const auto& gradient) { return from_imaginary::push(gradient); }
};

}  // namespace slope

struct part_op : basic_op<takes::all> {
  static constexpr bool keeps_zero = true;
  static constexpr dtype result_dtype(dtype operand) { return real_dtype(operand); }
};

struct real_op : part_op {
  static constexpr auto name = "real";
  VKX_INLINE static auto formula(const math::complex_lanes auto& z) { return z.re; }
  VKX_INLINE static auto formula(const lanes auto& x) { return x; }
  VKX_INLINE static auto slopes(const auto& /*z*/, const auto& /*y*/) { return slope::one{}; }
};

struct imag_op : part_op {
  static constexpr auto name = "imag";
  VKX_INLINE static auto formula(const math::complex_lanes auto& z) { return z.im; }
  template <lanes V>
  VKX_INLINE static V formula(const V& /*x*/) {
    return 0;
  }
  template <class V>
  VKX_INLINE static auto slopes(const V& /*z*/, const auto& /*y*/) {
    if constexpr (!slope::is_complex<V>) {
      return slope::zero{};
    } else {
      return slope::from_imaginary{};
    }
  }
};

struct angle_op : part_op {
  static constexpr auto name = "angle";
  static constexpr dtype operand_dtype(dtype common) { return floating_dtype(common); }
  VKX_INLINE static auto formula(const math::complex_lanes auto& z) { return math::angle(z); }
  template <real_lanes V>
  VKX_INLINE static V formula(const V& x) {
    return math::angle<V>({x, 0});
  }
  template <class V>
  VKX_INLINE static auto slopes(const V& z, const auto& /*y*/) {
    if constexpr (!slope::is_complex<V>) {
      return slope::zero{};
    } else {
      const V rate = where(z == 0, 0, reciprocal(z));
      return make_complex(imag(rate), -real(rate));
    }
  }
};

struct conj_op : basic_op<takes::all> {
  static constexpr auto name = "conj";
  static constexpr bool keeps_zero = true;
  VKX_INLINE static auto formula(const math::complex_lanes auto& z) { return math::conj(z); }
  VKX_INLINE static auto formula(const lanes auto& x) { return x; }
  template <class V>
  VKX_INLINE static auto slopes(const V& /*z*/, const auto& /*y*/) {
    if constexpr (!slope::is_complex<V>) {
      return slope::one{};
    } else {
      return slope::conjugate{};
    }
  }
};

struct make_complex_op : floating_op<takes::ordered> {
  static constexpr auto name = "make_complex";
  static constexpr int latency = 1;
  static constexpr dtype result_dtype(dtype part) { return *promote(part, dtype::complex64); }
  template <real_lanes V>
  VKX_INLINE static math::complex<V> formula(const V& re, const V& im) {
    return {re, im};
  }
  VKX_INLINE static auto slopes(const auto& /*re*/, const auto& /*im*/, const auto& /*y*/) {
    return slope::each(slope::one{}, slope::to_imaginary{});
  }
};

}  // namespace detail

VKX_UNARY(real, real_op)
VKX_UNARY(imag, imag_op)
VKX_UNARY(angle, angle_op)
VKX_UNARY(conj, conj_op)
VKX_BINARY(make_complex, make_complex_op)

}  // namespace vkx
