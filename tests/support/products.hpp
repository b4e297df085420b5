// What the tests of products share.
#pragma once

#include "tests/support/test.hpp"

namespace test {

/// Whole numbers from -4 to 3, so that no order of summing rounds.
template <class T = float>
vkx::tensor<T> whole_numbers(const vkx::shape& extents, unsigned seed = 1) {
  const auto some = [&](unsigned own) {
    return vkx::floor(8 * vkx::random::uniform<float>(extents, own)) - 4;
  };
  if constexpr (vkx::detail::complex_element<T>) {
    return vkx::cast<T>(vkx::make_complex(some(seed), some(seed + 100)));
  } else {
    return vkx::cast<T>(vkx::cast<int>(some(seed)));
  }
}

/// The matrix product as the sum of a broadcast, on the CPU.
template <class T>
vkx::tensor<T> summed_product(const vkx::tensor<T>& a, const vkx::tensor<T>& b) {
  return vkx::cast<T>(vkx::sum(a.to(vkx::cpu()).unsqueeze(-1) * b.to(vkx::cpu()).unsqueeze(-3), -2));
}

template <class A, class B>
bool are_equal(const A& a, const B& b) {
  return a.shape() == b.shape() && a.to_vector() == b.to_vector();
}

}  // namespace test
