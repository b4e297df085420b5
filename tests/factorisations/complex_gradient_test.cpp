// The derivatives of the factorisations of complex matrices.
#include "tests/support/factorisation_slopes.hpp"

// The rules make the same nodes on every device, and other tests run those.
CPU_TEST("first and second derivatives agree with differences") {
  vkx::set_default_device(vkx::cpu());
  test::factorisation_slopes<std::complex<double>>::check_all();
}
