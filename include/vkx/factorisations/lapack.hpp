// Hands large eigenvalue and singular value problems on the CPU to the system's LAPACK, in a program that
// links vkx::lapack. Each function says whether it has done the work.
#pragma once

#include "vkx/factorisations/workspace.hpp"

#ifndef VKX_LAPACK

namespace vkx::detail {

bool ran_lapack_eigh(const auto&... /*arguments*/) { return false; }
bool ran_lapack_svd(const auto&... /*arguments*/) { return false; }

}  // namespace vkx::detail

#else

#include <algorithm>
#include <cmath>
#include <complex>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <tuple>
#include <vector>

namespace vkx::detail {
namespace lapack {

// Fortran's routines, with 32-bit integers. The lengths of their strings come last.
template <class T, class... RealWork>
using eigh_routine = void(const char* job, const char* triangle, const int* n, T* a, const int* pitch,
                          real_t<T>* values, T* work, const int* work_size, RealWork... real_work,
                          int* integers, const int* integer_count, int* info, std::size_t, std::size_t);
template <class T, class... RealWork>
using svd_routine = void(const char* job, const int* m, const int* n, T* a, const int* pitch,
                         real_t<T>* values, T* u, const int* u_pitch, T* vh, const int* vh_pitch, T* work,
                         const int* work_size, RealWork... real_work, int* integers, int* info, std::size_t);

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {
eigh_routine<float> ssyevd_;
eigh_routine<double> dsyevd_;
eigh_routine<std::complex<float>, float*, const int*> cheevd_;
eigh_routine<std::complex<double>, double*, const int*> zheevd_;
svd_routine<float> sgesdd_;
svd_routine<double> dgesdd_;
svd_routine<std::complex<float>, float*> cgesdd_;
svd_routine<std::complex<double>, double*> zgesdd_;
}
// NOLINTEND(readability-identifier-naming)

template <class T>
auto* for_type(auto* single, auto* twice, auto* complex_single, auto* complex_twice) {
  return std::get<(complex_element<T> ? 2 : 0) + (sizeof(real_t<T>) == 8 ? 1 : 0)>(
      std::tuple{single, twice, complex_single, complex_twice});
}

// Up to these orders, vkx's own methods are as fast.
inline constexpr std::int64_t own_eigh_order = 128;
inline constexpr std::int64_t own_svd_order = 48;

/// The sizes of its working memory have to fit an `int`.
inline bool can_take(const backend& executor, std::int64_t m, std::int64_t n) {
  return executor.is_cpu() && m * n < (1 << 28);
}

template <class T>
bool is_finite(const T& x) {
  return std::isfinite(std::real(x)) && std::isfinite(std::imag(x));
}

/// Calls `solve(i)` for each matrix. Where that fails, the matrix's results are NaN.
template <class T>
void solve_each(const workspace<T>& on, const auto& solve, const tensor<real_t<T> >& values,
                std::initializer_list<tensor<T> > vectors) {
  constexpr auto nan = std::numeric_limits<real_t<T> >::quiet_NaN();
  for (std::int64_t i = 0; i < on.count; ++i) {
    if (solve(i)) continue;
    fill(on.executor, elements_of(values.slice(i)), &nan);
    for (const tensor<T>& each : vectors) on.fill(each.slice(i), T(nan) * T(nan));
  }
}

}  // namespace lapack

template <class T>
bool ran_lapack_eigh(const workspace<T>& on, const tensor<T>& a, const tensor<real_t<T> >& values,
                     const tensor<T>& vectors) {
  using namespace lapack;
  if (a.shape()[1] <= own_eigh_order || !can_take(on.executor, a.shape()[1], a.shape()[1])) return false;
  const int n = static_cast<int>(a.shape()[1]);
  const bool has_vectors = vectors.size() > 0;
  const tensor<T> columns = on.fresh(n, n).matrix_transpose();
  on.copy(columns, a);
  // Room for the eigenvectors' updates, and for the reduction's blocks.
  const int work_size = (has_vectors ? 2 * n * n : 0) + 72 * n + 1;
  const int integer_count = 5 * n + 3;
  std::vector<T> work(static_cast<std::size_t>(work_size));
  std::vector<real_t<T> > real_work(complex_element<T> ? work.size() : 0);
  std::vector<int> integers(static_cast<std::size_t>(integer_count));
  const auto solve = [&](std::int64_t i) {
    T* const first = columns.slice(i).data();
    for (std::int64_t j = 0; j < n; ++j) {
      first[j * n + j] = std::real(first[j * n + j]);
      if (!std::all_of(first + j * n + j, first + (j + 1) * n, is_finite<T>)) return false;
    }
    int info = 0;
    const auto call = [&](auto... more) {
      for_type<T>(ssyevd_, dsyevd_, cheevd_, zheevd_)(has_vectors ? "V" : "N", "L", &n, first, &n,
                                                      values.slice(i).data(), work.data(), &work_size,
                                                      more..., integers.data(), &integer_count, &info, 1, 1);
    };
    if constexpr (complex_element<T>) {
      call(real_work.data(), &work_size);
    } else {
      call();
    }
    return info == 0;
  };
  solve_each(on, solve, values, {columns});
  on.copy(vectors, columns);
  return true;
}

/// The matrices are not wide, and their vectors are wanted.
template <class T>
bool ran_lapack_svd(const workspace<T>& on, const tensor<T>& a, const tensor<T>& u,
                    const tensor<real_t<T> >& values, const tensor<T>& vh) {
  using namespace lapack;
  if (a.shape()[2] <= own_svd_order || !can_take(on.executor, a.shape()[1], a.shape()[2])) return false;
  const int m = static_cast<int>(a.shape()[1]);
  const int n = static_cast<int>(a.shape()[2]);
  // The left vectors replace the matrix.
  const tensor<T> left = on.fresh(n, m).matrix_transpose();
  const tensor<T> right = on.fresh(n, n).matrix_transpose();
  on.copy(left, a);
  const int squares = 5 * n * n + 2 * m * n;
  const int work_size = squares + 72 * n + 32 * m;
  std::vector<T> work(static_cast<std::size_t>(work_size));
  std::vector<real_t<T> > real_work(complex_element<T> ? static_cast<std::size_t>(squares + 7 * n) : 0);
  std::vector<int> integers(8 * static_cast<std::size_t>(n));
  const auto solve = [&](std::int64_t i) {
    T* const first = left.slice(i).data();
    if (!std::all_of(first, first + std::int64_t{m} * n, is_finite<T>)) return false;
    int info = 0;
    const auto call = [&](auto... more) {
      for_type<T>(sgesdd_, dgesdd_, cgesdd_, zgesdd_)("O", &m, &n, first, &m, values.slice(i).data(), first,
                                                      &m, right.slice(i).data(), &n, work.data(), &work_size,
                                                      more..., integers.data(), &info, 1);
    };
    if constexpr (complex_element<T>) {
      call(real_work.data());
    } else {
      call();
    }
    return info == 0;
  };
  solve_each(on, solve, values, {left, right});
  on.copy(u, left);
  on.copy(vh, right);
  return true;
}

}  // namespace vkx::detail

#endif
