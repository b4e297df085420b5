// Residuals and orthogonality of every factorisation, in complex types.
#include "tests/support/factorisations.hpp"

DEVICE_TEST("residuals in std::complex<float>") {
  test::check_all_sizes(test::calls_for<std::complex<float>>());
}

DEVICE_TEST("residuals in std::complex<double>") {
  test::check_all_sizes(test::calls_for<std::complex<double>>());
}
