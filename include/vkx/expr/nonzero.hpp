// The places where a mask holds.
#pragma once

#include <cstdint>

#include "vkx/expr/tensor.hpp"
#include "vkx/ops/cast.hpp"

namespace vkx {
namespace detail {

/// The result's shape depends on the data, so the host has to wait for the mask anyway, and lists it there.
view true_places(const view& mask);

}  // namespace detail

/// The indices of the elements that are not zero,
/// in row-major order, as the columns of a [rank, count] tensor.
template <expression E>
tensor<std::int64_t> nonzero(const E& mask) {
  const auto listed = [](const tensor<bool>& flags) {
    return tensor<std::int64_t>(detail::share(detail::true_places(elements_of(flags))));
  };
  if constexpr (std::same_as<value_type_t<E>, bool>) {
    return listed(mask);
  } else {
    return listed(vkx::cast<bool>(mask));
  }
}

}  // namespace vkx

#include VKX_DEFINITIONS("vkx/expr/nonzero.ipp")
