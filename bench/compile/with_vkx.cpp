// One fused chain, for tools/bench-compile.
#include <vkx/vkx.hpp>

float chain(int n) {
  const auto x = vkx::full<float>({n}, 1);
  const auto y = vkx::full<float>({n}, 2);
  const vkx::tensor<float> z = vkx::tanh(1.5F * x + 0.25F) * vkx::sigmoid(y) + x;
  return z.to_vector()[0];
}
