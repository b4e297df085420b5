// Cholesky's factorisation and forward substitution, as phases.
#pragma once

#include "vkx/factorisations/arithmetic.hpp"

namespace vkx::detail::factor_step {

/// Reads the lower triangle of [n, n], and writes the factor. Its sizes are n.
template <class On>
struct cholesky {
  static constexpr auto name = "cholesky";
  using index = typename On::index;
  using value = typename On::value;
  using real = typename On::real;

  On& on;
  index n = on.size(0);
  typename On::matrix a = on.array(n, n);
  typename On::matrix reciprocal = on.array(1, 1);  // of the latest diagonal element

  void run() const {
    on.read(0, a);
    on.repeat(n, [&](const index& k) {
      const auto remainder = [&](const index& i) { return a[i][k] - dot(on, 0, k, a[i], a[k]); };
      on.once([&] {
        const real pivot = real_part(remainder(k));
        const real root = spoilt_if(!(pivot > 0 && math::isfinite(pivot)), math::sqrt(pivot));
        a[k].set(k, from_real<value>(root));
        reciprocal[0].set(0, from_real<value>(math::quotient(1, root)));
      });
      on.each(k + 1, n, [&](const index& i) { a[i].set(k, remainder(i) * real_part(reciprocal[0][0])); });
    });
    // A failure has spread to every later pivot.
    on.each(0, n, [&](const index& i) { trim(on, a[i], i + 1, n, math::isnan(reciprocal[0][0])); });
    on.write(0, a);
  }
};

/// Reads the lower triangle of [n, n] and right sides [n, k], and writes the solutions. Its sizes are n and
/// k.
template <class On>
struct substitution {
  static constexpr auto name = "solve_triangular";
  using index = typename On::index;
  using value = typename On::value;

  On& on;
  index n = on.size(0);
  index columns = on.size(1);
  typename On::matrix a = on.array(n, n);
  typename On::matrix x = on.array(n, columns);

  void run() const {
    on.read(0, a);
    on.read(1, x);
    on.each_column(columns, [&](const auto& column) {
      on.in_turn(0, n, [&](const index& i) {
        const value rest = on.fold_in_turn(0, i, x[i][column], [&](const value& sum, const index& j) {
          return math::plus_product(sum, -a[i][j], x[j][column]);
        });
        x[i].set(column, math::divide(rest, a[i][i]));
      });
    });
    on.write(0, x);
  }
};

}  // namespace vkx::detail::factor_step
