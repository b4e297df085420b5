// The CPU's LU in each type is compiled once, and optimised, for all the tests that include this.
#pragma once

#include <complex>

#include "vkx/linalg/cpu_blocked.hpp"

#ifndef TEST_EXTERN
#define TEST_EXTERN extern
#endif

namespace vkx::detail {

TEST_EXTERN template void factor_on_cpu<float>(const factor_task&);
TEST_EXTERN template void factor_on_cpu<double>(const factor_task&);
TEST_EXTERN template void factor_on_cpu<std::complex<float>>(const factor_task&);
TEST_EXTERN template void factor_on_cpu<std::complex<double>>(const factor_task&);
TEST_EXTERN template void solve_on_cpu<float>(const solve_task&);
TEST_EXTERN template void solve_on_cpu<double>(const solve_task&);
TEST_EXTERN template void solve_on_cpu<std::complex<float>>(const solve_task&);
TEST_EXTERN template void solve_on_cpu<std::complex<double>>(const solve_task&);

}  // namespace vkx::detail
