// Convolution as neural networks have it: a product of the weights with a view of the input's windows.
#pragma once

#include <cstdint>

#include "vkx/products/typed.hpp"

namespace vkx {

/// Each list has a number for each spatial axis, or one for all.
struct conv_options {
  shape stride = {1};
  shape padding = {0};  ///< Zeros, at both ends.
  shape dilation = {1};
  std::int64_t groups = 1;
};

namespace detail {

graph_value convolved(const product_type& type, factor_value x, const factor_value& w, conv_options options);

}  // namespace detail

/// PyTorch's conv1d and conv2d: `x` is [n, c, ...], and `w` is [out, c / groups, ...]. The weights are not
/// flipped.
template <expression X, expression W, class = detail::instruction_set>
auto conv(const X& x, const W& w, const conv_options& options = {}) {
  using product = detail::product_for<X, W>;
  return product::result(detail::convolved(product::type(), product::factor(x), product::factor(w), options));
}

}  // namespace vkx

#include VKX_DEFINITIONS("vkx/products/conv.ipp")
