// The factorisations as values of the graph, on [count, rows, columns]. Each result has a rule of its own.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <limits>

#include "vkx/factorisations/primitive.hpp"
#include "vkx/factorisations/spectral.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

template <class T, origin From>
class factorisation_rules;

/// Each is a `matrix_method`.
template <class T>
struct factorisation_methods {
  using operands = array_ref<const graph_value>;
  using matrices = tensor<T>;
  using reals = tensor<real_t<T>>;

  static workspace<T> on(backend& executor, operands all) {
    return {executor, all[0]->extents[0], all[0]->device};
  }

  static void cholesky(backend& executor, operands all) {
    blocked<T>(on(executor, all)).cholesky(matrices(all[0]), matrices(all[1]));
  }

  template <bool IsLower>
  static void solve(backend& executor, operands all) {
    blocked<T>(on(executor, all)).solve(matrices(all[0]), matrices(all[1]), matrices(all[2]), IsLower);
  }

  static void qr(backend& executor, operands all) {
    blocked<T>(on(executor, all)).qr(matrices(all[0]), matrices(all[1]), matrices(all[2]));
  }

  static void eigh(backend& executor, operands all) {
    spectral<T>(on(executor, all)).eigh(matrices(all[0]), reals(all[1]), matrices(all[2]));
  }

  static void svd(backend& executor, operands all) {
    spectral<T>(on(executor, all)).svd(matrices(all[0]), matrices(all[2]), reals(all[1]), matrices(all[3]));
  }
};

/// `Inputs` are those of the operands. They say whether a result needs a rule, and of what order.
template <class T, class Inputs>
class factorisations {
  using methods = factorisation_methods<T>;
  using rules = factorisation_rules<T, std::max(Inputs::from, origin::graph)>;
  using R = real_t<T>;

 public:
  template <class U = T>
  static auto operand(graph_value elements) {
    return leaf<typename Inputs::template result<U>>(std::move(elements));
  }

  static graph_value cholesky(const graph_value& a) {
    graph_value l = of_matrices(methods::cholesky, std::array{stopped(a)}, {like(a)})[0];
    if constexpr (Inputs::moves) l = with_rule({l, a}, rules::cholesky);
    return l;
  }

  template <bool IsLower>
  static graph_value solve(const graph_value& a, const graph_value& b) {
    graph_value x =
        of_matrices(methods::template solve<IsLower>, std::array{stopped(a), stopped(b)}, {like(b)})[0];
    if constexpr (Inputs::moves) x = with_rule({x, a, b}, rules::template solve<IsLower>);
    return x;
  }

  /// Q and R, of matrices that are not wide.
  static value_list qr(const graph_value& a) {
    const std::int64_t n = a->extents[2];
    value_list both = of_matrices(methods::qr, std::array{stopped(a)}, {like(a), {n, n, a->type}});
    if constexpr (Inputs::moves)
      both = {with_rule({both[0], a}, rules::q), with_rule({both[1], a}, rules::r)};
    return both;
  }

  /// The values as rows, and the vectors.
  static value_list eigh(const graph_value& a, bool has_vectors) {
    const std::int64_t n = a->extents[1];
    value_list both = of_matrices(methods::eigh, std::array{stopped(a)},
                                  {{1, n, dtype_of<R>}, {needs_vectors(a, has_vectors) ? n : 0, n, a->type}});
    if constexpr (Inputs::moves)
      both = {with_rule<R>({both[0], a}, rules::eigenvalues), with_rule({both[1], a}, rules::eigenvectors)};
    return both;
  }

  /// The values as rows, U and the adjoint of V.
  static value_list svd(const graph_value& a, bool has_vectors) {
    const std::int64_t k = std::min(a->extents[1], a->extents[2]);
    const std::int64_t kept = needs_vectors(a, has_vectors) ? k : 0;
    value_list all =
        of_matrices(methods::svd, std::array{stopped(a)},
                    {{1, k, dtype_of<R>}, {a->extents[1], kept, a->type}, {kept, a->extents[2], a->type}});
    if constexpr (Inputs::moves) {
      all = {with_rule<R>({all[0], a}, rules::singular_values), with_rule({all[1], a}, rules::left_vectors),
             with_rule({all[2], a}, rules::right_vectors)};
    }
    return all;
  }

  /// Whether each singular value counts as zero.
  static auto is_negligible(const graph_value& a, const graph_value& values) {
    const auto s = rule_operand<R, origin::graph>(values);
    const R fraction =
        static_cast<R>(std::max(a->extents[1], a->extents[2])) * std::numeric_limits<R>::epsilon();
    return s <= s.slice(ellipsis, range{0, 1}) * fraction;
  }

  /// Its rule is not the SVD's, which has none at equal singular values.
  static graph_value pinv(const graph_value& a) {
    graph_value inverse = least_norm(a, [](const auto& left) { return left; });
    if constexpr (Inputs::moves) inverse = with_rule({inverse, a}, rules::pinv);
    return inverse;
  }

  /// It has the gradient of pinv(a) b, but that product would leave a larger residual.
  static graph_value lstsq(const graph_value& a, const graph_value& b) {
    graph_value x =
        least_norm(a, [&](const auto& left) { return matmul(left, rule_operand<T, origin::graph>(b)); });
    if constexpr (Inputs::moves) {
      x = with_rule({x, forget(matmul(operand(pinv(a)), operand(b)))},
                    [](backward_step& turn) { turn.send(turn.input(1), turn.gradient); });
    }
    return x;
  }

 private:
  /// The gradient of the values takes the vectors, and then one node serves both.
  static bool needs_vectors(const graph_value& a, bool are_wanted) {
    return are_wanted || (Inputs::moves && a->gradients != nullptr);
  }

  static matrix_result like(const graph_value& a) { return {a->extents[1], a->extents[2], a->type}; }

  template <class U = T>
  static graph_value with_rule(value_list inputs, gradient_rule rule) {
    return with_gradient(std::move(inputs), rule, &gradient_code_for<U>);
  }

  /// V pinv(S) `times_sides`(adjoint(U)), as a constant.
  static graph_value least_norm(const graph_value& a, const auto& times_sides) {
    using constants = factorisations<T, input_list<>>;
    const value_list parts = constants::svd(a, true);
    const auto scaled = times_sides(adjoint(constants::operand(parts[1]))) /
                        constants::template operand<R>(parts[0]).matrix_transpose();
    return forget(matmul(adjoint(constants::operand(parts[2])),
                         vkx::where(is_negligible(a, parts[0]).matrix_transpose(), 0, scaled)));
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
