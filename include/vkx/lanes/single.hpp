// One value a lane: for scalars on the host, and for compilers without vector extensions.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstring>

#include "vkx/lanes/operators.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

struct single_family : host_traits {
  static constexpr int width = 1;

  template <class T>
  using registers = T;
  template <class T>
  using mask_for = bool;

  template <lanes V>
  VKX_INLINE static V constant(element_t<V> value) {
    V result;
    result.raw = value;
    return result;
  }

  template <lanes V>
  VKX_INLINE static V argument(element_t<V> value) {
    return constant<V>(value);
  }

  template <opcode P, lanes Result, lanes... Operands>
  VKX_INLINE static Result apply(const Operands&... operands) {
    using T = element_t<Result>;
    const auto value = static_cast<T>(evaluate<P, T>(operands.raw...));
    if constexpr (needs_barrier<P, T>) return constant<Result>(opaque(value));
    return constant<Result>(value);
  }

  VKX_INLINE static bool any(const mask_lanes auto& mask) { return mask.raw; }

  template <lanes V>
  VKX_INLINE static V held(const V& x) {
    return x;
  }

  template <lanes V>
  VKX_INLINE static V spread(const V& x, std::size_t /*which*/) {
    return x;
  }

  template <lanes V, class Stored>
  VKX_INLINE static V load(const std::byte* from) {
    Stored value;
    std::memcpy(&value, from, sizeof value);
    return constant<V>(value);
  }

  template <lanes V>
  VKX_INLINE static std::array<V, 2> load_pair(const std::byte* from) {
    return {load<V, element_t<V>>(from), load<V, element_t<V>>(from + sizeof(element_t<V>))};
  }

  template <lanes V, std::size_t Count>
  VKX_INLINE static std::array<V, Count> load_records(const std::byte* from) {
    std::array<V, Count> fields;
    for (std::size_t i = 0; i < Count; ++i)
      fields[i] = load<V, element_t<V>>(from + i * sizeof(element_t<V>));
    return fields;
  }

  template <class Stored, lanes V>
  VKX_INLINE static void store(std::byte* to, const V& x, bool /*stream*/) {
    const auto value = static_cast<Stored>(x.raw);
    std::memcpy(to, &value, sizeof value);
  }

  template <lanes V>
  VKX_INLINE static void store_pair(std::byte* to, const V& first, const V& second, bool stream) {
    store<element_t<V>>(to, first, stream);
    store<element_t<V>>(to + sizeof(element_t<V>), second, stream);
  }

  static void finish_streaming() {}

 private:
  template <opcode P, class T, class A>
  VKX_INLINE static auto evaluate(A a) {
    if constexpr (P == opcode::convert) {
      return a;
    } else if constexpr (P == opcode::reinterpret) {
      return std::bit_cast<T>(a);
    } else if constexpr (P == opcode::sqrt) {
      return std::sqrt(a);
    } else if constexpr (std::same_as<A, bool>) {
      return !a;
    } else if constexpr (std::signed_integral<A>) {
      return builtin_operator<P>(static_cast<std::make_unsigned_t<A>>(a));
    } else {
      return builtin_operator<P>(a);
    }
  }

  template <opcode P, class T, class A>
  VKX_INLINE static auto evaluate(A a, A b) {
    if constexpr (P == opcode::multiply_high) {
      return std::uint64_t{a} * b >> 32;
    } else if constexpr (std::signed_integral<A> && may_overflow(P)) {
      return builtin_operator<P, std::make_unsigned_t<A>>(std::make_unsigned_t<A>(a),
                                                          std::make_unsigned_t<A>(b));
    } else {
      return builtin_operator<P>(a, b);
    }
  }

  template <opcode P, class T, class A>
  VKX_INLINE static T evaluate(A a, T b, T c) {
    if constexpr (P == opcode::select) {
      return a ? b : c;
    } else if constexpr (fuses_multiply_add) {
      return std::fma(a, b, c);
    } else {
      return opaque(a * b) + c;
    }
  }
};

static_assert(lane_family<single_family>);

template <class T>
using single = lane<T, single_family>;

}  // namespace VKX_ISA
}  // namespace vkx::detail
