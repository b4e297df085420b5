// The gradients of the factorisations. Each rule is written with the factorisations themselves, so it can be
// differentiated again. Its node's second input is the matrix.
#pragma once

#include "vkx/factorisations/nodes.hpp"

namespace vkx::detail {
inline namespace VKX_ISA {

/// `From` is `lazy` if the rules' own results may be differentiated.
template <class T, origin From>
class factorisation_rules {
  using R = real_t<T>;
  using nodes = factorisations<T, input_list<input<T, From>>>;
  using matrices = decltype(rule_operand<T, From>({}));
  using reals = decltype(rule_operand<R, From>({}));

 public:
  static void cholesky(backward_step& turn) {
    const matrices upper = star(of(turn.result));
    const matrices half = solved<false>(upper, hermitian(product(upper, of(turn.gradient))));
    send(turn, symmetric(solved<false>(upper, star(half))) * 0.5);
  }

  template <bool IsLower>
  static void solve(backward_step& turn) {
    const matrices y = solved<!IsLower>(star(of(turn.input(1))), of(turn.gradient));
    turn.send(turn.input(2), forget(y));
    if (!turn.wants(turn.input(1))) return;
    const auto whole = -product(y, star(of(turn.result)));
    send(turn, IsLower ? tril(whole) : triu(whole));
  }

  static void q(backward_step& turn) {
    const matrices own = of(turn.result);
    const matrices gradient = of(turn.gradient);
    send_over_r(turn, named(gradient - product(own, hermitian(product(star(gradient), own)))));
  }

  static void r(backward_step& turn) {
    const matrices inner = hermitian(product(of(turn.result), star(of(turn.gradient))));
    send_over_r(turn, product(of(nodes::qr(turn.input(1))[0]), inner));
  }

  static void eigenvalues(backward_step& turn) {
    const matrices v = of(nodes::eigh(turn.input(1), true)[1]);
    send(turn, symmetric(product(named(v * real_of(turn.gradient)), star(v))));
  }

  static void eigenvectors(backward_step& turn) {
    const matrices v = of(turn.result);
    const matrices turning =
        over_gaps(skew(product(star(v), of(turn.gradient))), real_of(nodes::eigh(turn.input(1), true)[0]));
    send(turn, symmetric(product(product(v, turning), star(v))) * 0.5);
  }

  static void singular_values(backward_step& turn) {
    const value_list parts = nodes::svd(turn.input(1), true);
    send(turn, product(named(of(parts[1]) * real_of(turn.gradient)), of(parts[2])));
  }

  static void left_vectors(backward_step& turn) {
    const value_list parts = nodes::svd(turn.input(1), true);
    send(turn, product(through_vectors(of(parts[1]), of(turn.gradient), real_of(parts[0])), of(parts[2])));
  }

  static void right_vectors(backward_step& turn) {
    const value_list parts = nodes::svd(turn.input(1), true);
    send(turn, product(of(parts[1]), star(through_vectors(star(of(parts[2])), star(of(turn.gradient)),
                                                          real_of(parts[0])))));
  }

  /// It holds for changes that keep the rank.
  static void pinv(backward_step& turn) {
    const matrices a = of(turn.input(1));
    const matrices p = of(turn.result);
    const matrices gradient = of(turn.gradient);
    send(turn, a.shape()[1] >= a.shape()[2] ? through_pinv(a, p, gradient)
                                            : star(through_pinv(star(a), star(p), star(gradient))));
  }

 private:
  static matrices of(const graph_value& elements) { return rule_operand<T, From>(elements); }
  static reals real_of(const graph_value& elements) { return rule_operand<R, From>(elements); }
  static void send(backward_step& turn, const auto& gradient) { turn.send(turn.input(1), forget(gradient)); }

  // These give one type whatever they get, so each is compiled once.
  static matrices named(const auto& formula) { return of(forget(formula)); }
  static matrices star(const matrices& a) { return named(adjoint(a)); }
  static matrices product(const matrices& a, const matrices& b) { return named(matmul(a, b)); }
  static matrices symmetric(const matrices& a) { return named((a + star(a)) * 0.5); }
  static matrices skew(const matrices& a) { return named(a - star(a)); }

  /// The Hermitian matrix that has this lower triangle.
  static matrices hermitian(const matrices& a) { return symmetric(named(tril(a) + tril(a, -1))); }

  template <bool IsLower>
  static matrices solved(const matrices& a, const matrices& b) {
    return of(nodes::template solve<IsLower>(forget(a), forget(b)));
  }

  /// Sends x inverse(adjoint(R)).
  static void send_over_r(backward_step& turn, const matrices& x) {
    send(turn, star(solved<false>(of(nodes::qr(turn.input(1))[1]), star(x))));
  }

  /// Zero stays zero, even over zero.
  static matrices over(const matrices& x, const auto& divisor) {
    const reals plain = real_of(forget(divisor));
    return named(x / vkx::where(plain == 0 && x == 0, 1, plain));
  }

  /// Element (i, j) over value j less value i, and zeros on the diagonal.
  static matrices over_gaps(const matrices& x, const reals& values) {
    return over(named(tril(x, -1) + triu(x, 1)), values - values.matrix_transpose());
  }

  /// What the gradient of one side's singular vectors makes of them, before the other side's multiply it.
  static matrices through_vectors(const matrices& u, const matrices& gradient, const reals& values) {
    const matrices inner = product(star(u), gradient);
    const matrices twist = skew(inner);
    matrices result =
        product(u, over(named(over_gaps(twist, values) * values), values + values.matrix_transpose()));
    // The two sides share a vector's phase, so each takes half of its gradient.
    if constexpr (complex_element<T>)
      result = named(result + u * over(named(twist.diagonal().unsqueeze(1)), 4 * values));
    return u.shape()[1] == u.shape()[2] ? result
                                        : named(result + over(named(gradient - product(u, inner)), values));
  }

  /// For matrices that are not wide, so that no product is larger than they are.
  static matrices through_pinv(const matrices& a, const matrices& p, const matrices& gradient) {
    const matrices outside = product(star(gradient), product(p, star(p)));
    const matrices inside = product(p, star(gradient));
    const matrices rest = named(inside - product(inside, product(p, a)) - star(inside));
    return named(outside - product(a, product(p, outside)) + product(star(p), rest));
  }
};

}  // namespace VKX_ISA
}  // namespace vkx::detail
