#include <mpc.h>

#include <algorithm>
#include <cmath>
#include <numbers>

#include "tools/accuracy/complex.hpp"

namespace accuracy {
namespace {

using wide = std::complex<truth>;

constexpr mpfr_prec_t usual_bits = 64;

class precise_complex {
 public:
  explicit precise_complex(wide value, mpfr_prec_t bits = usual_bits) {
    mpc_init2(value_, bits);
    mpc_set_ld_ld(value_, value.real(), value.imag(), MPC_RNDNN);
  }
  precise_complex(const precise_complex&) = delete;
  precise_complex& operator=(const precise_complex&) = delete;
  ~precise_complex() { mpc_clear(value_); }

  operator mpc_ptr() { return value_; }
  mpfr_ptr real() { return mpc_realref(value_); }
  mpfr_ptr imag() { return mpc_imagref(value_); }
  wide rounded() { return {mpfr_get_ld(real(), MPFR_RNDN), mpfr_get_ld(imag(), MPFR_RNDN)}; }

 private:
  mpc_t value_;
};

/// Enough to hold `x` beside 1.
mpfr_prec_t bits_beside_one(truth x) { return 2 * usual_bits + (x == 0 ? 0 : std::max(-std::ilogb(x), 0)); }

wide by_mpc(complex_op op, wide first, wide second) {
  precise_complex z(first);
  precise_complex w(second);
  precise_complex result(0);
  switch (op) {
    case complex_op::multiply: mpc_mul(result, z, w, MPC_RNDNN); break;
    case complex_op::divide: mpc_div(result, z, w, MPC_RNDNN); break;
    case complex_op::pow: mpc_pow(result, z, w, MPC_RNDNN); break;
    case complex_op::abs: mpc_abs(result.real(), z, MPFR_RNDN); break;
    case complex_op::sign: return first == wide{} ? 0 : first / by_mpc(complex_op::abs, first, 0).real();
    case complex_op::log2: return by_mpc(complex_op::log, first, 0) * std::numbers::log2e_v<truth>;
    case complex_op::expm1: {
      precise_complex power(0, bits_beside_one(std::norm(first)));
      mpc_exp(power, z, MPC_RNDNN);
      mpc_sub_ui(result, power, 1, MPC_RNDNN);
      break;
    }
    case complex_op::log1p: {
      // In parts, as mpc_log loses the real one for a long operand next to 1.
      precise_complex sum(0, bits_beside_one(std::norm(first)) + bits_beside_one(first.real()));
      mpc_add_ui(sum, z, 1, MPC_RNDNN);
      mpc_arg(result.imag(), sum, MPFR_RNDN);
      mpc_abs(sum.real(), sum, MPFR_RNDN);
      mpfr_log(result.real(), sum.real(), MPFR_RNDN);
      break;
    }
#define ACCURACY_CASE(name) \
  case complex_op::name: mpc_##name(result, z, MPC_RNDNN); break;
      ACCURACY_COMPLEX_FUNCTIONS(ACCURACY_CASE)
#undef ACCURACY_CASE
  }
  return result.rounded();
}

/// NumPy's rule, as C has none.
wide sign_of_special(wide z) {
  if (std::isinf(z.real()) == std::isinf(z.imag())) return {std::nanl(""), std::nanl("")};
  return {std::copysign(std::isinf(z.real()) ? 1 : 0.0L, z.real()),
          std::copysign(std::isinf(z.imag()) ? 1 : 0.0L, z.imag())};
}

wide by_c_library(complex_op op, wide z, wide w) {
  switch (op) {
    case complex_op::multiply: return z * w;
    case complex_op::divide: return z / w;
    case complex_op::pow: return std::pow(z, w);
    case complex_op::abs: return std::abs(z);
    case complex_op::sign: return sign_of_special(z);
    case complex_op::expm1: return std::exp(z) - 1.0L;
    case complex_op::log2: return std::log(z) * std::numbers::log2e_v<truth>;
    case complex_op::log1p: return std::log(z + 1.0L);
#define ACCURACY_CASE(name) \
  case complex_op::name: return std::name(z);
      ACCURACY_COMPLEX_FUNCTIONS(ACCURACY_CASE)
#undef ACCURACY_CASE
  }
  return z;
}

}  // namespace

std::complex<truth> complex_truth(complex_op op, std::complex<double> z, std::complex<double> w) {
  const bool is_finite = std::isfinite(std::abs(wide(z)) + std::abs(wide(w)));
  // MPC's time grows without bound where these are all but constant.
  const bool is_flat = (op == complex_op::tan && std::abs(z.imag()) > 100) ||
                       (op == complex_op::tanh && std::abs(z.real()) > 100);
  return is_finite && !is_flat ? by_mpc(op, z, w) : by_c_library(op, z, w);
}

}  // namespace accuracy
