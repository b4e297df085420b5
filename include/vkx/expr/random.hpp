// Random numbers as lazy expressions: an op on each element's own position and the seed.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "vkx/expr/sorting.hpp"
#include "vkx/math/philox.hpp"

namespace vkx {
namespace detail {

/// It is also a word of the counter, so that two distributions with one seed are independent.
enum class distribution : std::uint8_t { uniform, normal, integers };

template <distribution Distribution, class T>
struct random_op : basic_op<takes::all> {
  static constexpr auto name = Distribution == distribution::uniform ? "random::uniform" : "random::normal";

  template <integer_lanes Word>
  VKX_INLINE static auto formula(const word_pair<Word>& index, const Word& seed_low, const Word& seed_high) {
    const auto words =
        math::philox<Word>({index.low, index.high, static_cast<int>(Distribution), 0}, {seed_low, seed_high});
    if constexpr (Distribution == distribution::uniform) {
      // No more bits than `T` holds, or storing a value could round it to 1.
      return math::open_unit<compute_t<T>, digits_of(dtype_of<T>) - 1>(words[0], words[1]);
    } else {
      return math::standard_normal<compute_t<T>>(words);
    }
  }
};

/// The position and the seed take no part in promotion.
template <distribution Distribution, class T, operand_type... Given>
struct signature<random_op<Distribution, T>, Given...> {
  template <std::size_t I>
  using operand = std::conditional_t<I == 0, position, std::uint32_t>;
  using result = T;
};

template <distribution Distribution, class T>
auto random_chain(const shape& extents, std::uint64_t seed, const device& target) {
  static_assert(floating_element<T>, "vkx::random gives real floating-point types only: cast the result");
  using op = random_op<Distribution, T>;
  using seed_word = scalar_chain<std::uint32_t>;
  return expression_algebra::apply<op>(position_chain(checked_domain(op::name, extents, target)),
                                       seed_word(static_cast<std::uint32_t>(seed)),
                                       seed_word(static_cast<std::uint32_t>(seed >> 32)));
}

/// `low` plus the whole part of `span` times a fraction of 128 random bits, so no value's chance is off by
/// more than 2^-64 of itself. The bounds come as words, and a type of up to 32 bits needs no wider
/// arithmetic.
template <class T>
struct random_integer_op : basic_op<takes::all> {
  static constexpr auto name = "random::integers";

  template <integer_lanes Word>
  VKX_INLINE static auto formula(const word_pair<Word>& index, const Word& seed_low, const Word& seed_high,
                                 const Word& low_low, const Word& low_high, const Word& last_low,
                                 const Word& last_high) {
    const auto fraction = math::philox<Word>(
        {index.low, index.high, static_cast<int>(distribution::integers), 0}, {seed_low, seed_high});
    // span is last + 1, which may be 2^32.
    word_pair<Word> whole{0, 0};
    VKX_UNROLL
    for (const Word& digit : fraction) {
      Word carry = 0;
      const auto plus = [&](const Word& a, const Word& b) VKX_INLINE_LAMBDA {
        carry = select(a + b < a, carry + 1, carry);
        return a + b;
      };
      plus(plus(digit * last_low, digit), whole.low);
      const Word above_lowest = multiply_high(digit, last_low) + std::exchange(carry, Word(0));
      const Word middle = plus(plus(above_lowest, digit * last_high), whole.high);
      whole = {middle, multiply_high(digit, last_high) + carry};
    }
    if constexpr (sizeof(T) == 8) {
      const auto joined = [](const Word& low, const Word& high) VKX_INLINE_LAMBDA {
        return convert<std::uint64_t>(high) << 32 | convert<std::uint64_t>(low);
      };
      return reinterpret<T>(joined(whole.low, whole.high) + joined(low_low, low_high));
    } else {
      return reinterpret<compute_t<T>>(whole.low + low_low);
    }
  }
};

template <class T, operand_type... Given>
struct signature<random_integer_op<T>, Given...> : signature<random_op<distribution::integers, T>> {};

}  // namespace detail

namespace random {

/// Values in (0, 1). Element `i` depends only on `T`, `seed` and `i`, bit for bit on every device.
template <element T>
auto uniform(const shape& extents, std::uint64_t seed, const device& target = default_device()) {
  return detail::random_chain<detail::distribution::uniform, T>(extents, seed, target);
}

/// Values of mean 0 and variance 1. Devices agree on them within rounding.
template <element T>
auto normal(const shape& extents, std::uint64_t seed, const device& target = default_device()) {
  return detail::random_chain<detail::distribution::normal, T>(extents, seed, target);
}

/// Integers from `low` up to but not including `high`, the same on every device.
template <element T, std::integral Low, std::integral High>
  requires detail::integer_element<T>
auto integers(const shape& extents, Low low, High high, std::uint64_t seed,
              const device& target = default_device()) {
  using op = detail::random_integer_op<T>;
  if (!std::cmp_less(+low, +high))
    detail::fail<value_error>(op::name, "low must be less than high, and they are ", +low, " and ", +high);
  if (!std::in_range<T>(+low) || !std::in_range<T>(high - 1))
    detail::fail<value_error>(op::name, "the integers from ", +low, " to ", high - 1, " do not all fit ",
                              detail::facts(detail::dtype_of<T>).name);
  const auto first = static_cast<std::uint64_t>(+low);
  const std::uint64_t last = static_cast<std::uint64_t>(+high) - 1 - first;
  const auto word = [](std::uint64_t bits) {
    return detail::scalar_chain<std::uint32_t>(static_cast<std::uint32_t>(bits));
  };
  return detail::expression_algebra::apply<op>(
      detail::position_chain(detail::checked_domain(op::name, extents, target)), word(seed), word(seed >> 32),
      word(first), word(first >> 32), word(last), word(last >> 32));
}

/// 0 to n - 1 in a random order, the same on every device. Two sorts by random words make ties as rare as
/// with 64 bits.
template <class Word = std::uint32_t, class = detail::instruction_set>
auto permutation(std::int64_t n, std::uint64_t seed, const device& target = default_device()) {
  const auto words = integers<Word>({2, n}, 0, std::int64_t{1} << 32, seed, target);
  const auto orders = detail::sorted_places("random::permutation", words, 1, false);
  return detail::as_indices(take(orders.slice(0), orders.slice(1), 0));
}

}  // namespace random
}  // namespace vkx
