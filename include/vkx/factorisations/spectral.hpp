// Eigenvalues and singular values of any order: which method runs, and on what.
#pragma once

#include <array>
#include <cstdint>
#include <numbers>
#include <numeric>

#include "vkx/factorisations/bidiagonal.hpp"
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

  void svd(const matrices& a, const matrices& u, const reals& values, const matrices& vh) const {
    const std::int64_t m = a.shape()[1];
    const std::int64_t n = a.shape()[2];
    if (m < n) return svd(a.matrix_transpose(), vh.matrix_transpose(), values, u.matrix_transpose());
    if (n > panel_order && u.size() == 0) return by_search(a, values);
    if (ran_lapack_svd(*this, a, u, values, vh)) return;
    if (n <= panel_order) return after_qr(n > 4 || m > n ? 1 : 0, a, u, values, vh);
    const auto [order, back] = scattered_order(n);
    const matrices mixed = this->fresh(m, n);
    const matrices mixed_vh = this->fresh(vh.shape()[1], n);
    this->assign(mixed, take(a, order, 2));
    after_qr(2, mixed, u, values, mixed_vh);
    this->assign(vh, take(mixed_vh, back, 2));
  }

 private:
  /// The values alone. R has those of a tall matrix.
  void by_search(const matrices& a, const reals& values) const {
    const std::int64_t n = a.shape()[2];
    if (a.shape()[1] > n) {
      const matrices r = this->fresh(n, n);
      blocked<T>(*this).qr(a, this->fresh(0, 0), r);
      return by_search(r, values);
    }
    into_reals(values, [&](const matrices& found) {
      this->run(phase_program_for<factor_step::bidiagonal_search, T>,
                {n, n, factor_step::search_turns<real_t<T>>}, {a}, {found});
    });
  }

  /// A permutation by steps of the golden ratio, and its inverse. It stands in for pivoting: where
  /// neighbouring columns are nearly alike, as in a kernel matrix, QR then meets unlike ones first.
  std::array<tensor<std::int32_t>, 2> scattered_order(std::int64_t n) const {
    auto step = static_cast<std::int64_t>(static_cast<double>(n) / std::numbers::phi);
    while (std::gcd(step, n) != 1) ++step;
    std::int64_t step_back = 1;
    while (step * step_back % n != 1) ++step_back;
    const auto multiples = [&](std::int64_t of) {
      return generate<std::int32_t>("svd", {n}, this->where,
                                    [&](std::int64_t i) { return static_cast<std::int32_t>(i * of % n); });
    };
    return {multiples(step), multiples(step_back)};
  }

  /// Each QR leaves a matrix with the same singular values, whose columns are nearer to orthogonal and fall
  /// in size. Without that, Jacobi's method can take dozens of sweeps on an ill-conditioned matrix.
  void after_qr(int times, const matrices& a, const matrices& u, const reals& values,
                const matrices& vh) const {
    if (times == 0)
      return by_rotations(a.matrix_transpose(), vh.matrix_transpose(), values, u.matrix_transpose());
    const std::int64_t n = a.shape()[2];
    const std::int64_t wanted = u.size() > 0 ? n : 0;
    const matrices q = this->fresh(a.shape()[1], wanted);
    const matrices r = this->fresh(n, n);
    const matrices inner = this->fresh(wanted, wanted);
    blocked<T>(*this).qr(a, q, r);
    after_qr(times - 1, r.matrix_transpose(), vh.matrix_transpose(), values, inner.matrix_transpose());
    if (wanted > 0) this->assign(u, matmul(q, inner));
  }

  /// Of the rows of a square matrix. A last QR makes them into orthonormal vectors, even those that are zero.
  void by_rotations(const matrices& a, const matrices& u, const reals& values, const matrices& vh) const {
    const std::int64_t n = a.shape()[1];
    const std::int64_t wanted = u.size() > 0 ? n : 0;
    const matrices rows = this->fresh(wanted, 2 * n);
    into_reals(values, [&](const matrices& found) {
      this->run(phase_program_for<factor_step::jacobi_svd, T>, {n, n, wanted}, {a}, {found, rows});
    });
    if (wanted == 0) return;
    const matrices r = this->fresh(n, n);
    blocked<T>(*this).qr(block(rows, {}, {0, n}).matrix_transpose(), vh.matrix_transpose(), r);
    const auto rotations = adjoint(block(rows, {}, {n}));
    this->assign(u, vkx::where(vkx::real(r.diagonal().unsqueeze(1)) < 0, -rotations, rotations));
  }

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
