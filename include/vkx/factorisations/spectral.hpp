// Eigenvalues and singular values of any order: which method runs, and on what.
#pragma once

#include <cstdint>

#include "vkx/factorisations/blocked.hpp"
#include "vkx/factorisations/jacobi.hpp"
#include "vkx/factorisations/lapack.hpp"
#include "vkx/factorisations/tridiagonal.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

/// The values are [count, 1, n]. Vectors without elements are not wanted.
template <class T>
class spectral : public workspace<T> {
  using base = workspace<T>;
  using base::block;

 public:
  using typename base::matrices;
  using reals = tensor<real_t<T>>;

  explicit spectral(const base& on) : base(on) {}

  void eigh(const matrices& a, const reals& values, const matrices& vectors) const {
    if (ran_lapack_eigh(*this, a, values, vectors)) return;
    const std::int64_t n = a.shape()[1];
    const phase_sizes sizes{n, n, vectors.size() > 0 ? n : 0};
    const matrices rows = vectors.matrix_transpose();
    into_reals(values, [&](const matrices& found) {
      const phase_program& serial = phase_program_for<factor_step::tridiagonal_ql, T>;
      const bool suits_serial = this->executor.is_cpu() || suits_shared_memory(serial, sizes, sizeof(T));
      this->run(
          suits_serial ? serial : gpu_program_for<factor_step::jacobi_eigh, factor_step::tridiagonal_ql, T>,
          sizes, {a}, {found, rows});
    });
  }

  /// Jacobi's method needs far fewer sweeps on the rows of R than on the matrix, unless that is tiny. A
  /// second QR makes the rows that it leaves into orthonormal vectors, even those that are zero.
  void svd(const matrices& a, const matrices& u, const reals& values, const matrices& vh) const {
    const std::int64_t m = a.shape()[1];
    const std::int64_t n = a.shape()[2];
    const std::int64_t wanted = u.size() > 0 ? n : 0;
    if (m < n) return svd(a.matrix_transpose(), vh.matrix_transpose(), values, u.matrix_transpose());
    if (ran_lapack_svd(*this, a, u, values, vh)) return;
    const bool starts_with_qr = m > n || n > 4;
    const matrices q = this->fresh(m, starts_with_qr ? wanted : 0);
    const matrices r = this->fresh(n, n);
    const matrices rows = this->fresh(wanted, 2 * n);
    if (starts_with_qr) blocked<T>(*this).qr(a, q, r);
    into_reals(values, [&](const matrices& found) {
      this->run(phase_program_for<factor_step::jacobi_svd, T>, {n, n, wanted}, {starts_with_qr ? r : a},
                {found, rows});
    });
    if (wanted == 0) return;
    blocked<T>(*this).qr(block(rows, {}, {0, n}).matrix_transpose(), vh.matrix_transpose(), r);
    const matrices turned = starts_with_qr ? this->fresh(n, n) : u;
    const auto rotations = adjoint(block(rows, {}, {n}));
    this->assign(turned, vkx::where(vkx::real(r.diagonal().unsqueeze(1)) < 0, -rotations, rotations));
    if (starts_with_qr) this->assign(u, matmul(q, turned));
  }

 private:
  /// A program's arrays all have one type.
  void into_reals(const reals& values, const auto& find) const {
    if constexpr (complex_element<T>) {
      const matrices found = this->fresh(1, values.shape()[2]);
      find(found);
      this->assign(values, vkx::real(found));
    } else {
      find(values);
    }
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
