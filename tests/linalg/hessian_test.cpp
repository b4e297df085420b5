// Second derivatives through determinants and solves.
#include "tests/support/shared_lu.hpp"
#include "tests/support/test.hpp"

using vkx::tensor;

namespace {

template <class T>
using loss = std::function<vkx::lazy<vkx::detail::real_t<T>>(const vkx::lazy<T>&)>;

template <class T>
tensor<T> curvature(const loss<T>& f, const tensor<T>& at, const tensor<T>& direction) {
  return std::get<0>(
      vkx::vjp([&](const vkx::lazy<T>& a) { return std::get<0>(vkx::grad(f, a)); }, direction, at));
}

}  // namespace

DEVICE_TEST("the Hessian of det, at the identity and at singular matrices") {
  const loss<float> det = [](const vkx::lazy<float>& a) { return vkx::det(a); };
  const tensor<float> direction = {{1, 2}, {3, 4}};
  for (const tensor<float>& at : {vkx::eye<float>(2), vkx::ones<float>({2, 2}), vkx::zeros<float>({2, 2})})
    CHECK(curvature(det, at, direction).to_vector() == std::vector<float>{4, -3, -2, 1});
}

CPU_TEST("against differences of the gradient, in small and large orders") {
  using complex = std::complex<double>;
  const loss<complex> f = [](const vkx::lazy<complex>& a) {
    const auto [sign, logarithm] = vkx::slogdet(a);
    const vkx::lazy<complex> of_each = vkx::det(a) + sign * complex(1, 2) + logarithm;
    return vkx::real(vkx::sum(of_each) + vkx::sum(vkx::inv(a) * a) + vkx::sum(vkx::solve(a, a.slice(0, 1))));
  };
  for (const int n : {3, 33}) {
    const auto waves = [&](int first) {
      std::vector<complex> values;
      for (int i = first; i < first + 2 * n * n; ++i)
        values.emplace_back(std::sin(i * i) / n, std::cos(3 * i) / n);
      return vkx::from_host(values, {2, n, n}, vkx::cpu());
    };
    const tensor<complex> at = waves(1) + vkx::eye<complex>(n, vkx::cpu());
    const tensor<complex> direction = waves(50);
    const auto gradient = [&](double step) { return std::get<0>(vkx::grad(f, at + step * direction)); };
    const tensor<complex> expected = (gradient(1e-6) - gradient(-1e-6)) / 2e-6;
    CHECK_LT(vkx::max(vkx::abs(curvature(f, at, direction) - expected)).item(),
             1e-7 * vkx::max(vkx::abs(expected)).item());
  }
}
