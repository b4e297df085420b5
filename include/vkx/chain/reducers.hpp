// What folding with an op compiles to. A reducer is an ordinary binary op, so it has no formula of its own.
#pragma once

#include <algorithm>
#include <limits>

#include "vkx/chain/kernels.hpp"
#include "vkx/codegen/fold_launch.hpp"
#include "vkx/cpu/fold.hpp"
#include "vkx/ops/arithmetic.hpp"
#include "vkx/ops/basic.hpp"
#include "vkx/ops/reduction_steps.hpp"
#include "vkx/primitives/reduce.hpp"

namespace vkx::detail {

template <class Op, class T>
inline constexpr T identity_of = [] {
  using limits = std::numeric_limits<T>;
  if constexpr (std::same_as<Op, first_best_op>) {
    return position{~0U, 0};
  } else if constexpr (std::same_as<Op, minimum_op>) {
    return limits::has_infinity ? limits::infinity() : limits::max();
  } else if constexpr (std::same_as<Op, maximum_op>) {
    return limits::has_infinity ? -limits::infinity() : limits::min();
  } else {
    return T(std::same_as<Op, multiply_op> ? 1 : 0);
  }
}();

template <class Op>
inline constexpr const char* fold_name = std::same_as<Op, add_op>        ? "sum"
                                         : std::same_as<Op, multiply_op> ? "prod"
                                         : std::same_as<Op, minimum_op>  ? "min"
                                         : std::same_as<Op, maximum_op>  ? "max"
                                                                         : Op::name;

inline namespace VKX_ISA {

template <class Op, class T>
using binary_formula = op_formula<Op, input_formula<T>, input_formula<T>>;

template <class Op, class T>
inline constexpr reducer reducer_for{fold_name<Op>,
                                     dtype_of<T>,
                                     &identity_of<Op, T>,
                                     block_folder<Op, T>::each_row,
                                     block_folder<Op, T>::each_column,
                                     trace_body<store_each<binary_formula<Op, T>>>,
                                     fold_in_passes};

template <class Op, class Formula>
VKX_FLATTEN void partial_fold_loop(const loop_arguments& arguments) {
  using T = typename Formula::value_type;
  using family = typename loop_port<store_each<Formula>>::family;
  typename port_for<store_each<Formula>>::room memory;
  port_for<store_each<Formula>> port(arguments, memory);
  const auto count = static_cast<std::size_t>(arguments.count);
  std::byte* results = arguments.outputs[0];
  for (std::int64_t rows = arguments.rows;;
       port.next_row(arguments.row_steps), results += arguments.row_steps[0]) {
    for (std::int64_t written = 0; port.index < count; written += family::width) {
      auto total = in_memory<T, family>::repeat(identity_of<Op, T>);
      const std::size_t end = std::min(count, port.index + std::size_t{vectors_per_partial * family::width});
      port.run_segments(end);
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

/// `T` needs no widening.
template <class T>
inline constexpr gradient_code gradient_code_for{&kernel_of<binary_formula<add_op, T>>,
                                                 &kernel_of<scalar_formula<T>>, &reducer_for<add_op, T>};

}  // namespace VKX_ISA
}  // namespace vkx::detail
