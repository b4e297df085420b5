// What eigenvalues and singular values share: the scaling of the matrix, and the sorting of the results.
#pragma once

#include "vkx/factorisations/arithmetic.hpp"

namespace vkx::detail::factor_step {

/// A matrix is scaled until its largest element is about this. Fourth powers then neither overflow, nor
/// underflow while they matter.
inline constexpr double working_size = 0x1p24;

/// The eigenvalues or singular values of one matrix, on their way.
template <class On>
struct spectrum {
  using index = typename On::index;
  using value = typename On::value;
  using real = typename On::real;
  using matrix = typename On::matrix;

  On& on;
  index n = on.size(0);
  matrix keys = on.array(1, n);
  matrix ranks = on.array(1, n);
  matrix values = on.array(1, n);
  matrix notes = on.array(1, 3);

  enum note : int { scale, reciprocal, unsettled };

  VKX_INLINE real noted(note which) const { return at(notes, int{which}); }
  VKX_INLINE void note_down(note which, const real& x) const { put(notes, int{which}, x); }
  VKX_INLINE mask_t<real> is_unsettled() const { return noted(unsettled) != 0; }
  VKX_INLINE mask_t<real> has_failed() const { return is_unsettled() || math::isnan(noted(scale)); }

  /// A value of the matrix as it was given, or NaN if that is not finite.
  VKX_INLINE real unscaled(const real& x) const { return x * (1 / working_size) * noted(scale); }

  /// Brings the first `length(i)` elements of each row to the working size. A matrix that is not finite
  /// becomes zeros.
  VKX_INLINE void normalise(const matrix& a, const auto& length) const {
    on.each(0, n, [&](const index& i) { put(keys, i, largest_in(on, 0, length(i), a[i])); });
    on.once([&] {
      const binary_scale found(largest_in(on, 0, n, keys[0]));
      note_down(scale, found.power);
      note_down(reciprocal, found.reciprocal);
      note_down(unsettled, 1);
    });
    on.each(0, n, [&](const index& i) {
      const real factor = noted(reciprocal);
      const auto is_bad = math::isnan(noted(scale));
      assign(on, 0, length(i), a[i], [&, row = a[i]](const auto& j) {
        return select(is_bad, math::zeros<value>(), row[j] * factor * real(working_size));
      });
    });
  }

  /// The same for a Hermitian matrix, of which only the lower triangle counts. It is left whole, and
  /// transposed.
  VKX_INLINE void normalise_hermitian(const matrix& a) const {
    if constexpr (!real_lanes<value>)
      on.each(0, n, [&](const index& i) { a[i].set(i, from_real<value>(real_part(a[i][i]))); });
    normalise(a, [](const index& i) { return i + 1; });
    on.each(0, n,
            [&](const index& i) { on.in_turn(i + 1, n, [&](const index& j) { a[i].set(j, a[j][i]); }); });
    if constexpr (!real_lanes<value>)
      on.each(0, n, [&](const index& i) {
        assign(on, 0, i, a[i], [&](const auto& j) { return conjugate(a[i][j]); });
      });
  }

  /// Puts the identity in so many columns from `first` on, which are n or none.
  VKX_INLINE void start_vectors(const matrix& rows, const index& first, const index& count) const {
    on.each(0, count, [&](const index& i) {
      fill(on, first, first + count, rows[i], math::zeros<value>());
      rows[i].set(first + i, from_real<value>(real(1)));
    });
  }

  /// Writes `sign` times the ascending keys as output 0, and the rows in that order as output 1. Lanes cannot
  /// go to places of their own, so each place picks what has its rank.
  VKX_INLINE void write_sorted(int sign, const matrix& rows, const matrix& sorted, const index& width) const {
    on.each(0, n, [&](const index& i) {
      const real key = at(keys, i);
      const real earlier = on.fold_in_turn(0, i, real(0), [&](const real& count, const index& j) {
        return select(at(keys, j) <= key, count + 1, count);
      });
      put(ranks, i, on.fold_in_turn(i + 1, n, earlier, [&](const real& count, const index& j) {
        return select(at(keys, j) < key, count + 1, count);
      }));
    });
    on.each(0, n, [&](const index& place) {
      const real rank = on.number(place);
      const real key = on.fold_in_turn(0, n, real(0), [&](const real& found, const index& i) {
        return select(at(ranks, i) == rank, at(keys, i), found);
      });
      put(values, place, spoilt_if(has_failed(), unscaled(key * sign)));
    });
    on.each(0, on.size(2), [&](const index& place) {
      const auto target = sorted[place];
      on.in_turn(0, n, [&](const index& i) {
        const auto belongs = at(ranks, i) == on.number(place);
        on.if_any(belongs, [&] {
          assign(on, 0, width, target,
                 [&, row = rows[i]](const auto& j) { return select(belongs, row[j], target[j]); });
        });
      });
      trim(on, target, width, width, has_failed());
    });
    on.write(0, values);
    on.write(1, sorted);
  }
};

}  // namespace vkx::detail::factor_step
