// Each opcode and each kind of memory access as a function of its own, whose assembly `vectorised.cmake`
// reads.
#include "vkx/lanes/simd.hpp"
#include "vkx/math/element.hpp"

namespace opcodes {

using vkx::detail::opcode;
using family = vkx::detail::host_family<4>;
template <class T>
using of = vkx::detail::lane<T, family>;

template <opcode Opcode, class Result, class... Operands>
[[gnu::used]] VKX_FLATTEN void apply(Result& result, const Operands&... operands) {
  result = vkx::detail::perform<Opcode, Result>(operands...);
}

template <class V, class Stored>
[[gnu::used]] VKX_FLATTEN void load(V& x, const std::byte* from) {
  x = family::load<V, Stored>(from);
}

template <class V, class Stored>
[[gnu::used]] VKX_FLATTEN void store(std::byte* to, const V& x) {
  family::store<Stored>(to, x, false);
}

template <class V>
[[gnu::used]] VKX_FLATTEN void swap_pairs(std::byte* at) {
  const auto parts = family::load_pair<V>(at);
  family::store_pair(at, parts[1] + parts[0], parts[0], false);
}

template <opcode... Opcodes>
void each(auto& result, const auto&... operands) {
  (apply<Opcodes>(result, operands...), ...);
}

template <class T, class... Others>
void use_all(std::byte* memory) {
  using enum opcode;
  of<T> x{};
  typename of<T>::mask mask{};
  each<negate>(x, x);
  each<add, subtract, multiply, lesser, greater>(x, x, x);
  each<equal, not_equal, less, less_equal>(mask, x, x);
  each<select>(x, mask, x, x);
  (each<convert>(x, of<Others>{}), ...);
  swap_pairs<of<T>>(memory);
  if constexpr (std::floating_point<T>) {
    each<sqrt, round, floor>(x, x);
    each<divide>(x, x, x);
    each<multiply_add>(x, x, x, x);
  } else {
    each<bit_and, bit_or, bit_xor, shift_left, shift_right>(x, x, x);
  }
}

template <class... T>
void use_all_types(std::byte* memory) {
  (use_all<T, T...>(memory), ...);
}

/// No processor divides vectors of 64-bit integers, so that is not here.
void use_everything(std::byte* memory) {
  use_all_types<float, double, std::int32_t, std::uint32_t, std::int64_t, std::uint64_t>(memory);
  of<std::uint32_t> word{};
  of<float> number{};
  of<bool> mask{};
  of<vkx::detail::wide_bool> wide_mask{};
  each<opcode::multiply_high, opcode::divide>(word, word, word);
  each<opcode::from_float16>(number, word);
  each<opcode::to_float16>(word, number);
  each<opcode::convert>(mask, wide_mask);
  each<opcode::convert>(wide_mask, mask);
  load<of<std::uint32_t>, std::uint8_t>(word, memory);
  load<of<std::uint32_t>, std::uint16_t>(word, memory);
  store<of<std::uint32_t>, std::uint8_t>(memory, word);
  store<of<std::uint32_t>, std::uint16_t>(memory, word);
}

}  // namespace opcodes
