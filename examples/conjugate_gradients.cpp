// Solves A x = b by conjugate gradients, for a symmetric positive definite matrix in a Matrix Market file.
// `b` is made from a solution of all ones. Without a file, the matrix is a small Laplacian.
//
//   conjugate_gradients [matrix.mtx]
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdint>
#include <iostream>
#include <stdexcept>
#include <string>
#include <vkx/vkx.hpp>

namespace {

using matrix = vkx::csr<double>;
using tensor = vkx::tensor<double>;

constexpr double tolerance = 1e-8;
std::string named_file;

matrix laplacian(int side) {
  const auto index = vkx::arange<int>(side * side);
  const auto apart = [](const auto& places) { return vkx::abs(places - places.unsqueeze(1)); };
  const auto steps = apart(index / side) + apart(index % side);
  return vkx::to_csr(vkx::where(steps == 0, 4.0, vkx::where(steps == 1, -1.0, vkx::zeros<double>({}))));
}

tensor diagonal_of(const matrix& a) {
  const auto is_diagonal = a.indices().slice(0) == a.columns();
  return vkx::sum(a.with_values(vkx::where(is_diagonal, a.values(), 0)), 1);
}

void require_symmetric(const matrix& a) {
  if (a.shape()[0] != a.shape()[1] || a.nnz() == 0)
    throw std::invalid_argument("the matrix is not square, or has no entries");
  if (!(vkx::vector_norm((a - a.transpose()).values()) <= tolerance * vkx::vector_norm(a.values())).item())
    throw std::invalid_argument("the matrix is not symmetric, or not finite");
}

/// With the diagonal as a preconditioner.
tensor solve(const matrix& a, const tensor& b) {
  const tensor diagonal = diagonal_of(a);
  if (!vkx::all(diagonal > 0).item())
    throw std::invalid_argument("the matrix is not positive definite: see its diagonal");
  const double goal = tolerance * vkx::vector_norm(b).item();
  tensor x = vkx::zeros_like(b);
  const tensor residual = b.clone();
  const tensor direction = residual / diagonal;
  double size = vkx::vecdot(residual, direction).item();
  for (std::int64_t step = 1; step <= 20 * b.size(); ++step) {
    const tensor image = vkx::matmul(a, direction);
    const double curvature = vkx::vecdot(direction, image).item();
    if (!(curvature > 0)) throw std::invalid_argument("the matrix is not positive definite");
    const double length = size / curvature;
    vkx::tie(x, residual).assign(x + length * direction, residual - length * image);

    const double left = vkx::vector_norm(residual).item();
    if (left <= goal || (step & (step - 1)) == 0)
      std::cout << "  step " << step << ": residual " << left << '\n';
    if (left <= goal) return x;
    const double next = vkx::sum(vkx::square(residual) / diagonal).item();
    direction.assign(residual / diagonal + next / size * direction);
    size = next;
  }
  throw std::runtime_error("the residual has not fallen far enough");
}

}  // namespace

TEST_CASE("the solution gives the right side back") {
  const matrix a =
      named_file.empty() ? laplacian(24) : vkx::to_csr(vkx::load_matrix_market<double>(named_file));
  std::cout << a.shape() << " with " << a.nnz() << " entries, on " << a.device() << '\n';
  require_symmetric(a);
  const tensor b = vkx::sum(a, 1);
  const tensor x = solve(a, b);
  std::cout << "The largest error in x is " << vkx::max(vkx::abs(x - 1)) << '\n';
  CHECK_LT(vkx::vector_norm(vkx::matmul(a, x) - b).item(), 10 * tolerance * vkx::vector_norm(b).item());
}

int main(int argc, char** argv) {
  if (argc > 2 || (argc == 2 && argv[1][0] == '-')) {
    std::cerr << "usage: conjugate_gradients [matrix.mtx]\n";
    return 2;
  }
  if (argc == 2) named_file = argv[1];
  doctest::Context tests;
  tests.setOption("minimal", true);
  return tests.run();
}
