// Printing expressions and sparse tensors.
#pragma once

#include <ostream>
#include <string>

#include "vkx/expr/tensor.hpp"
#include "vkx/sparse/tensor.hpp"

namespace vkx {
namespace detail {

/// The text of NumPy's str().
std::string array_text(const view& source);

}  // namespace detail

/// Evaluates the expression. Of a large one, only the edges are read back from the device.
template <expression E>
std::ostream& operator<<(std::ostream& out, const E& source) {
  return out << detail::array_text(elements_of(tensor<value_type_t<E>>(source)));
}

template <detail::sparse S>
std::ostream& operator<<(std::ostream& out, const S& s) {
  return out << detail::join({"shape ", s.shape(), ", indices\n"}) << s.indices() << "\nvalues\n"
             << s.values();
}

}  // namespace vkx

#ifndef VKX_DECLARES_ONLY
#include "vkx/io/array_text.hpp"
#endif
