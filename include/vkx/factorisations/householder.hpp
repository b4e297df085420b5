// QR by Householder's reflections, as phases. They are LAPACK's: I - tau v adjoint(v), where v starts with 1,
// and the diagonal of R is real.
#pragma once

#include "vkx/factorisations/arithmetic.hpp"

namespace vkx::detail::factor_step {

/// The reflection whose adjoint takes some places of a row onto the first of them.
template <class On>
struct reflection {
  using value = typename On::value;
  using real = typename On::real;

  value tau;  ///< NaN if the row is not finite.
  real image;

  /// Leaves v in those places: zeros, if no reflection is needed.
  VKX_INLINE reflection(On& on, const auto& row, const typename On::index& first,
                        const typename On::index& end) {
    const binary_scale scale(largest_in(on, first, end, row));
    const value head = row[first] * scale.reciprocal;
    const real tail = sum_of_squares(on, first + 1, end, row, scale.reciprocal);
    const auto is_done = tail == 0 && head == conjugate(head);
    const real length = select(is_done, real_part(head),
                               -math::copysign(math::sqrt(plus_square(tail, head)), real_part(head)));
    const value gap = head - length;
    const value shrink =
        select(is_done, math::zeros<value>(), conjugate(gap) * math::quotient(1, square(gap)));
    tau = spoilt_if(math::isnan(scale.power),
                    select(is_done, math::zeros<value>(), math::quotient(-gap, length)));
    image = length * scale.power;
    row.set(first, from_real<value>(select(is_done, 0, real(1))));
    assign(on, first + 1, end, row, [&](const auto& j) { return row[j] * scale.reciprocal * shrink; });
  }
};

template <class On>
VKX_INLINE void reflect(On& on, const auto& row, const typename On::value& tau, const auto& v,
                        const typename On::index& first, const typename On::index& end) {
  add_multiple(on, first, end, row, -(tau * dot(on, first, end, row, v)), v);
}

/// Every matrix is transposed, so that a column is a row here. It reads [n, m], and writes R as [n, n]. Its
/// sizes are n, m >= n, and how many columns of Q to form. The second output is Q if that is n. If it is 0,
/// it is the vectors v, each with 1 / tau in place of its 1.
template <class On>
struct householder {
  static constexpr auto name = "qr";
  using index = typename On::index;
  using value = typename On::value;
  using real = typename On::real;

  On& on;
  index n = on.size(0);
  index m = on.size(1);
  index formed = on.size(2);
  typename On::matrix a = on.array(n, m);
  typename On::matrix r = on.array(n, n);
  typename On::matrix taus = on.array(1, n);

  void run() const {
    on.read(0, a);
    on.repeat(n, [&](const index& k) {
      on.once([&] { make_reflection(k); });
      on.each(k + 1, n, [&](const index& i) { reflect(on, a[i], conjugate(taus[0][k]), a[k], k, m); });
    });
    on.repeat(formed, [&](const index& turn) {
      const index k = n - 1 - turn;
      on.each(k + 1, n, [&](const index& i) { reflect(on, a[i], taus[0][k], a[k], k, m); });
      on.once([&] {
        const value tau = taus[0][k];
        assign(on, k + 1, m, a[k], [&](const auto& j) { return -(tau * a[k][j]); });
        a[k].set(k, real(1) - tau);
      });
    });
    on.each(formed, n, [&](const index& k) { a[k].set(k, math::divide(a[k][k], nonzero(taus[0][k]))); });
    // Whatever is not finite has spread to the last reflection.
    on.each(0, n, [&](const index& k) {
      const auto is_bad = math::isnan(taus[0][n - 1]);
      trim(on, r[k], k + 1, n, is_bad);
      trim(on, a[k], m, m, is_bad);
    });
    on.write(0, r);
    on.write(1, a);
  }

 private:
  VKX_INLINE static value nonzero(const value& x) {
    return select(math::is_zero(x), from_real<value>(real(1)), x);
  }

  VKX_INLINE void make_reflection(const index& k) const {
    const auto column = a[k];
    const reflection<On> made(on, column, k, m);
    taus[0].set(k, made.tau);
    assign(on, 0, k, r[k], [&](const auto& j) { return column[j]; });
    r[k].set(k, from_real<value>(made.image));
    fill(on, 0, k, column, math::zeros<value>());
  }
};

}  // namespace vkx::detail::factor_step
