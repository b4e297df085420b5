// Residuals and orthogonality of every factorisation, in double.
#include "tests/support/factorisations.hpp"

DEVICE_TEST("residuals in double") { test::check_all_sizes(test::calls_for<double>()); }
