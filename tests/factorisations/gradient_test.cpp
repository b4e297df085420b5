// The derivatives of the factorisations of real matrices.
#include "tests/support/factorisation_slopes.hpp"

using matrix = vkx::tensor<double>;

namespace {

bool is_near(const matrix& found, const matrix& wanted) {
  return vkx::max(vkx::abs(found - wanted)).item() < 1e-14;
}

}  // namespace

CPU_TEST("first and second derivatives agree with differences") {
  vkx::set_default_device(vkx::cpu());
  test::factorisation_slopes<double>::check_all();
}

DEVICE_TEST("equal singular values leave a smooth function smooth") {
  const matrix a = {{2, 0, 0}, {0, 2, 0}, {0, 0, 1}};
  CHECK(is_near(std::get<0>(vkx::grad([](auto x) { return vkx::vector_norm(vkx::svdvals(x)); }, a)), a / 3));
  const auto [by_inverse] = vkx::grad([](const vkx::lazy<double>& x) { return vkx::pinv(x).diagonal(); }, a);
  CHECK(is_near(by_inverse, {{-0.25, 0, 0}, {0, -0.25, 0}, {0, 0, -1}}));
}

DEVICE_TEST("values and their gradient share one factorisation") {
  const matrix a = {{3, 1}, {1, 2}};
  const auto dispatches = [&](const auto& f) {
    return test::dispatches_of(dev, [&] { vkx::value_and_grad(f, a); });
  };
  CHECK_EQ(dispatches([](const vkx::lazy<double>& x) { return vkx::sum(vkx::eigvalsh(x)); }),
           dispatches([](const vkx::lazy<double>& x) { return vkx::sum(vkx::eigh(x).eigenvalues); }));
  CHECK_EQ(dispatches([](const vkx::lazy<double>& x) { return vkx::sum(vkx::svdvals(x)); }),
           dispatches([](const vkx::lazy<double>& x) { return vkx::sum(vkx::svd(x).s); }));
}

DEVICE_TEST("the gradient for a symmetric operand is symmetric") {
  const matrix a = {{4, test::nan}, {2, 10}};
  const auto [slope] =
      vkx::grad([](const vkx::lazy<double>& x) { return vkx::log(vkx::cholesky(x).diagonal()); }, a);
  CHECK(is_near(slope * 72, {{10, -2}, {-2, 4}}));
}
