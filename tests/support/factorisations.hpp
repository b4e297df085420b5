// LAPACK's tests of a factorisation: residuals and orthogonality, scaled by the order and by epsilon, on
// matrices of awkward kinds. The checking is done on the host, in complex double.
#pragma once

#include <complex>

#include "tests/support/test.hpp"

namespace test {

using wide = std::complex<double>;

struct host_matrix {
  std::int64_t rows;
  std::int64_t columns;
  std::vector<wide> elements = std::vector<wide>(static_cast<std::size_t>(rows * columns));

  wide& operator()(std::int64_t i, std::int64_t j) { return elements[i * columns + j]; }
  wide operator()(std::int64_t i, std::int64_t j) const { return elements[i * columns + j]; }
};

using host_batch = std::vector<host_matrix>;

/// Their sizes, as m, n and how many of each kind.
struct matrix_sizes {
  std::int64_t m;
  std::int64_t n;
  int copies = 1;
};

enum class matrix_kind : std::uint8_t {
  random,
  graded,
  clustered,
  tiny,
  huge,
  graded_columns,
  deficient,
  zero
};

/// What the tests need of one element type on one device, on batches that are [count, rows, columns].
struct factorisation_calls {
  double epsilon;
  double extreme;  ///< A scale near the end of the range.
  bool is_complex;
  std::function<host_batch(const host_batch&)> rounded;
  std::function<host_batch(const host_batch&)> cholesky;
  std::function<host_batch(const host_batch&, const host_batch&, bool is_lower)> solve;
  std::function<std::vector<host_batch>(const host_batch&)> qr;
  /// The last result of these two is that of the function that gives only values.
  std::function<std::vector<host_batch>(const host_batch&)> eigh;
  std::function<std::vector<host_batch>(const host_batch&)> svd;
};

void check_cholesky(const factorisation_calls& calls, matrix_sizes sizes);
void check_triangular_solves(const factorisation_calls& calls, matrix_sizes sizes);
void check_qr(const factorisation_calls& calls, matrix_sizes sizes);
void check_eigh(const factorisation_calls& calls, matrix_sizes sizes);
void check_svd(const factorisation_calls& calls, matrix_sizes sizes);

/// Every check, at orders that take each way of running.
void check_all_sizes(const factorisation_calls& calls);

/// Those that take several strips of panels, or whole workgroups along a row.
void check_large_sizes(const factorisation_calls& calls);

template <class T>
vkx::tensor<T> to_device(const host_batch& batch) {
  std::vector<T> all;
  for (const host_matrix& each : batch) {
    for (const wide& x : each.elements) {
      if constexpr (vkx::detail::complex_element<T>) {
        all.emplace_back(x);
      } else {
        all.push_back(static_cast<T>(x.real()));
      }
    }
  }
  return vkx::from_host(all, {std::ssize(batch), batch[0].rows, batch[0].columns});
}

/// Values become rows.
template <class T>
host_batch to_host(const vkx::tensor<T>& given) {
  const vkx::shape extents = given.shape();
  host_batch batch(static_cast<std::size_t>(extents[0]),
                   {given.rank() == 3 ? extents[1] : 1, extents[given.rank() - 1]});
  const std::vector<T> all = given.to_vector();
  auto next = all.begin();
  for (host_matrix& each : batch) {
    for (wide& x : each.elements) x = *next++;
  }
  return batch;
}

std::vector<host_batch> all_to_host(const auto&... results) {
  return std::apply([](const auto&... each) { return std::vector{to_host(each)...}; }, vkx::eval(results...));
}

/// On the default device.
template <class T>
factorisation_calls calls_for() {
  using R = vkx::detail::real_t<T>;
  return {std::numeric_limits<R>::epsilon(),
          sizeof(R) == 4 ? 1e30 : 1e290,
          !std::same_as<T, R>,
          [](const host_batch& a) { return to_host(to_device<T>(a)); },
          [](const host_batch& a) { return to_host<T>(vkx::cholesky(to_device<T>(a))); },
          [](const host_batch& a, const host_batch& b, bool is_lower) {
            return to_host<T>(is_lower ? vkx::solve_triangular(to_device<T>(a), to_device<T>(b), vkx::lower)
                                       : vkx::solve_triangular(to_device<T>(a), to_device<T>(b), vkx::upper));
          },
          [](const host_batch& a) {
            const auto [q, r] = vkx::qr(to_device<T>(a));
            return all_to_host(q, r);
          },
          [](const host_batch& a) {
            const auto [values, vectors] = vkx::eigh(to_device<T>(a));
            return all_to_host(values, vectors, vkx::eigvalsh(to_device<T>(a)));
          },
          [](const host_batch& a) {
            const auto [u, s, vh] = vkx::svd(to_device<T>(a));
            return all_to_host(s, u, vh, vkx::svdvals(to_device<T>(a)));
          }};
}

}  // namespace test
