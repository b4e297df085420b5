// A loop inside `map`, which each element leaves on its own. SIMD lanes go round until the last has finished,
// and keep their state from then on; a shader has a real loop.
#pragma once

#include <cstdint>
#include <tuple>
#include <type_traits>
#include <utility>

#include "vkx/core/error.hpp"
#include "vkx/ops/lane_value.hpp"
#include "vkx/ops/logic.hpp"

namespace vkx {
namespace detail {

/// `x` as a variable of type `T`, which can hold whatever is made from values like `Model`.
template <class T, class Model, class X>
VKX_INLINE auto loop_variable(const Model& model, const X& x) {
  if constexpr (scalar<X>) {
    return model.variable(strengthen<typename Model::algebra, T>("while_loop", x));
  } else {
    return model.variable(slope::as<T>(x));
  }
}

VKX_INLINE const auto& first_operand(const auto& first, const auto&... rest) {
  if constexpr (operand<decltype(first)>) {
    return first;
  } else {
    return first_operand(rest...);
  }
}

template <class... State>
struct loop_state : std::tuple<State...> {
  using std::tuple<State...>::tuple;

  VKX_INLINE auto applied(const auto& function) const {
    return std::apply(function, static_cast<const std::tuple<State...>&>(*this));
  }

  VKX_INLINE auto holds(const auto& condition) const { return slope::as<bool>(applied(condition)); }

  /// The body gives a tuple, or for one variable just its value. Each keeps its type.
  VKX_INLINE loop_state after(const auto& body) const {
    const auto typed = [&](const auto&... next) VKX_INLINE_LAMBDA {
      static_assert(sizeof...(next) == sizeof...(State),
                    "while_loop's body must return a std::tuple of the whole state");
      return loop_state(loop_variable<typename State::value_type>(std::get<0>(*this), next)...);
    };
    const auto result = applied(body);
    if constexpr (operand<decltype(result)>) {
      return typed(result);
    } else {
      return std::apply(typed, result);
    }
  }

  VKX_INLINE void take_where(const auto& is_active, const loop_state& next) {
    [&]<std::size_t... I>(std::index_sequence<I...>) VKX_INLINE_LAMBDA {
      ((std::get<I>(*this) = apply_op<where_op>(is_active, std::get<I>(next), std::get<I>(*this))), ...);
    }(std::index_sequence_for<State...>{});
  }

  /// Replaces each lane by `change` of it.
  void change_lanes(const auto& change) {
    std::apply([&](State&... each) { (each.change_lanes(change), ...); },
               static_cast<std::tuple<State...>&>(*this));
  }
};

template <class Family, class State>
void trace_loop(State& state, const auto& condition, const auto& body, std::uint32_t limit) {
  typename Family::loop_recorder loop(limit);
  state.change_lanes([&](const auto& initial) { return loop.carried(initial); });
  const auto goes_on = state.holds(condition).lanes;
  state.after(body).change_lanes([&](const auto& next) { return loop.carry(next); });
  loop.close(goes_on);
  state.change_lanes([&](const auto& variable) { return loop.result(variable); });
}

/// A gradient through a `lazy<T>` makes nodes of every turn.
inline constexpr std::int64_t most_unrolled_turns = 10000;

}  // namespace detail

/// While `condition(state...)` holds, and at most `limit` times, replaces the state by `body(state...)`.
/// Returns the state as a tuple. A C++ scalar in it keeps its own type.
template <class Condition, class Body, class... Start>
  requires detail::operands<Start...>
VKX_INLINE auto while_loop(const Condition& condition, const Body& body, std::int64_t limit,
                           const Start&... start) {
  using namespace detail;
  const auto& model = first_operand(start...);
  static_assert(
      requires { model.variable(model); }, "while_loop works on single values: call it inside vkx::map");
  if (limit < 0 || limit > INT32_MAX)
    fail<value_error>("while_loop", "the limit must be from 0 to 2^31 - 1, not ", limit);
  using state_type =
      loop_state<decltype(loop_variable<type_of<operand_type_of<Start>().type>>(model, start))...>;
  state_type state(loop_variable<type_of<operand_type_of<Start>().type>>(model, start)...);
  if constexpr (!requires { model.lanes; }) {
    if (limit > most_unrolled_turns)
      fail<value_error>("while_loop", "a gradient through a lazy<T> allows a limit of ", most_unrolled_turns,
                        ", not ", limit, ": differentiate with auto arguments");
    for (std::int64_t turn = 0; turn < limit; ++turn)
      state.take_where(state.holds(condition), state.after(body));
  } else if constexpr (decltype(model.lanes)::family::is_traced) {
    trace_loop<typename decltype(model.lanes)::family>(state, condition, body,
                                                       static_cast<std::uint32_t>(limit));
  } else {
    for (std::int64_t turn = 0; turn < limit; ++turn) {
      const auto is_active = state.holds(condition);
      if (!decltype(model.lanes)::family::any(is_active.lanes)) break;
      state.take_where(is_active, state.after(body));
    }
  }
  return state.applied([](const auto&... each) VKX_INLINE_LAMBDA { return std::tuple{each...}; });
}

}  // namespace vkx
