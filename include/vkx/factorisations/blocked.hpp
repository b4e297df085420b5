// Cholesky, QR and triangular solves of any order. One recursion halves the columns until a program of phases
// can take them, and products do the rest, on any device.
#pragma once

#include <algorithm>
#include <cstdint>

#include "vkx/expr/triangles.hpp"
#include "vkx/factorisations/householder.hpp"
#include "vkx/factorisations/triangular.hpp"
#include "vkx/factorisations/workspace.hpp"
#include "vkx/products/matmul.hpp"

namespace vkx::detail {

inline constexpr std::int64_t panel_order = 32;

/// Calls `factor(first, end)` for each panel in turn. Once the first half of some columns is done,
/// `update(first, middle, end)` takes it out of the second.
void by_halves(std::int64_t first, std::int64_t end, const auto& factor, const auto& update) {
  if (end - first <= panel_order) return factor(first, end);
  const std::int64_t middle = first + divide_up(end - first, 2 * panel_order) * panel_order;
  by_halves(first, middle, factor, update);
  update(first, middle, end);
  by_halves(middle, end, factor, update);
}

template <expression E>
auto adjoint(const E& a) {
  return slope::toward(a).matrix_transpose();
}

inline namespace VKX_ISA {

template <class T>
class blocked : public workspace<T> {
  using base = workspace<T>;
  using base::block;

 public:
  using typename base::matrices;

  explicit blocked(const base& on) : base(on) {}

  /// `x` may be `b`. An upper triangle is a lower one whose rows and columns count from the end.
  void solve(const matrices& a, const matrices& b, const matrices& x, bool is_lower) const {
    const std::int64_t n = a.shape()[1];
    const auto part = [&](std::int64_t first, std::int64_t end) {
      return is_lower ? range{first, end} : range{n - end, n - first};
    };
    const range order{.step = is_lower ? 1 : -1};
    if (n > panel_order && &b != &x) this->copy(x, b);
    by_halves(
        0, n,
        [&](std::int64_t first, std::int64_t end) {
          const auto rows_of = [&](const matrices& whole) {
            return block(block(whole, part(first, end)), order);
          };
          substitute(block(rows_of(a), {}, part(first, end)).slice(ellipsis, order),
                     rows_of(n > panel_order ? x : b), rows_of(x));
        },
        [&](std::int64_t first, std::int64_t middle, std::int64_t end) {
          subtract(block(x, part(middle, end)), block(a, part(middle, end), part(first, middle)),
                   block(x, part(first, middle)));
        });
  }

  void cholesky(const matrices& a, const matrices& l) const {
    const std::int64_t n = a.shape()[1];
    if (n <= panel_order) return this->run(phase_program_for<factor_step::cholesky, T>, {n}, {a}, {l});
    // What lies above the diagonal is skipped, a strip of columns at a time.
    constexpr std::int64_t strip = 4 * panel_order;
    const auto for_strips = [](std::int64_t first, std::int64_t end, const auto& use) {
      for (; first < end; first += strip) use(range{first}, range{first, std::min(first + strip, end)});
    };
    for_strips(0, n, [&](range rows, range columns) {
      this->copy(block(l, rows, columns), block(a, rows, columns));
    });
    by_halves(
        0, n,
        [&](std::int64_t first, std::int64_t end) {
          const matrices corner = block(l, {first, end}, {first, end});
          const matrices below = block(l, {end}, {first, end}).matrix_transpose();
          cholesky(corner, corner);
          substitute(conjugated(corner), below, below);
        },
        [&](std::int64_t first, std::int64_t middle, std::int64_t end) {
          for_strips(middle, end, [&](range rows, range columns) {
            subtract(block(l, rows, columns), block(l, rows, {first, middle}),
                     adjoint(block(l, columns, {first, middle})));
          });
        });
    spoil_with_last(l, tril(l), l);
  }

  /// `q` may have no elements.
  void qr(const matrices& a, const matrices& q, const matrices& r) const {
    const std::int64_t m = a.shape()[1];
    const std::int64_t n = a.shape()[2];
    if (n <= panel_order) return reflect(a, q, r, q.size() > 0 ? n : 0);
    // The reflections replace the columns. Together they are I - V inverse(S) adjoint(V), where S is the
    // upper triangle of adjoint(V) V with 1 / tau on its diagonal.
    const matrices v = this->fresh(n, m).matrix_transpose();
    const matrices s = this->fresh(n, n);
    const matrices diagonal = this->fresh(1, n);
    const auto apply = [&](range own, std::int64_t first, const matrices& target, bool is_adjoint) {
      const matrices vectors = block(v, {first}, own);
      const matrices square = block(s, own, own);
      const matrices amounts = this->fresh(square.shape()[1], target.shape()[2]);
      this->assign(square, matmul(adjoint(vectors), vectors));
      this->copy(square.diagonal().unsqueeze(1), block(diagonal, {}, own));
      this->assign(amounts, matmul(adjoint(vectors), target));
      solve(is_adjoint ? conjugated(square).matrix_transpose() : square, amounts, amounts, is_adjoint);
      subtract(target, vectors, amounts);
    };
    this->copy(v, a);
    by_halves(
        0, n,
        [&](std::int64_t first, std::int64_t end) {
          const matrices above = block(v, {0, first}, {first, end});
          const matrices panel = block(v, {first}, {first, end});
          const matrices heads = panel.diagonal().unsqueeze(1);
          this->copy(block(r, {0, first}, {first, end}), above);
          this->fill(above, 0);
          reflect(panel, panel, block(r, {first, end}, {first, end}), 0);
          this->copy(block(diagonal, {}, {first, end}), heads);
          this->assign(heads, as_type<T>(heads != 0));
          this->assign(block(diagonal, {}, {first, end}), block(diagonal, {}, {first, end}) + (1 - heads));
        },
        [&](std::int64_t first, std::int64_t middle, std::int64_t end) {
          apply({first, middle}, first, block(v, {first}, {middle, end}), true);
        });
    spoil_with_last(r, triu(r), r);
    if (q.size() == 0) return;
    this->fill(q, 0);
    this->fill(q.diagonal(), 1);
    constexpr std::int64_t strip = 4 * panel_order;
    for (std::int64_t first = (n - 1) / strip * strip; first >= 0; first -= strip)
      apply({first, first + strip}, first, block(q, {first}, {first}), false);
    spoil_with_last(q, q, r);
  }

 private:
  void substitute(const matrices& a, const matrices& b, const matrices& x) const {
    this->run(phase_program_for<factor_step::substitution, T>, {a.shape()[1], b.shape()[2]}, {a, b}, {x});
  }

  void reflect(const matrices& a, const matrices& q, const matrices& r, std::int64_t formed) const {
    this->run(phase_program_for<factor_step::householder, T>, {a.shape()[2], a.shape()[1], formed},
              {a.matrix_transpose()}, {r.matrix_transpose(), q.matrix_transpose()});
  }

  void subtract(const matrices& target, const matrices& left, const auto& right) const {
    this->assign(target, target - matmul(left, right));
  }

  matrices conjugated(const matrices& a) const {
    if constexpr (complex_element<T>) {
      matrices result = this->fresh(a.shape()[1], a.shape()[2]);
      this->assign(result, vkx::conj(a));
      return result;
    }
    return a;
  }

  /// A failure has reached a factor's last element.
  void spoil_with_last(const matrices& target, const auto& values, const matrices& factor) const {
    const matrices last = this->fresh(1, 1);
    this->copy(last, block(factor, {-1}, {-1}));
    this->assign(target, vkx::where(vkx::isnan(last), last, values));
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
