// Every real floating-point op, with its definition and its promised accuracy. A new op takes one row.
#pragma once

#include <cmath>
#include <concepts>
#include <tuple>
#include <vkx/vkx.hpp>

#include "tools/accuracy/claim.hpp"

namespace accuracy {

/// `call` takes expressions, or the values inside `map`. `oracle` takes `precise` numbers, or doubles.
template <class Call, class Oracle>
struct op_row : claim {
  static constexpr int arity = std::invocable<Oracle, double> ? 1 : 2;

  Call call;
  Oracle oracle;
};

template <class Call, class Oracle>
constexpr op_row<Call, Oracle> row(const char* name, Call call, Oracle oracle, interval smooth,
                                   double bound = 3, ulp_of unit = ulp_of::result) {
  return {{name, smooth, bound, unit}, call, oracle};
}

/// x times a share of 1, with the limit of zero as x goes to minus infinity.
template <class Real>
Real gated(const Real& x, const Real& share) {
  return share == 0 ? copysign(share, x) : x * share;
}

template <class Real>
Real logistic(const Real& x) {
  return 1 / (1 + exp(-x));
}

template <class Real>
Real between_0_and_6(const Real& x) {
  return x < 0 ? Real(0) : x > 6 ? Real(6) : x;
}

template <class Real>
Real log_of_exp_sum(const Real& a, const Real& b) {
  return (a > b ? a : b) + log1p(exp(a == b ? Real(0) : -fabs(a - b)));
}

template <class Real>
Real tanh_gelu(const Real& x) {
  return gated(x, logistic(sqrt(8 / acos(Real(-1))) * (x + x * x * x * 44715 / 1000000)));
}

#define ACCURACY_UNARY(op, definition, ...) \
  row(                                      \
      #op, [](const auto& x) { return vkx::op(x); }, [](const auto& x) { return definition; }, __VA_ARGS__)
#define ACCURACY_BINARY(op, definition, ...)                           \
  row(                                                                 \
      #op, [](const auto& x, const auto& y) { return vkx::op(x, y); }, \
      [](const auto& x, const auto& y) { return definition; }, __VA_ARGS__)

inline constexpr std::tuple op_table{
    ACCURACY_BINARY(operator/, x / y, {0.5, 4}),
    ACCURACY_UNARY(sqrt, sqrt(x), {0.25, 4}),
    ACCURACY_UNARY(rsqrt, 1 / sqrt(x), {0.25, 4}),
    ACCURACY_UNARY(cbrt, cbrt(x), {0.25, 8}),
    ACCURACY_BINARY(hypot, hypot(x, y), {0.25, 4}),
    ACCURACY_BINARY(pow, pow(x, y), {0.25, 3}, 4),
    ACCURACY_UNARY(exp, exp(x), {-3, 3}),
    ACCURACY_UNARY(exp2, exp2(x), {-3, 3}),
    ACCURACY_UNARY(expm1, expm1(x), {-2, 2}),
    ACCURACY_UNARY(log, log(x), {0.25, 4}),
    ACCURACY_UNARY(log2, log2(x), {0.25, 4}),
    ACCURACY_UNARY(log10, log10(x), {0.25, 4}),
    ACCURACY_UNARY(log1p, log1p(x), {-0.75, 3}),
    ACCURACY_BINARY(logaddexp, log_of_exp_sum(x, y), {-2, 1}, 3, ulp_of::largest),

    ACCURACY_UNARY(sin, sin(x), {-7, 7}),
    ACCURACY_UNARY(cos, cos(x), {-7, 7}),
    ACCURACY_UNARY(tan, tan(x), {-1.25, 1.25}),
    ACCURACY_UNARY(asin, asin(x), {-0.9, 0.9}),
    ACCURACY_UNARY(acos, acos(x), {-0.9, 0.9}),
    ACCURACY_UNARY(atan, atan(x), {-3, 3}),
    ACCURACY_BINARY(atan2, atan2(x, y), {0.25, 4}),
    ACCURACY_UNARY(sinh, sinh(x), {-3, 3}),
    ACCURACY_UNARY(cosh, cosh(x), {-3, 3}),
    ACCURACY_UNARY(tanh, tanh(x), {-3, 3}),
    ACCURACY_UNARY(asinh, asinh(x), {-3, 3}),
    ACCURACY_UNARY(acosh, acosh(x), {1.125, 4}),
    ACCURACY_UNARY(atanh, atanh(x), {-0.9, 0.9}),

    ACCURACY_UNARY(erf, erf(x), {-2.5, 2.5}),
    ACCURACY_UNARY(erfc, erfc(x), {-2.5, 2.5}, 4),

    ACCURACY_UNARY(relu, x < 0 ? decltype(-x)(0) : x, {0.25, 4}, 0),
    ACCURACY_UNARY(relu6, between_0_and_6(x), {0.25, 5.75}, 0),
    ACCURACY_BINARY(leaky_relu, x < 0 ? x * y : x, {-4, -0.25}),
    ACCURACY_BINARY(elu, x < 0 ? expm1(x) * y : x, {-2, -0.125}),
    ACCURACY_UNARY(sigmoid, logistic(x), {-5, 5}),
    ACCURACY_UNARY(silu, gated(x, logistic(x)), {-5, 5}, 4),
    ACCURACY_UNARY(softplus, log_of_exp_sum(x, decltype(-x)(0)), {-5, 5}),
    ACCURACY_UNARY(gelu, gated(x, erfc(-x / sqrt(decltype(-x)(2))) / 2), {-3, 3}, 3, ulp_of::operand),
    ACCURACY_UNARY(gelu_tanh, tanh_gelu(x), {-3, 3}, 3, ulp_of::operand),
    ACCURACY_UNARY(hardswish, gated(x, between_0_and_6(x + 3) / 6), {-2.75, 2.75}, 3, ulp_of::operand),
};

#undef ACCURACY_UNARY
#undef ACCURACY_BINARY

/// Calls `visit(row)` for each row in turn.
template <class Visit>
void for_each_op(const Visit& visit) {
  std::apply([&](const auto&... rows) { (visit(rows), ...); }, op_table);
}

}  // namespace accuracy
