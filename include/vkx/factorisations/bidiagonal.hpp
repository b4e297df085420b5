// Singular values without vectors, as phases: reflections from both sides leave a real bidiagonal matrix, and
// a search then finds each value by counting those below a guess. The values are found side by side, in a
// fixed number of turns.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <tuple>

#include "vkx/factorisations/householder.hpp"
#include "vkx/factorisations/spectrum.hpp"
#include "vkx/phases/program.hpp"

namespace vkx::detail::factor_step {

/// Each turn of the search settles two bits of a value. The sign is known, and so is one bit of the exponent.
template <class Real>
inline constexpr std::int64_t search_turns = sizeof(Real) * 4 - 1;

/// Reads [n, n], and writes the values as [1, n]. Its sizes are n, n and `search_turns`.
template <class On>
struct bidiagonal_search {
  static constexpr auto name = "svd";
  using index = typename On::index;
  using value = typename On::value;
  using real = typename On::real;
  using matrix = typename On::matrix;

  On& on;
  index n = on.size(0);
  spectrum<On> found{on};
  matrix a = on.array(n, n);
  matrix diagonal = on.array(1, n);  // squared, like the next
  matrix beside = on.array(1, n);    // element i joins i and i + 1
  matrix taus = on.array(1, 2);
  matrix column = on.array(1, n);                   // the reflection from the left,
  matrix update = on.array(1, n);                   // the row that it adds multiples of,
  matrix band_sums = on.array(bands_before(n), n);  // and that row's part from each band of rows
  matrix low = on.array(1, n);
  matrix high = on.array(1, n);

  void run() const {
    on.read(0, a);
    found.normalise(a, [&](const index& /*row*/) { return n; });
    on.once([&] {
      fill(on, 0, n, column[0], math::zeros<value>());
      taus[0].set(int{left}, math::zeros<value>());
    });
    on.repeat(n, [&](const index& k) { reduce(k); });
    on.each(0, n, [&](const index& place) {
      put(found.ranks, place, on.number(n - 1 - place));
      put(low, place, real(least));
      put(high, place, real(beyond_any));
    });
    on.repeat(on.size(2),
              [&](const index& /*turn*/) { on.each_column(n, [&](const auto& place) { narrow(place); }); });
    on.each_column(n, [&](const auto& place) {
      put(found.values, place, found.unscaled(select(at(low, place) == least, 0, at(low, place))));
    });
    on.write(0, found.values);
  }

 private:
  enum side : int { left, right };

  static constexpr int band_bits = 4;
  // The least value whose square is a normal number. Any below it comes out as zero.
  static constexpr auto least = sizeof(element_t<real>) == 4 ? 0x1p-63 : 0x1p-511;
  static constexpr auto beyond_any = 0x1p26 * working_size;

  /// For one guess: the pivots of adjoint(B) B - guess^2, from the stationary qd transform.
  struct pivots {
    real excess;     ///< Of the next one over its element of the diagonal.
    real negatives;  ///< As many as there are values below the guess.
  };

  /// Three guesses at a time overlap their divisions.
  struct counts {
    std::array<pivots, 3> of;

    VKX_INLINE auto fields() {
      return std::tie(of[0].excess, of[0].negatives, of[1].excess, of[1].negatives, of[2].excess,
                      of[2].negatives);
    }
  };

  VKX_INLINE static index bands_before(const index& row) { return ((row - 1) >> band_bits) + 1; }

  /// Clears row k, and plans how to clear column k. That is applied at the next step, when each row is at
  /// hand anyway.
  VKX_INLINE void reduce(const index& k) const {
    const auto u = column[0];
    const auto reflect_from_left = [&](const index& i)
                                       VKX_INLINE_LAMBDA { add_multiple(on, k, n, a[i], u[i], update[0]); };
    on.each(k >> band_bits, bands_before(n), [&](const index& band) {
      const index first = larger_index(band << band_bits, k);
      const index end = smaller_index((band + 1) << band_bits, n);
      assign(on, k, n, band_sums[band], [&](const auto& j) {
        return on.fold_in_turn(first, end, math::zeros<value>(), [&](const value& sum, const index& i) {
          return math::plus_product(sum, conjugate(u[i]), a[i][j]);
        });
      });
    });
    on.once([&] {
      const value factor = -conjugate(taus[0][int{left}]);
      assign(on, k, n, update[0], [&](const auto& j) {
        return factor *
               on.fold_in_turn(k >> band_bits, bands_before(n), math::zeros<value>(),
                               [&](const value& sum, const index& band) { return sum + band_sums[band][j]; });
      });
      reflect_from_left(k);
      plan(right, a[k], k, diagonal, k);
    });
    on.each(k + 1, n, [&](const index& i) {
      reflect_from_left(i);
      reflect(on, a[i], conjugate(taus[0][int{right}]), a[k], k, n);
      u.set(i, a[i][k]);
    });
    on.once([&] {
      put(beside, k, real(0));
      on.when(k + 1 < n, [&] { plan(left, u, k + 1, beside, k); });
    });
  }

  VKX_INLINE void plan(side from, const auto& row, const index& first, const matrix& squares,
                       const index& k) const {
    const reflection<On> made(on, row, first, n);
    taus[0].set(int{from}, made.tau);
    put(squares, k, square(made.image));
  }

  /// As many numbers lie below it as above, so a small value is found as precisely as a large one.
  VKX_INLINE static real halfway(const real& from, const real& to) {
    return math::from_bits<real>((math::to_bits(from) + math::to_bits(to)) >> 1);
  }

  /// Leaves the quarter of a value's range that it lies in.
  VKX_INLINE void narrow(const auto& place) const {
    real from = at(low, place);
    const real middle = halfway(from, at(high, place));
    const std::array<real, 4> marks{halfway(from, middle), middle, halfway(middle, at(high, place)),
                                    at(high, place)};
    const std::array<real, 3> shifts{-square(marks[0]), -square(marks[1]), -square(marks[2])};
    const counts below =
        on.fold_in_turn(0, n, counts{{{{shifts[0], 0}, {shifts[1], 0}, {shifts[2], 0}}}},
                        [&](const counts& so_far, const index& i) {
                          return counts{{next(so_far.of[0], shifts[0], i), next(so_far.of[1], shifts[1], i),
                                         next(so_far.of[2], shifts[2], i)}};
                        });
    real to = marks[0];
    for (std::size_t guess = 0; guess < shifts.size(); ++guess) {
      const auto is_reached = below.of[guess].negatives <= at(found.ranks, place);
      from = select(is_reached, marks[guess], from);
      to = select(is_reached, marks[guess + 1], to);
    }
    put(low, place, from);
    put(high, place, to);
  }

  /// A pivot of zero counts as the least that rounding could have left.
  VKX_INLINE pivots next(const pivots& last, const real& shift, const index& i) const {
    const real pivot = at(diagonal, i) + last.excess;
    const real ratio =
        select(pivot == 0, -4 / math::format<real>::epsilon(), math::quotient(last.excess, pivot));
    return {multiply_add(ratio, at(beside, i), shift), select(pivot < 0, last.negatives + 1, last.negatives)};
  }
};

}  // namespace vkx::detail::factor_step
