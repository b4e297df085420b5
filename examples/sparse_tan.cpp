// Loads a Matrix Market file,
// differentiates a complex tan chain over its stored values, and takes its determinant.
//
//   sparse_tan [matrix.mtx]
#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <complex>
#include <iostream>
#include <string>
#include <vkx/vkx.hpp>

namespace {

using complex = std::complex<double>;
std::string path;

/// The second-difference matrix, whose determinant is its order plus 1.
void write_sample(int order) {
  const auto index = vkx::arange<double>(order, vkx::cpu());
  const auto gap = vkx::abs(index - index.unsqueeze(1));
  vkx::save_matrix_market(path = "sparse_tan.mtx", vkx::to_coo(vkx::where(gap < 2, 2 - 3 * gap, 0)));
}

}  // namespace

TEST_CASE("the gradient of a chain over the stored values") {
  const bool is_sample = path.empty();
  if (is_sample) write_sample(99);
  const auto matrix = vkx::to_csr(vkx::load_matrix_market<complex>(path));
  std::cout << path << ": shape " << matrix.shape() << ", " << matrix.nnz() << " stored values, sum "
            << vkx::sum(matrix) << ", on " << matrix.device().name() << '\n';

  constexpr complex turn(0.25, 0.5);
  const auto [gradient] = vkx::grad([&](auto s) { return vkx::real(vkx::tan(s * turn)); }, matrix);
  const double norm = vkx::sqrt(vkx::sum(vkx::square(vkx::abs(gradient)))).item();
  std::cout << "norm of the gradient of the sum of real(tan(" << turn << " a)): " << norm << '\n';

  const auto order = matrix.shape()[0];
  if (order != matrix.shape()[1] || order > 5000) {
    std::cout << "no determinant: that needs a square matrix that is small enough to be dense\n";
    return;
  }
  const auto [sign, logabsdet] = vkx::slogdet(vkx::to_dense(matrix));
  const auto [unit, logarithm] = vkx::eval(sign, logabsdet);
  std::cout << "determinant: sign " << unit << ", log of its magnitude " << logarithm << '\n';

  if (!is_sample) return;
  const auto squared_slope = [&](double value) {
    return std::norm(turn / std::pow(std::cos(turn * value), 2));
  };
  CHECK_EQ(norm,
           doctest::Approx(std::sqrt(99 * squared_slope(2) + 2 * 98 * squared_slope(-1))).epsilon(1e-12));
  CHECK_EQ(logarithm.item(), doctest::Approx(std::log(100)).epsilon(1e-12));
}

int main(int argc, char** argv) {
  if (argc > 1) path = argv[1];
  doctest::Context tests;
  tests.setOption("minimal", true);
  return tests.run();
}
