// Many ops in one kernel, which compiles far faster than a kernel for each.
#pragma once

#include <array>
#include <cstddef>
#include <tuple>
#include <vector>

#include "tests/support/test.hpp"

namespace test {

/// Inside `map`: the value whose place in the list is `row`, in the type of the first.
auto choose(const auto& row, const auto& first, const auto&... rest) {
  auto chosen = first;
  float place = 0;
  ((chosen = where(row == ++place, rest, chosen)), ...);
  return chosen;
}

/// `ops(row, operands[i]...)` for each row and each i, in that order.
auto tabulate(const auto& ops, std::size_t rows, const auto&... operands) {
  return vkx::eval(vkx::map(ops, vkx::arange<float>(rows).unsqueeze(1), vkx::from_host(operands)...))
      .to_vector();
}

/// The first values of all pairs, and the second ones.
template <class T>
std::array<std::vector<T>, 2> all_pairs(const std::vector<T>& values) {
  std::array<std::vector<T>, 2> pairs;
  for (const T first : values) {
    pairs[0].insert(pairs[0].end(), values.size(), first);
    pairs[1].insert(pairs[1].end(), values.begin(), values.end());
  }
  return pairs;
}

/// `eval` for expressions of one shape, without the kernels that `eval` keeps ready for unequal shapes.
auto together(const auto&... expressions) {
  std::tuple results{vkx::empty_like(expressions)...};
  std::apply([&](const auto&... targets) { vkx::tie(targets...).assign(expressions...); }, results);
  return results;
}

/// NaN matches NaN, and 0 does not match -0.
inline bool is_same(double a, double b) {
  return std::isnan(a) ? std::isnan(b) : a == b && std::signbit(a) == std::signbit(b);
}

}  // namespace test
