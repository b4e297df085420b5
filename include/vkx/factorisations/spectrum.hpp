// What Jacobi's methods share: the rotation, the scaling of the matrix, and the sorting of the results.
#pragma once

#include <tuple>

#include "vkx/factorisations/arithmetic.hpp"

namespace vkx::detail::factor_step {

/// A matrix is scaled until its largest element is about this. Fourth powers then neither overflow, nor
/// underflow while they matter.
inline constexpr double working_size = 0x1p24;

/// The Hermitian matrix [[first, conj(between)], [between, second]].
template <class V>
struct two_by_two {
  using real = decltype(real_part(std::declval<V>()));

  real first;
  real second;
  V between;

  VKX_INLINE auto fields() { return std::tie(first, second, between); }

  /// Whether `between` is more than rounding leaves. `least` is a square.
  VKX_INLINE mask_t<real> is_coupled(const real& tolerance, const real& least) const {
    constexpr auto epsilon = math::format<real>::epsilon();
    constexpr auto noise = epsilon * epsilon * working_size;
    return square(between) >
           multiply_add(math::abs(first * second), tolerance * (epsilon * epsilon), least * (noise * noise));
  }
};

/// The rotation that makes such a matrix diagonal. It is kept as a correction to the identity, whose cosine
/// would round the same way time after time.
template <class V>
struct rotation {
  using real = typename two_by_two<V>::real;

  V sine;
  V half_tangent;
  real shift;  ///< From the first diagonal element to the second.

  VKX_INLINE static rotation of(const two_by_two<V>& given, const mask_t<real>& is_wanted) {
    const real half_gap = select(is_wanted, (given.second - given.first) * 0.5, 1);
    const V between = select(is_wanted, conjugate(given.between), math::zeros<V>());
    const real radius = math::sqrt(plus_square(half_gap * half_gap, between));
    const real diameter = math::copysign(radius + radius, half_gap);
    const real adjacent = math::abs(half_gap) + radius;
    const real hypotenuse = math::sqrt((radius + radius) * adjacent);
    const V shared =
        between * math::quotient(math::copysign(1, half_gap), hypotenuse * (hypotenuse + adjacent));
    const V own_sine = shared * (hypotenuse + adjacent);
    return {own_sine, shared * hypotenuse, diameter * square(own_sine)};
  }

  VKX_INLINE rotation conjugated() const { return {conjugate(sine), conjugate(half_tangent), shift}; }

  /// Turns the rows `x` and `y` into `new_x` and `new_y`, which are those two in either order.
  template <class On>
  VKX_INLINE void apply(On& on, const typename On::index& first, const typename On::index& end, const auto& x,
                        const auto& y, const auto& new_x, const auto& new_y) const {
    const rotation own = *this;  // no store can change a copy
    on.along(first, end, [&](const auto& j) VKX_INLINE_LAMBDA {
      const V a = x[j];
      const V b = y[j];
      new_x.set(j, math::plus_product(a, -own.sine, math::plus_product(b, conjugate(own.half_tangent), a)));
      new_y.set(j, math::plus_product(b, conjugate(own.sine), math::plus_product(a, -own.half_tangent, b)));
    });
  }
};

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
  matrix labels = on.array(1, n);  ///< Of equal keys, that with the lower label comes first.
  matrix ranks = on.array(1, n);
  matrix values = on.array(1, n);
  matrix notes = on.array(1, 3);

  enum note : int { scale, reciprocal, unsettled };

  VKX_INLINE real noted(note which) const { return real_part(notes[0][int{which}]); }
  VKX_INLINE void put(note which, const real& x) const { notes[0].set(int{which}, from_real<value>(x)); }
  VKX_INLINE mask_t<real> is_unsettled() const { return noted(unsettled) != 0; }
  VKX_INLINE mask_t<real> has_failed() const { return is_unsettled() || math::isnan(noted(scale)); }

  /// Brings the first `length(i)` elements of each row to the working size. A matrix that is not finite
  /// becomes zeros.
  VKX_INLINE void normalise(const matrix& a, const auto& length) const {
    on.each(0, n, [&](const index& i) {
      keys[0].set(i, from_real<value>(largest_in(on, 0, length(i), a[i])));
      labels[0].set(i, from_real<value>(on.number(i)));
    });
    on.once([&] {
      const binary_scale found(largest_in(on, 0, n, keys[0]));
      put(scale, found.power);
      put(reciprocal, found.reciprocal);
      put(unsettled, 1);
    });
    on.each(0, n, [&](const index& i) {
      const real factor = noted(reciprocal);
      const auto is_bad = math::isnan(noted(scale));
      assign(on, 0, length(i), a[i], [&, row = a[i]](const auto& j) {
        return select(is_bad, math::zeros<value>(), row[j] * factor * real(working_size));
      });
    });
  }

  /// The same for a Hermitian matrix, of which only the lower triangle counts.
  VKX_INLINE void normalise_lower(const matrix& a) const {
    if constexpr (!real_lanes<value>)
      on.each(0, n, [&](const index& i) { a[i].set(i, from_real<value>(real_part(a[i][i]))); });
    normalise(a, [](const index& i) { return i + 1; });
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
    const auto at = [](const matrix& list, const index& i) { return real_part(list[0][i]); };
    on.each(0, n, [&](const index& i) {
      const real key = at(keys, i);
      const real label = at(labels, i);
      ranks[0].set(i, from_real<value>(on.fold_in_turn(0, n, real(0), [&](const real& count, const index& j) {
                     return select(at(keys, j) < key || (at(keys, j) == key && at(labels, j) < label),
                                   count + 1, count);
                   })));
    });
    on.each(0, n, [&](const index& place) {
      const real rank = on.number(place);
      const real key = on.fold_in_turn(0, n, real(0), [&](const real& found, const index& i) {
        return select(at(ranks, i) == rank, at(keys, i), found);
      });
      values[0].set(place,
                    spoilt_if(has_failed(), from_real<value>(key * (sign / working_size) * noted(scale))));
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
