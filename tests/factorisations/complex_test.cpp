// The same in complex double, which has all that the other types add to float.
#include "tests/support/factorisations.hpp"

DEVICE_TEST("residuals in complex double") { test::check_all_sizes(test::calls_for<std::complex<double>>()); }
