// Built twice, with and without fused multiply-add, as the function that KERNELS_FUNCTION names. It is not
// optimised, so nothing is inlined, and the linker keeps one copy of each function that the two objects
// share.
#include "kernels.hpp"

/// Unlike a lambda's, this type is the same in both objects.
struct model {
  auto operator()(const auto& x) const { return vkx::exp(x); }
};

results KERNELS_FUNCTION() {
  const auto x = vkx::linspace<float>(-3, 3, 1024, vkx::cpu()).reshape({32, 32});
  results found;
  const auto note = [&](const char* way, const auto& values) { found.values[way] = values.to_vector(); };

  note("to_vector", vkx::exp(x));
  note("a new tensor", vkx::eval(vkx::exp(x)));
  const auto y = vkx::empty_like(x);
  y.assign(vkx::exp(x));
  note("assign", y);
  note("sum", vkx::sum(vkx::exp(x).reshape({-1, 2}), 1));
  note("grad", std::get<0>(vkx::grad(model{}, x)));
  note("lu", vkx::lu(x).factors);
  found.divide = &vkx::tensor<float>::operator/=;
  return found;
}
