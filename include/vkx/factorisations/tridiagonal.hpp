// Eigenvalues by reflecting the matrix to a real tridiagonal one, and then the QL iteration with Wilkinson's
// shift. It is a fifth of the work of Jacobi's method, but the iteration is serial.
#pragma once

#include <tuple>

#include "vkx/factorisations/householder.hpp"
#include "vkx/factorisations/spectrum.hpp"

namespace vkx::detail::factor_step {

/// Reads the lower triangle of [n, n], and writes the values as [1, n] and the vectors as rows. Its sizes are
/// n, n, and n or 0 for how many vectors are wanted.
template <class On>
struct tridiagonal_ql {
  static constexpr auto name = "eigh";
  static constexpr bool waits_for_division = true;
  using index = typename On::index;
  using value = typename On::value;
  using real = typename On::real;
  using matrix = typename On::matrix;

  On& on;
  index n = on.size(0);
  index wanted = on.size(2);
  spectrum<On> found{on};
  matrix a = on.array(n, n);  // transposed, once it is whole
  matrix vectors = on.array(wanted, wanted);
  matrix diagonal = found.keys;
  matrix beside = on.array(1, n);  // element i joins i and i + 1
  // Each of these has a job in the reduction, and then another in the iteration.
  matrix taus = on.array(1, n);
  matrix cosines = taus;
  matrix update = on.array(1, n);
  matrix sines = update;

  void run() const {
    on.read(0, a);
    found.normalise_hermitian(a);
    on.repeat(n, [&](const index& k) { reduce(k); });
    on.once([&] { drop_negligible(0, epsilon); });
    found.start_vectors(vectors, 0, wanted);
    on.each(0, wanted, [&](const index& i) {
      on.in_turn(0, i, [&](const index& turn) {
        const index k = i - 1 - turn;
        reflect(on, vectors[i], taus[0][k], a[k], k + 1, n);
      });
    });
    on.repeat(n, [&](const index& top) {
      on.iterate([&] { return is_joined(top); },
                 [&](const index& sweep) {
                   on.once([&] { chase_bulge(top, on.number(sweep)); });
                   on.each_column(wanted, [&](const auto& column) { rotate_vectors(top, column); });
                 });
    });
    on.once([&] {
      found.note_down(found.unsettled,
                      on.fold_in_turn(0, n - 1, real(0), [&](const real& count, const index& i) {
                        return select(is_joined(i), count + 1, count);
                      }));
    });
    // Each rotation has stretched them a little, which is most of a small matrix's residual.
    on.each(0, wanted, [&](const index& i) { scale_to_length_one(on, n, vectors[i]); });
    found.write_sorted(1, vectors, a, wanted);
  }

 private:
  static constexpr auto epsilon = math::format<real>::epsilon();

  /// What one rotation leaves for the next, which is a row higher.
  struct chase {
    real diagonal;  ///< The lower row's.
    real beside;    ///< What joins that to the row beneath,
    real cosine;    ///< and the rotation that has not reached the upper row yet.
    real sine;

    VKX_INLINE auto fields() { return std::tie(diagonal, beside, cosine, sine); }
  };

  VKX_INLINE void reduce(const index& k) const {
    const auto v = a[k];
    const auto w = update[0];
    on.once([&] {
      put(diagonal, k, real_part(v[k]));
      put(beside, k, real(0));
      on.when(k + 1 < n, [&] {
        const reflection<On> made(on, v, k + 1, n);
        taus[0].set(k, made.tau);
        put(beside, k, made.image);
      });
    });
    on.each(k + 1, n, [&](const index& i) { w.set(i, taus[0][k] * dot(on, k + 1, n, v, a[i])); });
    on.once([&] {
      const value amount = taus[0][k] * dot(on, k + 1, n, v, w) * real(-0.5);
      add_multiple(on, k + 1, n, w, amount, v);
    });
    on.each(k + 1, n, [&](const index& i) {
      const value of_v = -conjugate(w[i]);
      const value of_w = -conjugate(v[i]);
      assign(on, k + 1, n, a[i], [&, row = a[i]](const auto& j) {
        return math::plus_product(math::plus_product(row[j], of_v, v[j]), of_w, w[j]);
      });
    });
  }

  VKX_INLINE mask_t<real> is_joined(const index& i) const { return at(beside, i) != 0; }

  /// One step of the iteration, from the bottom up to `top`. It starts anew above each zero, as lanes cannot
  /// each begin at a place of their own.
  VKX_INLINE void chase_bulge(const index& top, const real& sweep) const {
    const real first = at(diagonal, top);
    const real between = at(beside, top);
    const real half_gap = (at(diagonal, top + 1) - first) * 0.5;
    const auto is_active = between != 0;
    const real radius = math::copysign(math::sqrt(plus_square(half_gap * half_gap, between)), half_gap);
    const real shift = first - math::quotient(between * between, select(is_active, half_gap + radius, 1));
    const chase last = on.fold_in_turn(
        top + 1, n, chase{at(diagonal, n - 1), 0, 1, 0}, [&](const chase& so_far, const index& turn) {
          const index lower_row = n + top - turn;
          const index i = lower_row - 1;
          const real joint = at(beside, i) * so_far.cosine;
          const auto starts = so_far.sine == 0;
          const real kept = select(starts, so_far.diagonal - shift, so_far.beside);
          const real bulge = select(starts, joint, at(beside, i) * so_far.sine);
          const real squares = plus_square(kept * kept, bulge);
          const auto turns = is_active && bulge != 0 && squares > 0x1p20 * math::format<real>::min();
          const real length = math::sqrt(select(turns, squares, 1));
          const real reciprocal = math::quotient(1, length);
          const real cosine = select(turns, kept * reciprocal, 1);
          const real sine = select(turns, bulge * reciprocal, 0);
          const real lever = multiply_add(sine, at(diagonal, i) - so_far.diagonal, cosine * (joint + joint));
          put(diagonal, lower_row, multiply_add(sine, lever, so_far.diagonal));
          put(beside, lower_row, select(turns && !starts, length, so_far.beside));
          put(cosines, i, cosine);
          put(sines, i, sine);
          return chase{multiply_add(-sine, lever, at(diagonal, i)), multiply_add(cosine, lever, -joint),
                       cosine, sine};
        });
    put(diagonal, top, last.diagonal);
    put(beside, top, last.beside);
    // Small eigenvalues may never settle to their own precision beside large ones, so later steps ask less.
    drop_negligible(top, select(is_active && sweep >= 8, on.number(n) * 0.5, epsilon));
  }

  /// `least` is in units of the largest element's precision.
  VKX_INLINE void drop_negligible(const index& top, const real& least) const {
    on.in_turn(top, n - 1, [&](const index& i) {
      const real limit = multiply_add(math::abs(at(diagonal, i)) + math::abs(at(diagonal, i + 1)),
                                      epsilon / 2, least * (epsilon * working_size));
      put(beside, i, select(math::abs(at(beside, i)) > limit, at(beside, i), 0));
    });
  }

  VKX_INLINE void rotate_vectors(const index& top, const auto& column) const {
    vectors[top].set(
        column,
        on.fold_in_turn(top + 1, n, vectors[n - 1][column], [&](const value& below, const index& turn) {
          const index i = n - 1 + top - turn;
          const value above = vectors[i][column];
          vectors[i + 1].set(column, plus_scaled(above * at(sines, i), at(cosines, i), below));
          return plus_scaled(below * -at(sines, i), at(cosines, i), above);
        }));
  }
};

}  // namespace vkx::detail::factor_step
