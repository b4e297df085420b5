// An MPFR number with the operators and function names of double, so that one oracle serves both.
#pragma once

#include <mpfr.h>

namespace accuracy {

class precise {
 public:
  static constexpr mpfr_prec_t bits = 96;

  precise(long double value = 0) {
    mpfr_init2(value_, bits);
    mpfr_set_ld(value_, value, MPFR_RNDN);
  }
  precise(const precise& other) : precise() { mpfr_set(value_, other.value_, MPFR_RNDN); }
  precise& operator=(const precise&) = delete;
  ~precise() { mpfr_clear(value_); }

  explicit operator long double() const { return mpfr_get_ld(value_, MPFR_RNDN); }

  friend bool operator==(const precise& a, const precise& b) { return mpfr_equal_p(a.value_, b.value_) != 0; }
  friend bool operator<(const precise& a, const precise& b) { return mpfr_less_p(a.value_, b.value_) != 0; }
  friend bool operator>(const precise& a, const precise& b) { return b < a; }

#define ACCURACY_UNARY(name, function) \
  friend precise name(const precise& x) { return apply(function, x); }
#define ACCURACY_BINARY(name, function) \
  friend precise name(const precise& a, const precise& b) { return apply(function, a, b); }
  ACCURACY_UNARY(operator-, mpfr_neg)
  ACCURACY_UNARY(fabs, mpfr_abs)
  ACCURACY_UNARY(sqrt, mpfr_sqrt)
  ACCURACY_UNARY(cbrt, mpfr_cbrt)
  ACCURACY_UNARY(exp, mpfr_exp)
  ACCURACY_UNARY(exp2, mpfr_exp2)
  ACCURACY_UNARY(expm1, mpfr_expm1)
  ACCURACY_UNARY(log, mpfr_log)
  ACCURACY_UNARY(log2, mpfr_log2)
  ACCURACY_UNARY(log10, mpfr_log10)
  ACCURACY_UNARY(log1p, mpfr_log1p)
  ACCURACY_UNARY(sin, mpfr_sin)
  ACCURACY_UNARY(cos, mpfr_cos)
  ACCURACY_UNARY(tan, mpfr_tan)
  ACCURACY_UNARY(asin, mpfr_asin)
  ACCURACY_UNARY(acos, mpfr_acos)
  ACCURACY_UNARY(atan, mpfr_atan)
  ACCURACY_UNARY(sinh, mpfr_sinh)
  ACCURACY_UNARY(cosh, mpfr_cosh)
  ACCURACY_UNARY(tanh, mpfr_tanh)
  ACCURACY_UNARY(asinh, mpfr_asinh)
  ACCURACY_UNARY(acosh, mpfr_acosh)
  ACCURACY_UNARY(atanh, mpfr_atanh)
  ACCURACY_UNARY(erf, mpfr_erf)
  ACCURACY_UNARY(erfc, mpfr_erfc)
  ACCURACY_BINARY(operator+, mpfr_add)
  ACCURACY_BINARY(operator-, mpfr_sub)
  ACCURACY_BINARY(operator*, mpfr_mul)
  ACCURACY_BINARY(operator/, mpfr_div)
  ACCURACY_BINARY(copysign, mpfr_copysign)
  ACCURACY_BINARY(hypot, mpfr_hypot)
  ACCURACY_BINARY(pow, mpfr_pow)
  ACCURACY_BINARY(atan2, mpfr_atan2)
#undef ACCURACY_UNARY
#undef ACCURACY_BINARY

 private:
  template <class Function, class... Operands>
  static precise apply(Function function, const Operands&... operands) {
    precise result;
    function(result.value_, operands.value_..., MPFR_RNDN);
    return result;
  }

  mpfr_t value_;
};

}  // namespace accuracy
