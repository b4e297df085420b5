#include "tools/accuracy/complex.hpp"

#include <numbers>

#include "tests/support/op_table.hpp"

using accuracy::complex_op;
using complex128 = std::complex<double>;
using exact_list = test::exactly<complex128>;

namespace {

constexpr double inf = std::numeric_limits<double>::infinity();
constexpr double undefined = std::numeric_limits<double>::quiet_NaN();

/// In complex<float>.
exact_list results_of(complex_op op, const std::vector<complex128>& z, std::vector<complex128> w = {}) {
  const vkx::device dev = vkx::default_device();
  w.resize(z.size());
  return exact_list(accuracy::run_complex(op, accuracy::float_format, {z, w}, &dev));
}

}  // namespace

TEST_CASE("every complex op is within its bound, and has the special values of Annex G") {
  for (const auto& format : {accuracy::float_format, accuracy::double_format}) {
    const accuracy::report findings = accuracy::measure_complex(format, test::devices(), 500);
    REQUIRE_FALSE(findings.empty());
    for (const accuracy::finding& found : findings) CHECK_MESSAGE(found.passes(), found.text());
  }
}

DEVICE_TEST("nothing overflows on the way to a result that fits") {
  CHECK_EQ(results_of(complex_op::tan, {{1, 100}}), exact_list{{0, 1}});
  CHECK_EQ(results_of(complex_op::abs, {{0x3p100, 0x4p100}}), exact_list{0x5p100});
  CHECK_EQ(results_of(complex_op::divide, {{1e20, 1e20}}, {{1e20, 1e20}}), exact_list{1});
  CHECK_EQ(results_of(complex_op::multiply, {{0x11p60, 0x7p60}, {0x1p100, 0x1p100}},
                      {{0x11p60, 0x7p60}, {0x1p100, 0x1p100}}),
           exact_list{{0xf0p120, 0xeep120}, {0, inf}});

  const exact_list powers = results_of(complex_op::exp, {{150, 1e-30}, {1000, 1e-30}, {1000, 0}});
  CHECK_EQ(powers.values[0].imag(), doctest::Approx(std::exp(150.0) * 1e-30).epsilon(1e-6));
  CHECK_EQ(powers.values[1], complex128(inf, inf));
  CHECK_EQ(powers.values[2], complex128(inf, 0));
}

DEVICE_TEST("nothing cancels at a pole, and a small part keeps its digits") {
  const complex128 near_pole = results_of(complex_op::tan, {{-1.5710008, -0.00036513445}}).values[0];
  CHECK_LT(std::abs(near_pole - complex128(1167.6, -2084.8)), 0.1);
  const complex128 on_circle(0.6F, 0.8F);
  const double tiny = results_of(complex_op::log, {on_circle}).values[0].real();
  CHECK_EQ(tiny / std::log(on_circle).real(), doctest::Approx(1).epsilon(1e-6));
}

DEVICE_TEST("pow is exact for small whole exponents, and follows NumPy at zero") {
  CHECK_EQ(
      results_of(complex_op::pow, {{1, 2}, {1, 1}, {1, 1}, 0, undefined, 0, 0}, {3, 21, -3, 0, 0, 0.5, -1}),
      exact_list{{-11, -2}, {-1024, -1024}, {-0.25, -0.25}, 1, 1, 0, {undefined, undefined}});
  const exact_list roots = results_of(complex_op::pow, {{-4, 0.0}, {-4, -0.0}, inf}, {0.5, 0.5, -0.5});
  CHECK_LT(std::abs(roots.values[0] - complex128(0, 2)), 1e-6);
  CHECK_LT(std::abs(roots.values[1] - complex128(0, -2)), 1e-6);
  CHECK_EQ(roots.values[2], 0.0);
}

DEVICE_TEST("parts, classes and the ops that are exact") {
  using complex64 = std::complex<float>;
  const auto z = vkx::from_host<complex64>({{0, -2}, {-1, 0}, {test::inf, test::nan}});
  const auto [swapped, conjugate, turn, classes, inverse, equal] =
      test::together(make_complex(imag(z), real(z)), conj(z), angle(z),
                     isnan(z) + 2.0F * isinf(z) + 4.0F * isfinite(z), reciprocal(square(z)), z == -1);
  CHECK_VALUES(swapped, {-2, 0}, {0, -1}, {test::nan, test::inf});
  CHECK_VALUES(conjugate, {0, 2}, {-1, -0.0F}, {test::inf, test::nan});
  CHECK_VALUES(turn, -std::numbers::pi_v<float> / 2, std::numbers::pi_v<float>, test::nan);
  CHECK_VALUES(classes, 4, 4, 3);
  CHECK(inverse.to_vector() == std::vector<complex64>{-0.25F, 1, 0});
  CHECK_VALUES(equal, false, true, false);
}
