// Einstein's notation. Operands are multiplied two at a time, the pair with the smallest result first.
#pragma once

#include <array>
#include <string_view>

#include "vkx/products/typed.hpp"

namespace vkx {
namespace detail {

struct einsum_operand {
  factor_value stored;
  graph_value widened;  ///< The same in the type of the terms.
};

graph_value einstein_sum(const product_type& type, std::string_view given,
                         array_ref<const einsum_operand> operands);

}  // namespace detail

/// NumPy's, such as `einsum("bij,bjk->bik", a, b)`. `...` stands for axes that broadcast.
template <expression... E, class = detail::instruction_set>
  requires(sizeof...(E) > 0)
auto einsum(std::string_view subscripts, const E&... operands) {
  using product = detail::product_for<E...>;
  const std::array<detail::einsum_operand, sizeof...(E)> all{
      {{product::factor(operands), product::widened(operands)}...}};
  return product::result(detail::einstein_sum(product::type(), subscripts, all));
}

}  // namespace vkx

#include VKX_DEFINITIONS("vkx/products/einsum.ipp")
