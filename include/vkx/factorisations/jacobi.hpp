// Jacobi's one-sided method, as phases: it rotates pairs of rows until they are orthogonal. Each use reads
// [n, n], and writes values as [1, n] and vectors as rows. Their sizes are n, n, and n or 0 for how many
// vectors are wanted.
#pragma once

#include <tuple>

#include "vkx/factorisations/spectrum.hpp"

namespace vkx::detail::factor_step {

/// The products of two rows: the matrix [[first, conj(between)], [between, second]].
template <class V>
struct two_by_two {
  using real = decltype(real_part(std::declval<V>()));

  real first;
  real second;
  V between;

  VKX_INLINE auto fields() { return std::tie(first, second, between); }

  /// Whether `between` is more than rounding leaves. Whatever would change a row by less than `noise` is
  /// ignored.
  VKX_INLINE mask_t<real> is_coupled(const real& tolerance, const real& noise) const {
    constexpr auto epsilon = math::format<real>::epsilon();
    return square(between) >
           multiply_add(first * second, tolerance * (epsilon * epsilon), (first + second) * (noise * noise));
  }
};

/// The rotation that makes such a matrix diagonal. It is kept as a correction to the identity, whose cosine
/// would round the same way time after time.
template <class V>
struct rotation {
  using real = typename two_by_two<V>::real;

  V sine;
  V half_tangent;

  VKX_INLINE auto fields() { return std::tie(sine, half_tangent); }

  VKX_INLINE static rotation of(const two_by_two<V>& given, const mask_t<real>& is_wanted) {
    const real half_gap = select(is_wanted, (given.second - given.first) * 0.5, 1);
    const V between = select(is_wanted, conjugate(given.between), math::zeros<V>());
    const real radius = math::sqrt(plus_square(half_gap * half_gap, between));
    const real adjacent = math::abs(half_gap) + radius;
    const real hypotenuse = math::sqrt((radius + radius) * adjacent);
    const V shared =
        between * math::quotient(math::copysign(1, half_gap), hypotenuse * (hypotenuse + adjacent));
    return {shared * (hypotenuse + adjacent), shared * hypotenuse};
  }

  template <class On>
  VKX_INLINE void apply(On& on, const typename On::index& width, const auto& x, const auto& y) const {
    const rotation own = *this;  // no store can change a copy
    on.along(0, width, [&](const auto& j) VKX_INLINE_LAMBDA {
      const V a = x[j];
      const V b = y[j];
      x.set(j, math::plus_product(a, -own.sine, math::plus_product(b, conjugate(own.half_tangent), a)));
      y.set(j, math::plus_product(b, conjugate(own.sine), math::plus_product(a, -own.half_tangent, b)));
    });
  }
};

/// Rotates rows until their first n elements are orthogonal. The rest of each row's `width` only follows.
template <class On>
void orthogonalise(On& on, const spectrum<On>& found, const typename On::matrix& rows,
                   const typename On::index& width) {
  using index = typename On::index;
  using value = typename On::value;
  using real = typename On::real;
  using pair = two_by_two<value>;
  struct decision {
    rotation<value> turn;
    real is_large;  // 1 if it may couple other pairs again

    VKX_INLINE auto fields() { return std::tie(turn, is_large); }
  };
  const index n = found.n;
  const auto moved = found.ranks[0];  // each row's large rotations in this sweep; free until the sort
  // Squared, and in epsilons: what rounding leaves of a dot product.
  const real tolerance = on.number(n) * 0.25 + 4;
  // Rotations whose squared sines and cosines are all below this leave a sweep's pairs within the tolerance.
  constexpr auto epsilon = math::format<real>::epsilon();
  const real negligible = epsilon / on.number(n);

  const auto look = [&](const index& p, const index& q) VKX_INLINE_LAMBDA {
    return on.fold(
        0, n, pair{0, 0, math::zeros<value>()},
        [x = rows[p], y = rows[q]](const pair& sums, const auto& j) VKX_INLINE_LAMBDA {
          return pair{plus_square(sums.first, x[j]), plus_square(sums.second, y[j]),
                      math::plus_product(sums.between, y[j], conjugate(x[j]))};
        },
        [](const pair& a, const pair& b) VKX_INLINE_LAMBDA {
          return pair{a.first + b.first, a.second + b.second, a.between + b.between};
        });
  };
  const auto plan = [&](const pair& products, const real& noise) VKX_INLINE_LAMBDA {
    const auto turn = rotation<value>::of(products, products.is_coupled(tolerance, noise));
    const auto is_large =
        square(turn.sine) > negligible || products.is_coupled(negligible * (1 / epsilon / epsilon), noise);
    return decision{turn, select(is_large, 1, real(0))};
  };
  const auto apply = [&](const index& p, const index& q, const decision& made) VKX_INLINE_LAMBDA {
    on.if_any(!math::is_zero(made.turn.sine), [&] {
      made.turn.apply(on, width, rows[p], rows[q]);
      moved.set(p, moved[p] + made.is_large);
    });
  };

  on.once([&] { fill(on, 0, n, moved, math::zeros<value>()); });
  on.iterate(
      [&] { return found.is_unsettled(); },
      [&](const index& sweep) {
        // Tiny rows settle slowly, so later sweeps ask only for the precision of the largest.
        const real noise = select(on.number(sweep) < 8, epsilon, real(0.125)) * (epsilon * working_size);
        on.each_pair(
            look, [&](const pair& products) VKX_INLINE_LAMBDA { return plan(products, noise); }, apply);
        on.once([&] {
          found.note_down(found.unsettled, largest_in(on, 0, n, moved));
          fill(on, 0, n, moved, math::zeros<value>());
        });
      });
}

/// Singular values. With V A = W, where the rows of W are orthogonal, it writes each row of W and then that
/// of V.
template <class On>
struct jacobi_svd {
  static constexpr auto name = "svd";
  using index = typename On::index;
  using value = typename On::value;

  On& on;
  index n = on.size(0);
  index wanted = on.size(2);
  spectrum<On> found{on};
  typename On::matrix rows = on.array(n, n + wanted);
  typename On::matrix sorted = on.array(wanted, n + wanted);

  void run() const {
    on.read(0, rows);
    found.normalise(rows, [&](const index& /*row*/) { return n; });
    found.start_vectors(rows, n, wanted);
    orthogonalise(on, found, rows, n + wanted);
    on.each(0, n,
            [&](const index& i) { put(found.keys, i, -math::sqrt(sum_of_squares(on, 0, n, rows[i], 1))); });
    found.write_sorted(-1, rows, sorted, n + wanted);
  }
};

/// Eigenvalues with nothing serial, for large orders on a GPU. A shift makes the matrix positive
/// definite, so that its singular vectors are its eigenvectors. The values are their Rayleigh quotients,
/// without the shift.
template <class On>
struct jacobi_eigh {
  static constexpr auto name = "eigh";
  using index = typename On::index;
  using value = typename On::value;
  using real = typename On::real;

  On& on;
  index n = on.size(0);
  spectrum<On> found{on};
  typename On::matrix a = on.array(n, n);  // transposed, once it is whole
  typename On::matrix rows = on.array(n, n);
  typename On::matrix images = on.array(n, n);

  void run() const {
    on.read(0, a);
    found.normalise_hermitian(a);
    on.each(0, n, [&](const index& i) { put(found.keys, i, sum_of_magnitudes(a[i])); });
    on.each(0, n, [&](const index& i) {
      assign(on, 0, n, rows[i], [&](const auto& j) { return a[i][j]; });
      rows[i].set(i, a[i][i] + multiply_add(largest_in(on, 0, n, found.keys[0]), 1.25, 1));
    });
    orthogonalise(on, found, rows, n);
    on.each(0, n, [&](const index& i) { take_quotient(i); });
    found.write_sorted(1, rows, images, n);
  }

 private:
  /// The largest of these bounds the eigenvalues.
  VKX_INLINE real sum_of_magnitudes(const auto& row) const {
    return on.fold(
        0, n, real(0), [&](const real& sum, const auto& j) { return sum + math::abs(row[j]); }, added);
  }

  VKX_INLINE void take_quotient(const index& i) const {
    const auto vector = rows[i];
    const real length = math::sqrt(sum_of_squares(on, 0, n, vector, 1));
    assign(on, 0, n, vector, [&](const auto& j) { return math::quotient(vector[j], length); });
    assign(on, 0, n, images[i], [&](const auto& j) {
      return on.fold_in_turn(0, n, math::zeros<value>(), [&](const value& sum, const index& k) {
        return math::plus_product(sum, vector[k], a[k][j]);
      });
    });
    const real product = real_part(dot(on, 0, n, images[i], vector));
    put(found.keys, i, math::quotient(product, sum_of_squares(on, 0, n, vector, 1)));
  }
};

}  // namespace vkx::detail::factor_step
