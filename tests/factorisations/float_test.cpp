// Residuals and orthogonality of every factorisation, in float.
#include "tests/support/factorisations.hpp"

DEVICE_TEST("residuals in float") {
  test::check_all_sizes(test::calls_for<float>());
  test::check_large_sizes(test::calls_for<float>());
}

CPU_TEST("large matrices whose columns grow, or that are singular to working precision, converge") {
  const auto i = vkx::arange<float>(400, vkx::cpu());
  const vkx::tensor<float> growing =
      vkx::random::normal<float>({400, 400}, 1, vkx::cpu()) * vkx::exp((i - 400) * 0.08);
  const vkx::tensor<float> smooth = vkx::exp(vkx::square(i - i.unsqueeze(1)) / -20);
  for (const vkx::tensor<float>& a : {growing, smooth}) {
    for (const vkx::tensor<float>& values : {vkx::eval(vkx::svd(a).s), vkx::eval(vkx::svdvals(a))})
      CHECK_EQ(vkx::vector_norm(values).item(), doctest::Approx(vkx::vector_norm(a).item()).epsilon(1e-5));
  }
}
