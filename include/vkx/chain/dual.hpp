// Values that carry their own derivatives. They are how a gradient gets through the lambda of a `map`,
// whose local variables a reverse sweep cannot see.
#pragma once

#include <array>
#include <cstddef>
#include <utility>

#include "vkx/chain/chain_rule.hpp"
#include "vkx/ops/lane_value.hpp"

namespace vkx::detail {

template <class Family, std::size_t Directions>
struct dual_algebra;

/// Every value in the lambda is one of these, so that a local variable keeps its type when assigned.
template <class T, class Family, std::size_t Directions>
struct dual : in_place_operators<dual<T, Family, Directions>> {
  using value_type = T;
  using algebra = dual_algebra<Family, Directions>;

  lanes_of<T, Family> lanes;
  /// The rate of change along each real direction in which the lambda's operands can move.
  std::array<lanes_of<T, Family>, kind_of<T> >= kind::floating ? Directions : 0> rates;

  VKX_INLINE explicit dual(const lane_value<T, Family>& constant) : lanes(constant.lanes) {
    if constexpr (kind_of<T> >= kind::floating) {
      VKX_UNROLL
      for (auto& rate : rates) rate = math::zeros<lanes_of<T, Family>>();
    }
  }

  template <class Value>
  VKX_INLINE static dual<typename Value::value_type, Family, Directions> variable(const Value& start) {
    return dual<typename Value::value_type, Family, Directions>(start);
  }

  void change_lanes(const auto& change) {
    lanes = for_fields(lanes, change);
    for (auto& rate : rates) rate = for_fields(rate, change);
  }
};

template <class Family, std::size_t Directions>
struct dual_algebra : lane_algebra<Family> {
  template <class Op, class... Values>
  VKX_INLINE static auto apply(const Values&... x) {
    const auto y = literal_algebra<Family>::template apply<Op>(plain(x)...);
    using T = typename decltype(y)::value_type;
    dual<T, Family, Directions> result(y);
    if constexpr (kind_of<T> >= kind::floating && (moves<Values> || ...)) {
      const auto slopes = slopes_of<Op>(y, plain(x)...);
      [&]<std::size_t... I>(std::index_sequence<I...>) VKX_INLINE_LAMBDA {
        using types = signature_of<Op, Values...>;
        (add_rates<typename types::template operand<I>>(result, slope::of_operand<I>(slopes), x), ...);
      }(std::index_sequence_for<Values...>{});
    }
    return result;
  }

 private:
  /// Scalars in the lambda stay plain values.
  template <class Value>
  static constexpr bool moves = std::same_as<typename Value::algebra, dual_algebra> &&
                                kind_of<typename Value::value_type> >= kind::floating;

  template <class Value>
  VKX_INLINE static auto plain(const Value& x) {
    return slope_value<typename Value::value_type, Family>(x.lanes);
  }

  template <class Promoted, class Result, class Slope, class Value>
  VKX_INLINE static void add_rates(Result& result, const Slope& own, const Value& x) {
    if constexpr (moves<Value> && !flat<Slope>) {
      VKX_UNROLL
      for (std::size_t k = 0; k < Directions; ++k) {
        const slope_value<compute_t<typename Value::value_type>, Family> rate(x.rates[k]);
        const auto change = slope::push(own, gradient_for<Promoted>(rate));
        result.rates[k] = result.rates[k] + gradient_for<typename Result::value_type>(change).lanes;
      }
    }
  }
};

}  // namespace vkx::detail
