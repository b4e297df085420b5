// The same checks where LAPACK does the work. This program links vkx::lapack.
#include "tests/support/factorisations.hpp"

namespace {

template <class T>
void check_type() {
  const test::factorisation_calls calls = test::calls_for<T>();
  test::check_eigh(calls, {129, 129});
  for (const test::matrix_sizes sizes : {test::matrix_sizes{70, 70}, {200, 66}, {66, 90}})
    test::check_svd(calls, sizes);

  const vkx::tensor<T> a = vkx::eye<T>(129).broadcast_to({2, 129, 129}).clone();
  a.slice(0, 5, 1).assign(test::inf);
  const auto [values, vectors] = vkx::eigh(a);
  for (const vkx::tensor<bool>& is_nan :
       {vkx::eval(isnan(values)), vkx::eval(isnan(vectors)), vkx::eval(isnan(vkx::svd(a).u))})
    CHECK((vkx::all(is_nan.slice(0)).item() && !vkx::any(is_nan.slice(1)).item()));
  // Jacobi's method would take several passes. LAPACK's are the copies of the matrix and of both vectors.
  CHECK_LE(test::dispatches_of(vkx::cpu(), [&] { vkx::eval(vkx::svdvals(a.slice(1))); }), 2);
  CHECK_LE(test::dispatches_of(vkx::cpu(), [&] { vkx::eval(vkx::svd(a.slice(1)).s); }), 3);
}

}  // namespace

CPU_TEST("residuals and bad matrices") {
  vkx::set_default_device(vkx::cpu());
  check_type<double>();
  check_type<std::complex<float>>();
}
