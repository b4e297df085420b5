// The first and second derivatives of the factorisations, against central differences.
#pragma once

#include "tests/support/test.hpp"

namespace test {

template <class T>
class factorisation_slopes {
 public:
  static void check_all() {
    check("cholesky", 3, 3, [](const value& a) { return weigh(vkx::cholesky(gram(a))); });
    check("lower solve", 3, 3,
          [](const value& a) { return weigh(vkx::solve_triangular(a, star(a), vkx::lower)); });
    check("upper solve", 3, 3,
          [](const value& a) { return weigh(vkx::solve_triangular(a, star(a), vkx::upper)); });
    check("eigenvalues", 3, 3, [](const value& a) { return weigh(as_values(vkx::eigvalsh(gram(a)))); });
    check("eigenvectors", 3, 3, [](const value& a) {
      const value v = vkx::eigh(gram(a)).eigenvectors;
      return weigh(weighted_product(v, star(v)));
    });
    for (const auto& [m, n] : {std::pair{4, 3}, std::pair{2, 3}}) {
      check("q", m, n, [](const value& a) { return weigh(vkx::qr(a).q); });
      check("r", m, n, [](const value& a) { return weigh(vkx::qr(a).r); });
      check("singular values", m, n, [](const value& a) { return weigh(as_values(vkx::svdvals(a))); });
      check("singular vectors", m, n, [](const value& a) {
        const auto [u, s, vh] = vkx::svd(a);
        return weigh(weighted_product(u, vh));
      });
      check("pinv", m, n, [](const value& a) { return weigh(vkx::pinv(a)); });
      check("lstsq", m, n, [](const value& a) { return weigh(vkx::lstsq(a, value(a * a))); });
    }
  }

 private:
  using value = vkx::lazy<T>;
  using number = vkx::lazy<double>;
  using function = std::function<number(const value&)>;

  static vkx::tensor<T> noise(const vkx::shape& extents, unsigned seed) {
    if constexpr (std::same_as<T, double>) {
      return vkx::random::normal<double>(extents, seed);
    } else {
      return vkx::make_complex(vkx::random::normal<double>(extents, seed),
                               vkx::random::normal<double>(extents, seed + 50));
    }
  }

  static value star(const value& a) { return vkx::conj(a).matrix_transpose(); }
  static value gram(const value& a) { return vkx::matmul(a, star(a)); }
  static value as_values(const number& reals) { return vkx::cast<T>(reals); }
  static number inner(const value& a, const value& b) { return vkx::sum(vkx::real(a * vkx::conj(b))); }
  static number weigh(const value& x) { return inner(x, noise(x.shape(), 1)); }

  /// It does not depend on the vectors' phases.
  static value weighted_product(const value& left, const value& right) {
    return vkx::matmul(value(left * value(noise({right.shape()[1]}, 2))), right);
  }

  static void check(const char* name, std::int64_t m, std::int64_t n, const function& f) {
    INFO(std::string(name), " of ", m, " by ", n);
    const vkx::tensor<T> a = noise({2, m, n}, 3);
    const vkx::tensor<T> direction = noise(a.shape(), 4);
    const auto slope_of = [&](const function& g) -> function {
      return [=](const value& x) { return inner(std::get<0>(vkx::grad(g, x)), direction); };
    };
    constexpr double step = 1e-6;
    for (const function& g : {f, slope_of(f)}) {
      const auto at = [&](double distance) { return g(vkx::eval(a + distance * direction)).item(); };
      CHECK_EQ(slope_of(g)(a).item(), doctest::Approx((at(step) - at(-step)) / (2 * step)).epsilon(1e-6));
    }
  }
};

}  // namespace test
