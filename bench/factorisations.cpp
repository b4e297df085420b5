// Batches of small factorisations, beside Eigen's general solvers on the same threads; and single large ones.
#include <benchmark/benchmark.h>

#include <Eigen/Cholesky>
#include <Eigen/Eigenvalues>
#include <Eigen/QR>
#include <Eigen/SVD>

#include "bench/harness.hpp"

namespace {

using matrices = vkx::tensor<float>;
using square = Eigen::Map<Eigen::MatrixXf>;

matrices positive_definite(std::int64_t count, std::int64_t order, const vkx::device& dev) {
  const matrices x = bench::data({count, order, order}, 1, dev);
  return vkx::matmul(x, x.matrix_transpose()) + vkx::eye<float>(order, dev);
}

/// A thread keeps one `Solver`, and `solve(solver, matrix, results)` may write twice the matrix's elements.
template <class Solver>
void add(const std::string& name, void (*ours)(const matrices&),
         void (*solve)(Solver&, const square&, float*)) {
  for (const std::int64_t order : {2, 3, 4, 8, 16, 32, 64, 256}) {
    const std::string workload = name + std::to_string(order);
    const std::int64_t count = order > 32 ? 1 : bench::large / 32 / (order * order);
    const std::int64_t bytes = 4 * count * order * order;
    bench::add_vkx(workload, bytes, [=](const vkx::device& dev) {
      return [=, a = positive_definite(count, order, dev)] { ours(a); };
    });
    bench::add(workload, "Eigen", bytes, [=] {
      return [=, a = positive_definite(count, order, vkx::cpu()),
              results = vkx::empty<float>({2 * count, order, order}, vkx::cpu())] {
        bench::on_threads(count, [&](std::int64_t first, std::int64_t own) {
          Solver solver;
          for (std::int64_t i = first; i < first + own; ++i)
            solve(solver, square(a.data() + i * order * order, order, order),
                  results.data() + 2 * i * order * order);
        });
      };
    });
  }
}

square result(const square& a, float* results, int which = 0) {
  return {results + which * a.size(), a.rows(), a.rows()};
}

void add_workloads() {
  using eigensolver = Eigen::SelfAdjointEigenSolver<Eigen::MatrixXf>;
  using svd = Eigen::JacobiSVD<Eigen::MatrixXf, Eigen::NoQRPreconditioner>;
  add<Eigen::LLT<Eigen::MatrixXf>>(
      "cholesky", [](const matrices& a) { vkx::eval(vkx::cholesky(a)); },
      [](auto& solver, const square& a, float* out) { result(a, out) = solver.compute(a).matrixL(); });
  add<Eigen::HouseholderQR<Eigen::MatrixXf>>(
      "qr",
      [](const matrices& a) {
        const auto [q, r] = vkx::qr(a);
        vkx::eval(q, r);
      },
      [](auto& solver, const square& a, float* out) {
        result(a, out) = solver.compute(a).householderQ();
        result(a, out, 1) = solver.matrixQR().template triangularView<Eigen::Upper>();
      });
  add<eigensolver>(
      "eigvalsh", [](const matrices& a) { vkx::eval(vkx::eigvalsh(a)); },
      [](auto& solver, const square& a, float* out) {
        result(a, out).col(0) = solver.compute(a, Eigen::EigenvaluesOnly).eigenvalues();
      });
  add<eigensolver>(
      "eigh",
      [](const matrices& a) {
        const auto [values, vectors] = vkx::eigh(a);
        vkx::eval(values, vectors);
      },
      [](auto& solver, const square& a, float* out) { result(a, out) = solver.compute(a).eigenvectors(); });
  add<svd>(
      "svdvals", [](const matrices& a) { vkx::eval(vkx::svdvals(a)); },
      [](auto& solver, const square& a, float* out) {
        result(a, out).col(0) = solver.compute(a).singularValues();
      });
  add<svd>(
      "svd",
      [](const matrices& a) {
        const auto [u, s, vh] = vkx::svd(a);
        vkx::eval(u, s, vh);
      },
      [](auto& solver, const square& a, float* out) {
        result(a, out) = solver.compute(a, Eigen::ComputeFullU | Eigen::ComputeFullV).matrixU();
        result(a, out, 1) = solver.matrixV();
      });
}

const bench::suite listed(add_workloads);

}  // namespace
