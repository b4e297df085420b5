// Random numbers as lazy expressions: an op on each element's own position and the seed.
#pragma once

#include <cstdint>
#include <type_traits>
#include <utility>

#include "vkx/expr/tensor.hpp"
#include "vkx/math/philox.hpp"

namespace vkx {
namespace detail {

/// It is also a word of the counter, so that two distributions with one seed are independent.
enum class distribution : std::uint8_t { uniform, normal };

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

}  // namespace random
}  // namespace vkx
