// Seeded random matrices, against residuals and against Eigen in long double.
// Eigen's assertions, and its blocked products and LU, take long to compile.
#define EIGEN_NO_DEBUG
#include <Eigen/LU>
#include <random>

#include "tests/support/shared_lu.hpp"
#include "tests/support/test.hpp"

namespace {

using number = std::complex<long double>;
using matrix = Eigen::Matrix<number, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
vkx::tensor<T> random_tensor(const vkx::shape& extents) {
  static std::mt19937 random(5);
  const auto next = [] { return static_cast<float>(random()) * 0x1p-31F - 1; };
  std::vector<T> values(static_cast<std::size_t>(vkx::detail::checked_size("test", extents)));
  for (T& value : values) {
    value = next();
    if constexpr (!std::floating_point<T>) value.imag(next());
  }
  return vkx::from_host(values, extents);
}

template <class T>
matrix widened(const vkx::tensor<T>& t) {
  const std::vector<T> values = t.to_vector();
  matrix wide(t.shape()[0], t.shape()[1]);
  std::transform(values.begin(), values.end(), wide.data(),
                 [](T value) { return number(std::real(value), std::imag(value)); });
  return wide;
}

matrix times(const matrix& a, const matrix& b) { return a.lazyProduct(b); }

long double norm(const matrix& m) { return m.cwiseAbs().colwise().sum().maxCoeff(); }

/// Residuals are scaled as in LAPACK's tests, which pass anything below 30.
void check_factors(const matrix& a, const matrix& lu, const std::vector<std::int32_t>& order,
                   long double epsilon) {
  // A few vectors stand in for the whole product, which long double takes too long over at order 1,000.
  const matrix probes =
      a.rows() <= 70 ? matrix(matrix::Identity(a.rows(), a.rows())) : matrix(a.leftCols(2) / norm(a));
  const matrix product =
      times(lu.triangularView<Eigen::UnitLower>(), times(lu.triangularView<Eigen::Upper>(), probes));
  CHECK(norm(product - times(a(order, Eigen::all), probes)) / (a.rows() * norm(a) * norm(probes) * epsilon) <
        1);
  CHECK(matrix(lu.triangularView<Eigen::StrictlyLower>()).cwiseAbs().maxCoeff() < 1.4143);  // it did pivot
}

void check_solution(const matrix& a, const matrix& x, const matrix& b, long double epsilon) {
  CHECK(norm(times(a, x) - b) / (norm(a) * norm(x) * epsilon) < 30);
}

void check_determinant(const matrix& a, const matrix& inverse, number sign, long double logarithm,
                       long double epsilon) {
  const number ratio = sign * std::exp(logarithm) / a.fullPivLu().determinant();
  CHECK(std::abs(ratio - 1.0L) < epsilon * (2 * norm(a) * norm(inverse) + 2 * std::abs(logarithm) + 4));
}

template <class T>
void check_order(int n) {
  INFO("order ", n, ", elements of ", sizeof(T), " bytes");
  const long double epsilon = std::numeric_limits<vkx::detail::real_t<T>>::epsilon();
  const int count = n < 40 ? 11 : n < 200 ? 2 : 1;
  const auto batch = random_tensor<T>({count, n, n});
  const auto sides = random_tensor<T>({n, 3});
  const matrix a = widened(batch.slice(-1));

  const auto [factors, order] = vkx::lu(batch);
  check_factors(a, widened(factors.slice(-1)), order.slice(-1).to_vector(), epsilon);
  check_solution(a, widened(vkx::eval(vkx::solve(batch, sides)).slice(-1)), widened(sides), epsilon);
  if (n > 130) return;
  const matrix inverse = widened(vkx::eval(vkx::inv(batch)).slice(-1));
  check_solution(a, inverse, matrix::Identity(n, n), epsilon);
  const auto [sign, logarithm] = vkx::slogdet(batch);
  const T unit = sign.slice(-1).item();
  check_determinant(a, inverse, number(std::real(unit), std::imag(unit)), logarithm.slice(-1).item(),
                    epsilon);
}

}  // namespace

DEVICE_TEST("on both sides of each change of method") {
  for (const int n : {1, 2, 4, 5, 6, 7, 32, 33, 58, 64, 65, 128, 129, 224, 1000, 1025}) check_order<float>(n);
  for (const int n : {3, 7, 33, 65, 129}) {
    check_order<double>(n);
    check_order<std::complex<float>>(n);
    check_order<std::complex<double>>(n);
  }
}

DEVICE_TEST("batch axes broadcast, and a vector stays a vector") {
  const auto a = random_tensor<float>({2, 1, 3, 3});
  const auto b = random_tensor<float>({4, 3, 70});
  const vkx::tensor<float> x = vkx::solve(a, b);
  REQUIRE_EQ(x.shape(), vkx::shape{2, 4, 3, 70});
  for (int i = 0; i < 8; ++i) {
    check_solution(widened(a.slice(i / 4, 0)), widened(x.slice(i / 4, i % 4)), widened(b.slice(i % 4)),
                   0x1p-23L);
  }
  const vkx::tensor<float> column = vkx::solve(a, b.slice(2, vkx::ellipsis, 5));
  CHECK_EQ(column.shape(), vkx::shape{2, 1, 3});
  CHECK(column.to_vector() == x.slice(vkx::range{}, 2, vkx::ellipsis, 5).to_vector());
}
