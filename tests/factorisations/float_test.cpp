// Residuals and orthogonality of every factorisation, in float.
#include "tests/support/factorisations.hpp"

DEVICE_TEST("residuals in float") {
  test::check_all_sizes(test::calls_for<float>());
  test::check_large_sizes(test::calls_for<float>());
}
