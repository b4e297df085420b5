// A reduction inside an expression. It runs first, with its operand fused in, and becomes an input.
#pragma once

#include <limits>
#include <utility>

#include "vkx/cpu/fold.hpp"
#include "vkx/expr/axes.hpp"
#include "vkx/expr/nodes.hpp"
#include "vkx/expr/run_fold.hpp"
#include "vkx/ops/arithmetic.hpp"
#include "vkx/ops/basic.hpp"
#include "vkx/ops/reduction_steps.hpp"

namespace vkx::detail {

/// What folding no elements gives.
template <class Op, class T>
constexpr T identity_of() {
  using limits = std::numeric_limits<T>;
  if constexpr (std::same_as<Op, minimum_op>) {
    return limits::has_infinity ? limits::infinity() : limits::max();
  } else if constexpr (std::same_as<Op, maximum_op>) {
    return limits::has_infinity ? -limits::infinity() : limits::min();
  } else {
    return T(std::same_as<Op, multiply_op> ? 1 : 0);
  }
}

inline namespace VKX_ISA {

/// A reducer is an ordinary binary op, so it has no formula of its own.
template <class Op, class T, purpose Purpose>
inline constexpr reducer reducer_for = [] {
  reducer fold{nullptr, nullptr, nullptr,
               tracer_for<store_each<op_formula<Op, input_formula<T>, input_formula<T>>>, Purpose>()};
  if constexpr (Purpose == purpose::run) {
    fold.run_on_cpu = run_reduction;
    fold.fold_each_row = block_folder<Op, T>::each_row;
    fold.fold_each_column = block_folder<Op, T>::each_column;
  }
  return fold;
}();

template <class Op, class Formula>
VKX_FLATTEN void partial_fold_loop(const loop_arguments& arguments) {
  using T = typename Formula::value_type;
  using family = typename loop_port<store_each<Formula>>::family;
  port_for<store_each<Formula>> port(arguments);
  const auto count = static_cast<std::size_t>(arguments.count);
  std::byte* results = arguments.outputs[0];
  for (std::int64_t rows = arguments.rows;;
       port.next_row(arguments.row_steps), results += arguments.row_steps[0]) {
    for (std::int64_t written = 0; port.index < count; written += family::width) {
      auto total = in_memory<T, family>::repeat(identity_of<Op, T>());
      const std::size_t end = std::min(count, port.index + std::size_t{vectors_per_partial * family::width});
      do {
        port.read_ahead();
        total = Op::formula(total, Formula::evaluate(port, {}).lanes);
      } while (port.advance(end));
      in_memory<T, family>::store(results, written, total);
    }
    if (--rows == 0) return;
  }
}

template <class Op, class Formula>
inline constexpr kernel partial_fold_kernel{loop_port<store_each<Formula>>::family::width,
                                            partial_fold_loop<Op, Formula>, nullptr};

}  // namespace VKX_ISA

/// The node of an expression, with elements of type `T`.
template <class T, expression E>
auto as_type(const E& source) {
  if constexpr (std::same_as<value_type_t<E>, T>) {
    return as_node(source);
  } else {
    return apply_op<promote_op<T>>(source);
  }
}

/// `Operand` has a type that needs no widening.
template <class Op, class Operand>
struct reduce_node : expression_members<reduce_node<Op, Operand>, typename Operand::value_type> {
  using T = typename Operand::value_type;
  using formula = folded_formula<T>;
  static constexpr bool is_differentiated = Operand::is_differentiated;

  Operand operand;
  shared_reduction_shape how;

  reduce_node(Operand given, shared_reduction_shape planned)
      : operand(std::move(given)), how(std::move(planned)) {}

  const domain* space() const { return &how->result; }

  template <purpose Purpose>
  void bind(binder<Purpose>& next) const {
    static constexpr T identity = identity_of<Op, T>();
    const bound_nodes<Purpose, Operand> bound(unsettled{}, next.context, operand);
    launch work = bound.over(*operand.space(), {});
    if constexpr (Purpose == purpose::run && !stored_node<Operand> && std::floating_point<T>) {
      work.partial_fold = &partial_fold_kernel<Op, typename Operand::formula>;
    }
    *next.inputs++ =
        bind_reduction(next.context, work, reducer_for<Op, T, Purpose>, dtype_of<T>, *how, &identity);
  }
};

}  // namespace vkx::detail
