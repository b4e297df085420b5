// Ops that only the reductions use.
#pragma once

#include <cstdint>
#include <limits>

#include "vkx/math/bits.hpp"
#include "vkx/math/complex_arithmetic.hpp"
#include "vkx/math/element.hpp"
#include "vkx/math/exponential.hpp"
#include "vkx/math/order_key.hpp"
#include "vkx/ops/slopes.hpp"

namespace vkx::detail {

/// Whether `x` is the extreme value that a fold gave, which is NaN if any element is.
struct matches_op : predicate_op<takes::ordered> {
  static constexpr auto name = "argmax";
  template <class V>
  VKX_INLINE static auto formula(const V& x, const V& extreme) {
    if constexpr (real_lanes<V>) {
      return x == extreme || math::isnan(x);
    } else {
      return x == extreme;
    }
  }
};

/// A position as an index where the condition holds, and elsewhere an index that no minimum picks.
struct index_if_op : basic_op<takes::integers> {
  static constexpr auto name = "argmax";
  static constexpr std::size_t conditions = 1;
  static constexpr dtype result_dtype(dtype /*operand*/) { return dtype::int64; }
  VKX_INLINE static auto formula(const auto& condition, const auto& words) {
    const auto index = convert<std::int64_t>(words.high) << 32 | convert<std::int64_t>(words.low);
    return select(condition, index, std::numeric_limits<std::int64_t>::max());
  }
};

/// A value of up to 32 bits and its position, as a pair whose upper word is highest for the extreme value.
template <bool IsLeast>
struct ranked_op : basic_op<takes::ordered> {
  static constexpr auto name = "rank";
  template <class V, class Word>
  VKX_INLINE static word_pair<Word> formula(const V& x, const word_pair<Word>& place) {
    Word rank = math::order_key(x);
    if constexpr (IsLeast) rank = ~rank;
    if constexpr (IsLeast && real_lanes<V>) rank = select(math::isnan(x), ~Word(0), rank);
    return {place.low, rank};
  }
};

template <bool IsLeast, operand_type Value, operand_type Place>
struct signature<ranked_op<IsLeast>, Value, Place> {
  template <std::size_t I>
  using operand = type_of<I == 0 ? Value.type : Place.type>;
  using result = position;
};

/// Of two such pairs, the one of higher rank, or else the earlier.
struct first_best_op : basic_op<takes::integers> {
  static constexpr auto name = "argmax";
  VKX_INLINE static auto formula(const auto& a, const auto& b) {
    return select(a.high > b.high || (a.high == b.high && a.low < b.low), a, b);
  }
};

struct finite_or_zero_op : basic_op<takes::floats> {
  static constexpr auto name = "logsumexp";
  VKX_INLINE static auto formula(const auto& x) { return select(math::isfinite(x), x, 0); }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return isfinite(x); }
};

/// e^x times a constant, which the division by the weights' sum removes.
struct softmax_weight_op : basic_op<takes::floats> {
  static constexpr auto name = "softmax";
  static constexpr int latency = 16;
  VKX_INLINE static auto formula(const auto& x) { return math::raised_exp(x); }
  VKX_INLINE static auto slopes(const auto& /*x*/, const auto& y) { return y; }
};

struct squared_magnitude_op : basic_op<takes::floats | takes::complexes> {
  static constexpr auto name = "var";
  static constexpr dtype result_dtype(dtype operand) { return real_dtype(operand); }
  template <class V>
  VKX_INLINE static auto formula(const V& x) {
    if constexpr (real_lanes<V>) {
      return x * x;
    } else {
      return math::norm(x);
    }
  }
  VKX_INLINE static auto slopes(const auto& x, const auto& /*y*/) { return slope::toward(x + x); }
};

}  // namespace vkx::detail
