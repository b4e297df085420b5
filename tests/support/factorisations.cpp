// Makes the matrices for tests/support/factorisations.hpp, and judges the results.
#include "tests/support/factorisations.hpp"

#include <algorithm>
#include <random>

namespace test {
namespace {

using std::int64_t;

/// In units of epsilon times the larger side. LAPACK's own tests allow 30 or more.
constexpr double allowed = 6;

host_matrix operator*(const host_matrix& a, const host_matrix& b) {
  host_matrix c{a.rows, b.columns};
  for (int64_t i = 0; i < a.rows; ++i) {
    for (int64_t k = 0; k < a.columns; ++k) {
      for (int64_t j = 0; j < b.columns; ++j) c(i, j) += a(i, k) * b(k, j);
    }
  }
  return c;
}

host_matrix generated(int64_t rows, int64_t columns, const std::function<wide(int64_t, int64_t)>& element) {
  host_matrix a{rows, columns};
  for (int64_t i = 0; i < rows * columns; ++i) a.elements[i] = element(i / columns, i % columns);
  return a;
}

host_matrix adjoint(const host_matrix& a) {
  return generated(a.columns, a.rows, [&](int64_t i, int64_t j) { return std::conj(a(j, i)); });
}

host_matrix diagonal(const host_matrix& row) {
  return generated(row.columns, row.columns, [&](int64_t i, int64_t j) { return i == j ? row(0, i) : 0; });
}

host_matrix triangle(const host_matrix& a, bool is_lower, wide outside = 0) {
  return generated(a.rows, a.columns,
                   [&](int64_t i, int64_t j) { return (is_lower ? j <= i : j >= i) ? a(i, j) : outside; });
}

/// The largest sum of a row's magnitudes. NaN stays NaN.
double norm(const host_matrix& a) {
  double largest = 0;
  for (int64_t i = 0; i < a.rows; ++i) {
    double sum = 0;
    for (int64_t j = 0; j < a.columns; ++j) sum += std::abs(a(i, j));
    if (std::isnan(sum) || sum > largest) largest = sum;
  }
  return largest;
}

double distance(const host_matrix& a, const host_matrix& b) {
  REQUIRE((a.rows == b.rows && a.columns == b.columns));
  return norm(generated(a.rows, a.columns, [&](int64_t i, int64_t j) { return a(i, j) - b(i, j); }));
}

class trial {
 public:
  trial(const factorisation_calls& calls, matrix_sizes sizes) : calls_(calls), sizes_(sizes) {}

  host_matrix random(int64_t rows, int64_t columns) {
    return generated(rows, columns, [&](int64_t, int64_t) {
      return wide{normal_(bits_), calls_.is_complex ? normal_(bits_) : 0};
    });
  }

  /// Each kind up to `last`. `sign` is 0 for a general matrix, 1 for a semidefinite one and -1 for a
  /// Hermitian one.
  host_batch matrices(matrix_kind last, int sign) {
    host_batch all;
    for (int i = 0; i < sizes_.copies * (static_cast<int>(last) + 1); ++i)
      all.push_back(matrix(static_cast<matrix_kind>(i / sizes_.copies), sign));
    return calls_.rounded(all);
  }

  void check_close(const host_matrix& found, const host_matrix& wanted, double scale) const {
    CHECK_LE(distance(found, wanted), bound() * scale);
  }

  void check_orthonormal_columns(const host_matrix& q) const {
    check_close(adjoint(q) * q,
                generated(q.columns, q.columns, [](int64_t i, int64_t j) { return i == j ? 1 : 0; }), 1);
  }

 private:
  double bound() const {
    return allowed * calls_.epsilon * static_cast<double>(std::max(sizes_.m, sizes_.n));
  }

  /// Random orthonormal columns, by Gram and Schmidt's method twice over.
  host_matrix basis(int64_t rows, int64_t columns) {
    host_matrix q = random(rows, columns);
    for (int64_t turn = 0; turn < 2 * columns; ++turn) {
      const int64_t j = turn / 2;
      for (int64_t k = 0; k <= j; ++k) {
        wide product = 0;
        for (int64_t i = 0; i < rows; ++i) product += std::conj(q(i, k)) * q(i, j);
        for (int64_t i = 0; i < rows; ++i)
          q(i, j) = k < j ? q(i, j) - product * q(i, k) : q(i, j) / std::sqrt(product.real());
      }
    }
    return q;
  }

  double singular_value(matrix_kind kind, int64_t i, int64_t count, int sign) {
    const double place = static_cast<double>(i) / static_cast<double>(count);
    const double plain = 0.1 + std::abs(normal_(bits_));
    switch (kind) {
      case matrix_kind::graded: return std::pow(calls_.epsilon, sign > 0 ? place / 2 : place);
      case matrix_kind::clustered: return (i % 3 == 0 ? 2 : 1) + calls_.epsilon * static_cast<double>(i % 5);
      case matrix_kind::tiny: return plain / calls_.extreme;
      case matrix_kind::huge: return plain * calls_.extreme;
      case matrix_kind::deficient: return place < 0.4 ? plain : 0;
      case matrix_kind::zero: return 0;
      default: return plain;
    }
  }

  host_matrix matrix(matrix_kind kind, int sign) {
    const int64_t k = std::min(sizes_.m, sizes_.n);
    const host_matrix left = basis(sizes_.m, k);
    const host_matrix values = generated(1, k, [&](int64_t, int64_t i) {
      return singular_value(kind, i, k, sign) * (sign < 0 && i % 2 == 1 ? -1 : 1);
    });
    const host_matrix a = left * diagonal(values) * adjoint(sign == 0 ? basis(sizes_.n, k) : left);
    const auto grade = [&](int64_t i) {
      return kind == matrix_kind::graded_columns
                 ? std::pow(calls_.epsilon, 1 - static_cast<double>(i + 1) / static_cast<double>(sizes_.n))
                 : 1;
    };
    return generated(a.rows, a.columns, [&](int64_t i, int64_t j) {
      return sign == 0 ? a(i, j) * grade(j) : (a(i, j) + std::conj(a(j, i))) * (0.5 * grade(i) * grade(j));
    });
  }

  const factorisation_calls& calls_;
  matrix_sizes sizes_;
  std::mt19937_64 bits_{7};  // NOLINT(cert-msc32-c,cert-msc51-cpp): a test repeats
  std::normal_distribution<double> normal_;
};

/// With NaN where nothing is to be read.
host_batch only_triangles(host_batch all, bool is_lower) {
  for (host_matrix& each : all) each = triangle(each, is_lower, {nan, nan});
  return all;
}

bool ascends(const host_matrix& row, double sign) {
  return std::ranges::is_sorted(row.elements, {}, [&](wide x) { return sign * x.real(); });
}

}  // namespace

void check_cholesky(const factorisation_calls& calls, matrix_sizes sizes) {
  trial own(calls, sizes);
  const host_batch a = own.matrices(matrix_kind::graded_columns, 1);
  const host_batch l = calls.cholesky(only_triangles(a, true));
  for (std::size_t i = 0; i < a.size(); ++i) {
    INFO("cholesky of order ", sizes.n, ", matrix ", i);
    own.check_close(l[i] * adjoint(l[i]), a[i], norm(a[i]));
    CHECK_EQ(distance(l[i], triangle(l[i], true)), 0);
  }
}

void check_triangular_solves(const factorisation_calls& calls, matrix_sizes sizes) {
  trial own(calls, {sizes.m, sizes.m, sizes.copies});
  const host_batch a = own.matrices(matrix_kind::huge, 1);
  host_batch b;
  for (std::size_t i = 0; i < a.size(); ++i) b.push_back(own.random(sizes.m, sizes.n));
  b = calls.rounded(b);
  for (const bool is_lower : {true, false}) {
    const host_batch x = calls.solve(only_triangles(a, is_lower), b, is_lower);
    for (std::size_t i = 0; i < a.size(); ++i) {
      INFO("solve of ", sizes.m, " by ", sizes.n, ", matrix ", i);
      own.check_close(triangle(a[i], is_lower) * x[i], b[i], norm(a[i]) * norm(x[i]));
    }
  }
}

void check_qr(const factorisation_calls& calls, matrix_sizes sizes) {
  trial own(calls, sizes);
  const host_batch a = own.matrices(matrix_kind::zero, 0);
  const std::vector<host_batch> found = calls.qr(a);
  for (std::size_t i = 0; i < a.size(); ++i) {
    INFO("qr of ", sizes.m, " by ", sizes.n, ", matrix ", i);
    const host_matrix& r = found[1][i];
    own.check_close(found[0][i] * r, a[i], norm(a[i]));
    own.check_orthonormal_columns(found[0][i]);
    CHECK_EQ(distance(r, triangle(r, false)), 0);
  }
}

void check_eigh(const factorisation_calls& calls, matrix_sizes sizes) {
  trial own(calls, sizes);
  const host_batch a = own.matrices(matrix_kind::zero, -1);
  const std::vector<host_batch> found = calls.eigh(only_triangles(a, true));
  for (std::size_t i = 0; i < a.size(); ++i) {
    INFO("eigh of order ", sizes.n, ", matrix ", i);
    const host_matrix& v = found[1][i];
    own.check_close(v * diagonal(found[0][i]) * adjoint(v), a[i], norm(a[i]));
    own.check_orthonormal_columns(v);
    own.check_close(diagonal(found[2][i]), diagonal(found[0][i]), norm(a[i]));
    CHECK(ascends(found[0][i], 1));
  }
}

void check_svd(const factorisation_calls& calls, matrix_sizes sizes) {
  trial own(calls, sizes);
  const host_batch a = own.matrices(matrix_kind::zero, 0);
  const std::vector<host_batch> found = calls.svd(a);
  for (std::size_t i = 0; i < a.size(); ++i) {
    INFO("svd of ", sizes.m, " by ", sizes.n, ", matrix ", i);
    const host_matrix& s = found[0][i];
    own.check_close(found[1][i] * diagonal(s) * found[2][i], a[i], norm(a[i]));
    own.check_orthonormal_columns(found[1][i]);
    own.check_orthonormal_columns(adjoint(found[2][i]));
    own.check_close(diagonal(found[3][i]), diagonal(s), norm(a[i]));
    CHECK((ascends(s, -1) && s.elements.back().real() >= 0));
    CHECK((ascends(found[3][i], -1) && found[3][i].elements.back().real() >= 0));
  }
}

void check_all_sizes(const factorisation_calls& calls) {
  for (const matrix_sizes square :
       {matrix_sizes{1, 1}, {2, 2, 9}, {3, 3, 20}, {4, 4, 5}, {11, 11, 3}, {32, 32}, {37, 37}}) {
    for (const auto check : {check_cholesky, check_triangular_solves, check_qr, check_eigh, check_svd})
      check(calls, square);
  }
  for (const matrix_sizes oblong : {matrix_sizes{5, 1}, {7, 3, 5}, {3, 8}}) {
    for (const auto check : {check_triangular_solves, check_qr, check_svd}) check(calls, oblong);
  }
}

void check_large_sizes(const factorisation_calls& calls) {
  check_triangular_solves(calls, {12, 1100});
  check_svd(calls, {12, 1100});
  check_svd(calls, {35, 50});
  check_cholesky(calls, {135, 135});
  check_triangular_solves(calls, {100, 21});
  check_qr(calls, {140, 131});
}

}  // namespace test
