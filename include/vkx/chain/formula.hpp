// An expression without its data: a pure type that says what to do with a kernel's arguments.
// Views are applied to the inputs, so expressions that differ only in those share one kernel.
#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <utility>

#include "vkx/codegen/trace.hpp"
#include "vkx/lanes/isa.hpp"
#include "vkx/ops/lane_value.hpp"

namespace vkx::detail {

/// How many arguments a formula takes, or how many come before its own.
struct slots {
  std::size_t inputs = 0;
  std::size_t scalars = 0;
  std::size_t functions = 0;
  std::size_t ops = 0;
  int widest_bytes = 0;
  int widest_lane = 0;              ///< In bytes too. The parts of a complex number have a lane each.
  std::uint64_t folded_inputs = 0;  ///< A bit for each of the first 64 inputs that a reduction made.
  int latency = 0;                  ///< Of the longest run of ops that wait for each other.

  constexpr std::size_t folded_count() const {
    return static_cast<std::size_t>(std::popcount(folded_inputs));
  }
  constexpr bool is_all_folded() const { return inputs > 0 && folded_count() == inputs; }

  friend constexpr slots operator+(const slots& a, const slots& b) {
    return {a.inputs + b.inputs,
            a.scalars + b.scalars,
            a.functions + b.functions,
            a.ops + b.ops,
            std::max(a.widest_bytes, b.widest_bytes),
            std::max(a.widest_lane, b.widest_lane),
            a.folded_inputs | (a.inputs < 64 ? b.folded_inputs << a.inputs : 0),
            std::max(a.latency, b.latency)};
  }
};

template <class T>
inline constexpr slots width_of{.widest_bytes = facts(dtype_of<T>).bytes,
                                .widest_lane = facts(dtype_of<T>).bytes / (complex_element<T> ? 2 : 1)};

/// The arguments of the first `Count` formulas.
template <std::size_t Count, class... Formulas>
inline constexpr slots slots_before = [] {
  slots sum;
  [[maybe_unused]] std::size_t index = 0;
  ((sum = index++ < Count ? sum + Formulas::uses : sum), ...);
  return sum;
}();

// Every formula has one of these leaves. So whatever is instantiated on a chain has a symbol for each
// instruction set, and the linker cannot give one file the kernel of another.
inline namespace VKX_ISA {

template <class T>
struct input_formula {
  using value_type = T;
  static constexpr slots uses = slots{.inputs = 1} + width_of<T>;

  static constexpr void name_ops(const char**& /*next*/) {}

  template <class Port>
  VKX_INLINE static auto evaluate(const Port& port, slots at) {
    return lane_value<T, typename Port::family>(load_element<T>(port, at.inputs));
  }
};

template <class Formula, class Port>
concept hoisted_by = Port::hoists && Formula::uses.is_all_folded();

/// An input that a reduction made.
template <class T>
struct folded_formula : input_formula<T> {
  static constexpr slots uses = slots{.folded_inputs = 1} + input_formula<T>::uses;

  template <class Port>
  VKX_INLINE static auto evaluate(const Port& port, slots at) {
    if constexpr (hoisted_by<folded_formula, Port>) {
      return port.template hoisted<input_formula<T>>(at);
    } else {
      return input_formula<T>::evaluate(port, at);
    }
  }
};

template <class Formula>
concept bare_input = std::derived_from<Formula, input_formula<typename Formula::value_type>>;

template <class T>
struct scalar_formula {
  using value_type = T;
  static constexpr slots uses = slots{.scalars = 1} + width_of<T>;

  static constexpr void name_ops(const char**& /*next*/) {}

  template <class Port>
  VKX_INLINE static auto evaluate(const Port& port, slots at) {
    using family = typename Port::family;
    return lane_value<T, family>(assemble_scalar<T, family>(
        [&]<class V>(std::type_identity<V>, std::size_t part)
            VKX_INLINE_LAMBDA { return port.template scalar<V>(at.scalars, part); }));
  }
};

}  // namespace VKX_ISA

/// Calls `use` with the values of several formulas whose arguments follow each other from `at`.
template <class... Formulas, class Port, class Use, std::size_t... I>
VKX_INLINE auto with_values(const Port& port, slots at, const Use& use,
                            std::index_sequence<I...> /*positions*/) {
  return use(Formulas::evaluate(port, at + slots_before<I, Formulas...>)...);
}

/// Whether a CPU loop has computed the formula in a segment before (see `fission.hpp`).
template <class Formula, class Port>
concept split_off_by = Port::template has_segment<Formula>;

template <class Op, class... Operands>
struct op_formula {
  using types = signature<Op, operand_type{dtype_of<typename Operands::value_type>, false}...>;
  using value_type = typename types::result;
  using operands = type_list<Operands...>;
  static constexpr slots before_operands{};
  static constexpr int operand_latency = (Operands::uses + ...).latency;
  static constexpr slots uses =
      ((slots{.ops = 1, .latency = operand_latency + Op::latency} + width_of<value_type>)+... +
       Operands::uses);

  static constexpr void name_ops(const char**& next) {
    (Operands::name_ops(next), ...);
    *next++ = Op::name;
  }

  /// `IsSegment` is for the segment that computes it.
  template <bool IsSegment = false, class Port>
  VKX_INLINE static auto evaluate(const Port& port, slots at) {
    if constexpr (hoisted_by<op_formula, Port>) {
      return port.template hoisted<op_formula>(at);
    } else if constexpr (!IsSegment && split_off_by<op_formula, Port>) {
      return port.template segment_value<op_formula>(at);
    } else {
      const auto apply = [](const auto&... x) VKX_INLINE_LAMBDA {
        return lane_algebra<typename Port::family>::template apply<Op>(x...);
      };
      return with_values<Operands...>(port, at, apply, std::index_sequence_for<Operands...>{});
    }
  }
};

/// The lambda of a `map`, applied to its operands.
template <class Function, class... Operands>
struct map_formula {
  template <class Family>
  using result = std::remove_cvref_t<
      std::invoke_result_t<const Function&, lane_value<typename Operands::value_type, Family>...>>;
  static_assert(
      operand<result<trace_family>> && requires(result<trace_family> value) { value.lanes; },
      "map's lambda must return one value made from its arguments");

  using value_type = typename result<trace_family>::value_type;
  static constexpr slots own{.functions = 1, .ops = 1};
  using operands = type_list<Operands...>;
  static constexpr slots before_operands = own;
  static constexpr int operand_latency = (Operands::uses + ...).latency;
  // What is inside is unknown, but a lambda is seldom trivial.
  static constexpr slots uses =
      ((own + slots{.latency = operand_latency + 16} + width_of<value_type>)+... + Operands::uses);

  static constexpr void name_ops(const char**& next) {
    (Operands::name_ops(next), ...);
    *next++ = "map";
  }

  template <class Port>
  VKX_INLINE static const Function& function(const Port& port, slots at) {
    return *static_cast<const Function*>(port.function(at.functions));
  }

  template <bool IsSegment = false, class Port>
  VKX_INLINE static auto evaluate(const Port& port, slots at) {
    if constexpr (!IsSegment && split_off_by<map_formula, Port>) {
      return port.template segment_value<map_formula>(at);
    } else {
      const auto call = [&](auto... x) VKX_INLINE_LAMBDA { return function(port, at)(std::move(x)...); };
      return with_values<Operands...>(port, at + own, call, std::index_sequence_for<Operands...>{});
    }
  }
};

/// A kernel body that stores each formula in its own output.
template <class... Formulas>
struct store_each {
  using operands = type_list<Formulas...>;
  static constexpr slots before_operands{};
  static constexpr slots uses = (Formulas::uses + ...);
  static constexpr std::size_t output_count = sizeof...(Formulas);
  static constexpr std::array<dtype, output_count> output_types{dtype_of<typename Formulas::value_type>...};

  static constexpr void name_ops(const char**& next) { (Formulas::name_ops(next), ...); }

  template <class Port>
  VKX_INLINE static void run(const Port& port) {
    // Every value is there before the first store, as an output may be an input too.
    const auto store = [&]<class... Values>(const Values&... values) VKX_INLINE_LAMBDA {
      std::size_t output = 0;
      (store_element<typename Values::value_type>(port, output++, values.lanes), ...);
    };
    with_values<Formulas...>(port, {}, store, std::index_sequence_for<Formulas...>{});
  }
};

}  // namespace vkx::detail
