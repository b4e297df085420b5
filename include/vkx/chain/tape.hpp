// The reverse sweep through a chain, as a kernel body. A tape is built in registers on the way forward and
// consumed on the way back, so nothing is stored and nothing is computed twice. The kernel's outputs are the
// gradients of the chain's inputs.
#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <tuple>
#include <utility>

#include "vkx/chain/dual.hpp"
#include "vkx/chain/formula.hpp"

namespace vkx::detail {

struct sweep_input {
  dtype gradient_type;
  int gradient;  ///< Which of the gradients it adds to, or -1 for a constant.
};

/// The inputs of a sweep's chain.
template <sweep_input... Inputs>
struct sweep_inputs {
  static constexpr std::array<sweep_input, sizeof...(Inputs)> each{Inputs...};
  static constexpr auto gradient_count = static_cast<std::size_t>(std::max({Inputs.gradient...}) + 1);

  static constexpr dtype type_of_gradient(std::size_t number) {
    std::size_t first = 0;
    while (each[first].gradient != static_cast<int>(number)) ++first;
    return each[first].gradient_type;
  }

  /// Whether a gradient flows into any of `count` inputs.
  static constexpr bool move(std::size_t first, std::size_t count) {
    bool any = false;
    for (std::size_t i = first; i < first + count; ++i) any = any || each[i].gradient >= 0;
    return any;
  }
};

/// The tape of a constant or of an input. The formula's inputs start at `First`.
template <class Formula, class Inputs, std::size_t First, class Family>
struct tape {
  static constexpr bool is_linear = true;

  slope_value<typename Formula::value_type, Family> value;

  VKX_INLINE tape(const auto& port, slots at) : value(Formula::evaluate(port, at).lanes) {}

  VKX_INLINE void backward(const auto& gradient, auto& totals) const {
    auto& total = std::get<Inputs::each[First].gradient>(totals);
    total = total + gradient.lanes;
  }
};

/// std::tuple would do, but compiles several times slower when nested.
template <std::size_t I, class Tape>
struct operand_tape {
  Tape own;
};

/// The tapes of an op's operands, each built in place.
template <class Inputs, std::size_t First, class Family, class Positions, class... Operands>
struct operand_tapes;

template <class Inputs, std::size_t First, class Family, std::size_t... I, class... Operands>
struct operand_tapes<Inputs, First, Family, std::index_sequence<I...>, Operands...>
    : operand_tape<I, tape<Operands, Inputs, First + slots_before<I, Operands...>.inputs, Family>>... {
  template <std::size_t Index, class Operand>
  using tape_of = tape<Operand, Inputs, First + slots_before<Index, Operands...>.inputs, Family>;

  static constexpr std::array<bool, sizeof...(I)> move{
      Inputs::move(First + slots_before<I, Operands...>.inputs, Operands::uses.inputs)...};
  static constexpr bool are_linear = (tape_of<I, Operands>::is_linear && ...);

  VKX_INLINE operand_tapes(const auto& port, slots at)
      : operand_tape<I, tape_of<I, Operands>>{{port, at + slots_before<I, Operands...>}}... {}

  VKX_INLINE auto with_values(const auto& use) const {
    return use(this->operand_tape<I, tape_of<I, Operands>>::own.value...);
  }

  /// Sends `gradient_of(index)` into each operand that moves, unless that is a flat slope.
  VKX_INLINE void backward(const auto& gradient_of, auto& totals) const {
    (backward_into<I, Operands>(gradient_of, totals), ...);
  }

 private:
  template <std::size_t Index, class Operand>
  VKX_INLINE void backward_into(const auto& gradient_of, auto& totals) const {
    if constexpr (move[Index]) {
      const auto gradient = gradient_of(std::integral_constant<std::size_t, Index>{});
      if constexpr (!flat<decltype(gradient)>) {
        this->operand_tape<Index, tape_of<Index, Operand>>::own.backward(
            gradient_for<typename Operand::value_type>(gradient), totals);
      }
    }
  }
};

template <class Op, class... Operands, class Inputs, std::size_t First, class Family>
  requires(Inputs::move(First, op_formula<Op, Operands...>::uses.inputs))
struct tape<op_formula<Op, Operands...>, Inputs, First, Family> {
  using tapes = operand_tapes<Inputs, First, Family, std::index_sequence_for<Operands...>, Operands...>;

  /// Whether the gradients do not depend on the inputs that move.
  static constexpr bool is_linear =
      tapes::are_linear && Op::is_linear((tapes::move.front() ? 1U : 0U) | (tapes::move.back() ? 2U : 0U));

  tapes operands;
  slope_value<typename op_formula<Op, Operands...>::value_type, Family> value;

  VKX_INLINE tape(const auto& port, slots at)
      : operands(port, at), value(operands.with_values([](const auto&... x) VKX_INLINE_LAMBDA {
          return literal_algebra<Family>::template apply<Op>(x...);
        })) {}

  VKX_INLINE void backward(const auto& gradient, auto& totals) const {
    auto slopes =
        operands.with_values([&](const auto&... x) VKX_INLINE_LAMBDA { return slopes_of<Op>(value, x...); });
    const auto gradient_of = [&](auto index) VKX_INLINE_LAMBDA {
      const auto& own = slope::of_operand<index()>(slopes);
      if constexpr (flat<decltype(own)>) {
        return own;
      } else {
        return slope::pull(own, gradient);
      }
    };
    operands.backward(gradient_of, totals);
  }
};

template <class Function, class... Operands, class Inputs, std::size_t First, class Family>
  requires(Inputs::move(First, map_formula<Function, Operands...>::uses.inputs))
struct tape<map_formula<Function, Operands...>, Inputs, First, Family> {
  using formula = map_formula<Function, Operands...>;
  using T = typename formula::value_type;
  using tapes = operand_tapes<Inputs, First, Family, std::index_sequence_for<Operands...>, Operands...>;

  static constexpr bool is_linear = false;

  /// An operand that moves does so in one real direction, or in two if it is complex.
  static constexpr std::size_t directions(std::size_t operand) {
    constexpr std::array<std::size_t, sizeof...(Operands)> parts{
        (complex_element<typename Operands::value_type> ? 2U : 1U)...};
    return tapes::move[operand] ? parts[operand] : 0;
  }

  static constexpr std::size_t directions_before(std::size_t operand) {
    return operand == 0 ? 0 : directions(operand - 1) + directions_before(operand - 1);
  }

  template <class U>
  using moving = dual<U, Family, directions_before(sizeof...(Operands))>;

  tapes operands;
  moving<T> result;
  slope_value<T, Family> value;

  VKX_INLINE tape(const auto& port, slots at)
      : operands(port, at + formula::own),
        result(operands.with_values([&](const auto&... x) VKX_INLINE_LAMBDA {
          return call(formula::function(port, at), std::index_sequence_for<Operands...>{}, x...);
        })),
        value(result.lanes) {}

  VKX_INLINE void backward(const auto& gradient, auto& totals) const {
    const auto along = [&](std::size_t direction) VKX_INLINE_LAMBDA {
      const slope_value<compute_t<T>, Family> rate(result.rates[direction]);
      return gradient_for<real_t<T>>(slope::pull(rate, gradient));
    };
    const auto gradient_of = [&](auto index) VKX_INLINE_LAMBDA {
      constexpr std::size_t first = directions_before(index());
      if constexpr (directions(index()) == 1) {
        return along(first);
      } else {
        return vkx::make_complex(along(first), along(first + 1));
      }
    };
    operands.backward(gradient_of, totals);
  }

 private:
  template <std::size_t I, class U>
  VKX_INLINE static moving<U> seeded(const lane_value<U, Family>& x) {
    moving<U> seed(x);
    if constexpr (directions(I) == 1) seed.rates[directions_before(I)] = 1;
    if constexpr (directions(I) == 2) {
      seed.rates[directions_before(I)].re = 1;
      seed.rates[directions_before(I) + 1].im = 1;
    }
    return seed;
  }

  template <std::size_t... I>
  VKX_INLINE static auto call(const Function& function, std::index_sequence<I...> /*positions*/,
                              const auto&... x) {
    return function(seeded<I>(x)...);
  }
};

/// Stores the gradients, and after them the chain's value if `KeepsValue`.
template <class Formula, class Inputs, class Upstream, bool KeepsValue,
          class Numbers = std::make_index_sequence<Inputs::gradient_count>>
struct sweep_body;

template <class Formula, class Inputs, class Upstream, bool KeepsValue, std::size_t... I>
struct sweep_body<Formula, Inputs, Upstream, KeepsValue, std::index_sequence<I...>> {
  static constexpr slots uses = Formula::uses + Upstream::uses + slots{.ops = 1};
  static constexpr std::size_t output_count = sizeof...(I) + (KeepsValue ? 1 : 0);
  static constexpr std::array<dtype, output_count> output_types = [] {
    std::array<dtype, output_count> types{Inputs::type_of_gradient(I)...};
    if (KeepsValue) types.back() = dtype_of<typename Formula::value_type>;
    return types;
  }();

  static constexpr void name_ops(const char**& next) {
    Upstream::name_ops(next);
    Formula::name_ops(next);
    *next++ = "(and back)";
  }

  template <class Port>
  VKX_INLINE static void run(const Port& port) {
    using family = typename Port::family;
    tape<Formula, Inputs, 0, family> forward(port, {});
    std::tuple totals{math::zeros<lanes_of<type_of<output_types[I]>, family>>()...};
    forward.backward(
        slope_value<typename Upstream::value_type, family>(Upstream::evaluate(port, Formula::uses).lanes),
        totals);
    (store_element<type_of<output_types[I]>>(port, I, std::get<I>(totals)), ...);
    if constexpr (KeepsValue)
      store_element<typename Formula::value_type>(port, sizeof...(I), forward.value.lanes);
  }
};

}  // namespace vkx::detail
