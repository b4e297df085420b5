// Known answers, bad matrices, shapes and messages of the factorisations.
#include <algorithm>

#include "tests/support/test.hpp"

using vkx::range;
using matrix = vkx::tensor<float>;

namespace {

bool is_near(const matrix& found, const matrix& wanted, float tolerance = 2e-6F) {
  return found.shape() == wanted.shape() &&
         vkx::all(vkx::abs(found - wanted) <= tolerance * vkx::max(vkx::abs(wanted))).item();
}

bool is_all_nan(const matrix& found) { return vkx::all(vkx::isnan(found)).item(); }

matrix positive_definite(std::int64_t count, std::int64_t order) {
  const matrix x = vkx::random::normal<float>({count, order, order}, 3);
  return vkx::matmul(x, x.matrix_transpose()) + vkx::eye<float>(order);
}

std::vector<matrix> every_result(const matrix& a) {
  const auto [q, r] = vkx::qr(a);
  const auto [values, vectors] = vkx::eigh(a);
  const auto [u, s, vh] = vkx::svd(a);
  return vkx::eval(std::vector<vkx::lazy<float>>{vkx::cholesky(a), q, r, values, vectors, u, s, vh,
                                                 vkx::svdvals(a), vkx::pinv(a)});
}

}  // namespace

DEVICE_TEST("known answers") {
  CHECK_VALUES(vkx::cholesky(matrix{{{4, 2}, {2, 10}}, {{1, 3}, {3, 1}}}), 2, 0, 1, 3, test::nan, test::nan,
               test::nan, test::nan);
  CHECK(is_near(vkx::qr(matrix{{3e25F, 0}, {4e25F, 5e25F}}).r, {{-5e25F, -4e25F}, {0, 3e25F}}));
  CHECK_VALUES(vkx::eigvalsh(matrix{{5, 0}, {0, 3}}), 3, 5);
  CHECK(is_near(vkx::eigvalsh(vkx::eye<float>(3) + 2), {1, 1, 7}));
  CHECK(is_near(vkx::lstsq(matrix{{1, 2}, {2, 4}, {3, 6}}, matrix{5, 10, 15}), {1, 2}));
  CHECK(is_near(vkx::pinv(matrix{{3, 4}}), {{0.12F}, {0.16F}}));
  CHECK_VALUES(vkx::matrix_rank(matrix{
                   {{1, 2}, {2, 4}}, {{1, 0}, {0, 1e-3F}}, {{0, 0}, {0, 0}}, {{test::nan, 0}, {0, 1}}}),
               1, 2, 0, 0);
  CHECK_VALUES(vkx::solve_triangular(matrix{{2, 9}, {1, 4}}, matrix{2, 9}, vkx::lower), 1, 2);
  CHECK_VALUES(vkx::tril(matrix{{1, 2, 3}, {4, 5, 6}}, 1), 1, 2, 0, 4, 5, 6);
  CHECK_VALUES(vkx::triu(matrix{{1, 2}, {3, 4}, {5, 6}}, -1), 1, 2, 3, 4, 0, 6);
}

DEVICE_TEST("a small block keeps its own precision") {
  const matrix a = {{1, 0, 0}, {0, 2e-10F, 1e-10F}, {0, 1e-10F, 2e-10F}};
  CHECK(is_near(vkx::eigvalsh(a).slice(range{0, 2}), {1e-10F, 3e-10F}));
  CHECK(is_near(vkx::svdvals(a).slice(range{1}), {3e-10F, 1e-10F}));
}

DEVICE_TEST("the singular values of a large diagonal matrix are exact, and its rank is right") {
  const matrix i = vkx::arange<float>(40);
  const matrix values = vkx::where(i < 37, vkx::exp(-vkx::floor(i / 2) * 2.5F), 0);  // in pairs, to 3e-20
  CHECK(is_near(vkx::svdvals(vkx::eye<float>(40) * -vkx::roll(values, 11, 0)), values, 0));
  CHECK_VALUES(vkx::matrix_rank(i * i.unsqueeze(1) + 100), 2);
}

DEVICE_TEST("a bad matrix is all NaN, and changes no bit of its neighbours") {
  for (const std::int64_t n : {3, 34}) {
    const matrix a = positive_definite(n == 3 ? 40 : 4, n);
    const std::vector<matrix> clean = every_result(a);
    a.slice(0, n - 1, 0).assign(test::nan);
    a.slice(1, 1, 1).assign(test::inf);
    a.slice(2, 0, 0).assign(-test::inf);
    const std::vector<matrix> found = every_result(a);
    for (std::size_t i = 0; i < found.size(); ++i) {
      INFO("order ", n, ", result ", i);
      CHECK(is_all_nan(found[i].slice(range{0, 3})));
      CHECK(found[i].slice(range{3}).to_vector() == clean[i].slice(range{3}).to_vector());
    }
  }
}

DEVICE_TEST("a polynomial fit of degree 6 in float") {
  const matrix x = vkx::linspace<float>(-1, 1, 20000);
  const matrix powers = vkx::pow(x.unsqueeze(1), vkx::arange<float>(7));
  const matrix wanted = {1, -2, 3, 0.5F, -1, 2, 4};
  CHECK(is_near(vkx::lstsq(powers, vkx::matmul(powers, wanted)), wanted, 1e-5F));
}

DEVICE_TEST("batches broadcast, and any layout is read") {
  const matrix l = vkx::cholesky(positive_definite(6, 4).reshape({2, 1, 3, 4, 4}).matrix_transpose());
  const matrix x = vkx::random::normal<float>({5, 1, 4, 2}, 1);
  const matrix b = vkx::matmul(l, x);
  CHECK(is_near(vkx::solve_triangular(l, b, vkx::lower), x.broadcast_to(b.shape()), 1e-5F));
  CHECK(is_near(vkx::lstsq(l, b), x.broadcast_to(b.shape()), 1e-5F));
  CHECK_EQ(vkx::solve_triangular(l, vkx::ones<float>({4}), vkx::upper).shape(), vkx::shape{2, 1, 3, 4});
  for (const std::int64_t n : {3, 40}) {
    const matrix a = positive_definite(2, n);
    const matrix apart = vkx::cholesky(a);
    a.assign(vkx::cholesky(a));
    CHECK(is_near(a, apart, 0));
  }
}

DEVICE_TEST("nothing to factor") {
  for (const vkx::shape& extents : {vkx::shape{0, 3, 3}, vkx::shape{2, 0, 0}}) {
    CHECK(std::ranges::all_of(every_result(vkx::zeros<float>(extents)),
                              [](const matrix& each) { return each.size() == 0; }));
  }
  CHECK_EQ(matrix(vkx::qr(vkx::zeros<float>({0, 3})).r).shape(), vkx::shape{0, 3});
  CHECK_VALUES(vkx::lstsq(vkx::zeros<float>({0, 2}), vkx::zeros<float>({0})), 0, 0);
  CHECK_VALUES(vkx::matrix_rank(vkx::zeros<float>({3, 0})), 0);
}

DEVICE_TEST("16-bit floats are factored in float") {
  const vkx::tensor<vkx::float16> l = vkx::cholesky(vkx::cast<vkx::float16>(matrix{{4, 2}, {2, 10}}));
  CHECK_VALUES(vkx::cast<float>(l), 2, 0, 1, 3);
}

DEVICE_TEST("small matrices take one dispatch, and large ones can be listed") {
  const matrix a = positive_definite(100, 5);
  const matrix l = vkx::empty_like(a);
  CHECK_EQ(test::dispatches_of(dev, [&] { l.assign(vkx::cholesky(a)); }), 1);
  const matrix large = vkx::eye<float>(70);
  CHECK_EQ(test::dispatches_of(
               dev, [&] { CHECK_NE(vkx::explain(vkx::cholesky(large)).find("matmul"), std::string::npos); }),
           0);
  CHECK_NE(vkx::glsl(vkx::svd(large).u).find("barrier"), std::string::npos);
}

DEVICE_TEST("shapes that do not fit") {
  const matrix wide = vkx::zeros<float>({2, 3});
  CHECK_REFUSES(vkx::cholesky(wide), vkx::shape_error,
                "cholesky: the matrices of shape (2, 3) are not square");
  CHECK_REFUSES(vkx::svd(matrix{1, 2}), vkx::shape_error, "fewer than two axes");
  CHECK_REFUSES(vkx::lstsq(wide, matrix{1, 2, 3}), vkx::shape_error, "b must be (2,)");
  CHECK_REFUSES(vkx::tril(matrix{1, 2}), vkx::shape_error, "tril");
  if (!dev.is_cpu())
    CHECK_REFUSES(vkx::eval(vkx::qr(vkx::zeros<float>({(1 << 22) + 1, 1})).r), vkx::device_error,
                  "at most 4194304");
}
