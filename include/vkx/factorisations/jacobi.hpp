// Jacobi's methods, as phases. They rotate pairs of rows until nothing couples them. Each reads [n, n], and
// writes values as [1, n] and vectors as rows. Their sizes are n, n, and n or 0 for how many vectors are
// wanted.
#pragma once

#include "vkx/factorisations/spectrum.hpp"

namespace vkx::detail::factor_step {

/// Eigenvalues by rotating rows and columns, within the lower triangle. Only neighbours are rotated, and they
/// then change places, so that all have met after n rounds.
template <class On>
struct two_sided_jacobi {
  static constexpr auto name = "eigh";
  static constexpr bool is_for_small_orders = true;
  using index = typename On::index;
  using value = typename On::value;
  using real = typename On::real;

  On& on;
  index n = on.size(0);
  index wanted = on.size(2);
  spectrum<On> found{on};
  typename On::matrix a = on.array(n, n);
  typename On::matrix vectors = on.array(wanted, wanted);
  typename On::matrix turns = on.array(1, n);  // a round's rotations

  void run() const {
    on.read(0, a);
    found.normalise_lower(a);
    found.start_vectors(vectors, 0, wanted);
    on.iterate([&] { return found.is_unsettled(); },
               [&] {
                 on.repeat(n, [&](const index& round) {
                   const index pairs = (n - (round & 1)) >> 1;
                   on.each(0, pairs, [&](const index& i) { rotate_rows(2 * i + (round & 1)); });
                   on.each(0, pairs, [&](const index& i) { rotate_columns(2 * i + (round & 1)); });
                 });
                 on.once([&] { found.put(found.unsettled, coupled_pairs()); });
               });
    on.each(0, n, [&](const index& i) { found.keys[0].set(i, a[i][i]); });
    found.write_sorted(1, vectors, a, wanted);
  }

 private:
  VKX_INLINE two_by_two<value> block(const index& p, const index& q) const {
    return {real_part(a[p][p]), real_part(a[q][q]), a[q][p]};
  }

  VKX_INLINE static mask_t<real> is_coupled(const two_by_two<value>& pair) { return pair.is_coupled(1, 1); }

  VKX_INLINE real coupled_pairs() const {
    return on.fold_in_turn(1, n, real(0), [&](const real& above, const index& q) {
      return on.fold_in_turn(0, q, above, [&](const real& count, const index& p) {
        return select(is_coupled(block(p, q)), count + 1, count);
      });
    });
  }

  VKX_INLINE void rotate_rows(const index& p) const {
    const index q = p + 1;
    const two_by_two<value> pair = block(p, q);
    const auto turn = rotation<value>::of(pair, is_coupled(pair));
    turns[0].set(p, turn.sine);
    turns[0].set(q, turn.half_tangent);
    a[p].set(p, from_real<value>(pair.second + turn.shift));
    a[q].set(q, from_real<value>(pair.first - turn.shift));
    a[q].set(p, select(is_coupled(pair), math::zeros<value>(), conjugate(pair.between)));
    turn.apply(on, 0, p, a[p], a[q], a[q], a[p]);
    turn.conjugated().apply(on, 0, wanted, vectors[p], vectors[q], vectors[q], vectors[p]);
    const auto labels = found.labels[0];
    const value label = labels[p];
    labels.set(p, labels[q]);
    labels.set(q, label);
  }

  VKX_INLINE void rotate_columns(const index& p) const {
    const index q = p + 1;
    const rotation<value> turn{turns[0][p], turns[0][q], 0};
    turn.conjugated().apply(on, q + 1, n, a.column(p), a.column(q), a.column(q), a.column(p));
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
    mask_t<real> is_needed;
  };
  const index n = found.n;
  const auto moved = found.ranks[0];  // whether this sweep has rotated the row, which is free until the sort
  const real tolerance =
      on.number(n) * 0.25 + 4;  // squared, in epsilons: what rounding leaves of a dot product

  const auto plan = [&](const index& p, const index& q) VKX_INLINE_LAMBDA {
    const pair products = on.fold(
        0, n, pair{0, 0, math::zeros<value>()},
        [x = rows[p], y = rows[q]](const pair& sums, const auto& j) VKX_INLINE_LAMBDA {
          return pair{plus_square(sums.first, x[j]), plus_square(sums.second, y[j]),
                      math::plus_product(sums.between, y[j], conjugate(x[j]))};
        },
        [](const pair& a, const pair& b) VKX_INLINE_LAMBDA {
          return pair{a.first + b.first, a.second + b.second, a.between + b.between};
        });
    const auto is_needed = products.is_coupled(tolerance, products.first + products.second);
    return decision{rotation<value>::of(products, is_needed), is_needed};
  };
  const auto apply = [&](const index& p, const index& q, const decision& made) VKX_INLINE_LAMBDA {
    on.if_any(made.is_needed, [&] {
      made.turn.apply(on, 0, width, rows[p], rows[q], rows[p], rows[q]);
      moved.set(p, select(made.is_needed, from_real<value>(real(1)), moved[p]));
    });
  };

  on.once([&] { fill(on, 0, n, moved, math::zeros<value>()); });
  on.iterate([&] { return found.is_unsettled(); },
             [&] {
               on.each_pair(plan, apply);
               on.once([&] {
                 found.put(found.unsettled, largest_in(on, 0, n, moved));
                 fill(on, 0, n, moved, math::zeros<value>());
               });
             });
}

/// Singular values. With V A = W, where the rows of W are orthogonal, it writes each row of W and then that
/// of V.
template <class On>
struct one_sided_jacobi {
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
    on.each(0, n, [&](const index& i) {
      found.keys[0].set(i, from_real<value>(-math::sqrt(sum_of_squares(on, 0, n, rows[i], 1))));
    });
    found.write_sorted(-1, rows, sorted, n + wanted);
  }
};

/// Eigenvalues without touching columns, which suits large orders. A shift makes the matrix positive
/// definite, so that its singular vectors are its eigenvectors. The values are their Rayleigh quotients,
/// without the shift.
template <class On>
struct shifted_jacobi {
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
    on.read(0, rows);
    found.normalise_lower(rows);
    on.each(0, n, [&](const index& i) {
      assign(on, 0, i, a[i], [&](const auto& j) { return conjugate(rows[i][j]); });
      on.in_turn(i, n, [&](const index& j) { a[i].set(j, rows[j][i]); });
      found.keys[0].set(i, from_real<value>(sum_of_magnitudes(a[i])));
    });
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
    found.keys[0].set(i, from_real<value>(math::quotient(product, sum_of_squares(on, 0, n, vector, 1))));
  }
};

}  // namespace vkx::detail::factor_step
