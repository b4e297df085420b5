// Each op's gradient in double and in the complex types.
#include "tests/support/op_gradients.hpp"
#include "tools/accuracy/complex.hpp"

using namespace test::op_gradients;

TEST_CASE("every op in double") { check_real_ops<double>(); }

TEST_CASE("the complex functions of the accuracy table") {
#define CHECK_COMPLEX(op) \
  check_op<1, std::complex<float>, complex>(#op, [](auto z) { return vkx::op(z); }, {-2, 2});
  ACCURACY_COMPLEX_FUNCTIONS(CHECK_COMPLEX)
  CHECK_COMPLEX(expm1)
  CHECK_COMPLEX(log2)
  CHECK_COMPLEX(log1p)
  check_op<2, std::complex<float>, complex>("pow and /",
                                            [](auto z, auto w) { return vkx::pow(z, w) + z / w; }, {-1, 1});
}

TEST_CASE("the exact ops on complex numbers") {
  check_op<2, std::complex<float>, complex>("arithmetic", arithmetic, {0.5, 2});
  check_op<2, std::complex<float>, complex>("parts", parts, {-2, 2});
}
