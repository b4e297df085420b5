// Printing expressions and sparse tensors.
#pragma once

#include <ostream>
#include <string>

#include "vkx/expr/tensor.hpp"
#include "vkx/io/array_text.hpp"
#include "vkx/sparse/tensor.hpp"

namespace vkx {

/// Evaluates the expression. Of a large one, only the edges are read back from the device.
template <expression E>
std::ostream& operator<<(std::ostream& out, const E& source) {
  return out << detail::array_text(elements_of(for_host(source)));
}

template <detail::sparse S>
std::ostream& operator<<(std::ostream& out, const S& s) {
  return out << detail::join({"shape ", s.shape(), ", indices\n"}) << s.indices() << "\nvalues\n"
             << s.values();
}

}  // namespace vkx
