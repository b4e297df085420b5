// The 64-bit Arm forms of `instructions.hpp`. Besides what vector extensions cannot say, there is what g++
// would do one lane at a time. `tools/check-platforms aarch64` looks for more of that.
#pragma once

#include "vkx/lanes/registers.hpp"

#if VKX_NEON
#include <arm_neon.h>

#include <concepts>

namespace vkx::detail {
inline namespace VKX_ISA {
namespace reg {

#define VKX_NEON_UNARY(name, instruction)                                  \
  VKX_INLINE of<float> name(of<float> a) { return instruction##q_f32(a); } \
  VKX_INLINE of<double> name(of<double> a) { return instruction##q_f64(a); }
VKX_NEON_UNARY(sqrt, vsqrt)
VKX_NEON_UNARY(round, vrndn)
VKX_NEON_UNARY(floor, vrndm)
#undef VKX_NEON_UNARY

#if VKX_USES_FMA
VKX_INLINE of<float> multiply_add(of<float> a, of<float> b, of<float> c) { return vfmaq_f32(c, a, b); }
VKX_INLINE of<double> multiply_add(of<double> a, of<double> b, of<double> c) { return vfmaq_f64(c, a, b); }
#endif

VKX_INLINE of<float> from_float16(halves x) { return vcvt_f32_f16(vreinterpret_f16_u16(x)); }
VKX_INLINE halves to_float16(of<float> x) { return vreinterpret_u16_f16(vcvt_f16_f32(x)); }

VKX_INLINE of<std::uint64_t> multiply_lower(of<std::uint64_t> a, of<std::uint64_t> b) {
  return vmull_u32(vmovn_u64(a), vmovn_u64(b));
}

/// There is no 64-bit product, so it is the lower halves' and the two crosswise ones.
VKX_INLINE of<std::uint64_t> multiply(of<std::uint64_t> a, of<std::uint64_t> b) {
  const uint32x4_t crosswise = vmulq_u32(vreinterpretq_u32_u64(a), vrev64q_u32(vreinterpretq_u32_u64(b)));
  return vmlal_u32(vshlq_n_u64(vpaddlq_u32(crosswise), 32), vmovn_u64(a), vmovn_u64(b));
}

VKX_INLINE bool any(of<std::int32_t> mask) { return as<std::uint64_t>(vmovn_s32(mask)) != 0; }

VKX_INLINE of<std::uint32_t> widened(halves x) { return vmovl_u16(x); }

VKX_INLINE of<std::uint32_t> widened(of<std::uint8_t, 4> x) {
  return widened(vget_low_u16(vmovl_u8(vreinterpret_u8_u32(vdup_n_u32(as<std::uint32_t>(x))))));
}

VKX_INLINE of<double> doubled(of<float> x, std::size_t half) {
  return half == 0 ? vcvt_f64_f32(vget_low_f32(x)) : vcvt_high_f64_f32(x);
}
VKX_INLINE of<std::int64_t> doubled(of<std::int32_t> x, std::size_t half) {
  return half == 0 ? vmovl_s32(vget_low_s32(x)) : vmovl_high_s32(x);
}
VKX_INLINE of<std::uint64_t> doubled(of<std::uint32_t> x, std::size_t half) {
  return half == 0 ? vmovl_u32(vget_low_u32(x)) : vmovl_high_u32(x);
}

/// One instruction changes either the width or the kind of number, so these two go by way of the wide type.
template <class To, class R>
VKX_INLINE of<To> converted_half(R x, std::size_t half) {
  return __builtin_convertvector(doubled(x, half), of<To>);
}

/// A double that rounds to the same float as `x` does. Bits that it has no room for set its last one.
template <class R>
VKX_INLINE of<double> on_the_way_to_float(R x) {
  if constexpr (std::same_as<R, of<double>>) {
    return x;
  } else {
    const R odd = (x | ((x & 0x7ff) + 0x7ff)) >> 11 << 11;
    const auto nearest = __builtin_convertvector(x, of<double>);
    return vbslq_f64(vcaltq_f64(nearest, vdupq_n_f64(0x1p53)), nearest,
                     __builtin_convertvector(odd, of<double>));
  }
}

template <class To, class R>
VKX_INLINE of<To> converted_pair(R a, R b) {
  if constexpr (std::same_as<To, float>) {
    return vcvt_high_f32_f64(vcvt_f32_f64(on_the_way_to_float(a)), on_the_way_to_float(b));
  } else {
    using whole = of<std::int64_t>;
    return as<of<To>>(
        vmovn_high_s64(vmovn_s64(__builtin_convertvector(a, whole)), __builtin_convertvector(b, whole)));
  }
}

}  // namespace reg
}  // namespace VKX_ISA
}  // namespace vkx::detail

#endif
