// Gathers an element type's code for products, and brings expressions into the form in which they are
// multiplied.
#pragma once

#include <cstdint>
#include <type_traits>

#include "vkx/expr/fold.hpp"
#include "vkx/expr/tensor.hpp"
#include "vkx/products/contraction.hpp"
#include "vkx/products/cpu_kernels.hpp"

namespace vkx::detail {

/// That of the result.
template <class First, class... Rest>
struct common_element {
  using type = value_type_t<First>;
};
template <class First, class Second, class... Rest>
struct common_element<First, Second, Rest...>
    : common_element<tensor<typename signature_of<add_op, First, Second>::result>, Rest...> {};

template <class... E>
using common_element_t = typename common_element<E...>::type;

template <class T>
struct plus_product_body {
  static constexpr std::size_t output_count = 1;
  static void run(const auto& port) {
    store_element<T>(
        port, 0,
        math::plus_product(load_element<T>(port, 0), load_element<T>(port, 1), load_element<T>(port, 2)));
  }
};

inline namespace VKX_ISA {

template <class T>
inline constexpr product_code product_code_for{dtype_of<T>,
                                               panel_kernel<T>::width,
                                               panel_kernel<T>::strip_rows,
                                               panel_kernel<T>::by_vectors,
                                               thin_kernels<T>::multiply_lanes,
                                               thin_kernels<T>::matrix_by_vector,
                                               thin_kernels<T>::vector_by_matrix,
                                               trace_body<plus_product_body<T>>,
                                               fused_reduction<add_op, binary_formula<multiply_op, T>>()};

template <class T, origin From>
graph_value conjugate(const graph_value& x) {
  return forget(slope::toward(rule_operand<T, From>(x)));
}

/// The product of expressions whose result has elements of `T`.
template <class T, class... E>
struct product_of {
  using term = number_t<T>;
  using inputs = joined_inputs<typename chain_t<const E&>::inputs...>;

  static constexpr product_type type() {
    if constexpr (inputs::moves && kind_of<T> >= kind::floating) {
      return {&product_code_for<term>, &gradient_code_for<term>,
              conjugate<term, std::max(inputs::from, origin::graph)>};
    } else {
      return {&product_code_for<term>};
    }
  }

  template <class Operand>
  static graph_value widened(const Operand& source) {
    return forget(as_type<term>(as_chain(source)));
  }

  /// A narrow operand stays narrow in memory, and is widened as it is read.
  template <class Operand>
  static factor_value factor(const Operand& source, const shape& labels = {}) {
    using own = value_type_t<Operand>;
    if constexpr (std::same_as<number_t<own>, term> && !std::same_as<own, term>) {
      return {forget(as_chain(source)), labels, &kernel_of<op_formula<promote_op<term>, input_formula<own>>>};
    } else {
      return {widened(source), labels};
    }
  }

  static auto result(graph_value sums) {
    return as_type<T>(leaf<typename inputs::template result<term>>(std::move(sums)));
  }
};

}  // namespace VKX_ISA

template <class... E>
using product_for = product_of<common_element_t<E...>, E...>;

}  // namespace vkx::detail
