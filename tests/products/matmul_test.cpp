// matmul over shapes and layouts on both sides of each change of method.
#include "tests/support/products.hpp"

using test::are_equal;
using test::summed_product;
using test::whole_numbers;
using vkx::matmul;
using vkx::range;
using vkx::tensor;

namespace {

void check_product(const tensor<float>& a, const tensor<float>& b) {
  INFO(a.shape(), " by ", b.shape());
  CHECK(are_equal(matmul(a, b), summed_product(a, b)));
}

tensor<float> column_major(std::int64_t rows, std::int64_t columns, unsigned seed) {
  return whole_numbers({columns, rows}, seed).transpose();
}

}  // namespace

DEVICE_TEST("matrices of any sizes") {
  for (const auto& [m, k, n] : std::vector<std::array<int, 3>>{{1, 1, 1},
                                                               {2, 3, 4},
                                                               {16, 16, 16},
                                                               {33, 17, 65},
                                                               {130, 40, 3},
                                                               {3, 70, 200},
                                                               {64, 600, 48},
                                                               {9, 1024, 70},
                                                               {530, 520, 10},
                                                               {20, 300, 700},
                                                               {200, 1, 100}}) {
    check_product(whole_numbers({m, k}, 1), whole_numbers({k, n}, 2));
  }
}

DEVICE_TEST("transposed, sliced and reversed operands") {
  check_product(column_major(70, 45, 1), whole_numbers({45, 50}, 2));
  check_product(whole_numbers({70, 45}, 1), column_major(45, 50, 2));
  check_product(column_major(70, 45, 1), column_major(45, 50, 2));
  const tensor<float> whole = whole_numbers({100, 100});
  check_product(whole.slice(range{1, 60, 2}, range{90, 10, -2}),
                whole.slice(range{50, 10, -1}, range{3, 99}));
  check_product(whole.slice(0).broadcast_to({20, 100}),
                whole.slice(range{}, range{0, 1}).broadcast_to({100, 20}));
}

DEVICE_TEST("batches broadcast, and small matrices go side by side") {
  check_product(whole_numbers({3, 1, 20, 9}, 1), whole_numbers({4, 9, 18}, 2));
  check_product(whole_numbers({5, 20, 9}, 1), whole_numbers({9, 18}, 2));
  check_product(whole_numbers({300, 16, 16}, 1), whole_numbers({300, 16, 16}, 2));
  check_product(whole_numbers({1001, 3, 3}, 1), whole_numbers({1001, 3, 3}, 2));
  check_product(whole_numbers({7, 5, 4, 6}, 1).matrix_transpose(), whole_numbers({7, 5, 4, 5}, 2));
  const tensor<float> a = {{1, 2}, {3, 4}};
  CHECK_VALUES(matmul(a.broadcast_to({2, 2, 2}), vkx::arange<float>(8).reshape({2, 2, 2})), 4, 7, 8, 15, 16,
               19, 36, 43);
}

DEVICE_TEST("rank 8") {
  const tensor<float> a = whole_numbers({2, 1, 2, 1, 2, 2, 3, 4}, 1);
  const tensor<float> b = whole_numbers({1, 2, 1, 2, 1, 2, 4, 5}, 2);
  CHECK(are_equal(vkx::eval(matmul(a, b)).slice(1, 1), summed_product(a.slice(1, 0), b.slice(0, 1))));
}

DEVICE_TEST("vectors") {
  for (const int n : {5, 300}) {
    const tensor<float> a = whole_numbers({n, n + 2}, 1);
    const tensor<float> x = whole_numbers({n + 2}, 2);
    CHECK(are_equal(matmul(a, x), vkx::sum(a * x, 1)));
    CHECK(are_equal(matmul(x, a.transpose()), vkx::sum(a * x, 1)));
    CHECK(are_equal(matmul(x, x), vkx::sum(x * x)));
    CHECK_EQ(matmul(x, whole_numbers({4, n + 2, 3})).shape(), vkx::shape{4, 3});
  }
}

DEVICE_TEST("a sum of 100,000 terms, or one that spans more than a binding") {
  check_product(whole_numbers({5, 100'000}, 1), whole_numbers({100'000, 6}, 2));
  const auto far_apart = vkx::empty<float>({40, 1 << 20}).slice(range{}, range{0, 20});
  far_apart.assign(whole_numbers({40, 20}));
  CHECK(are_equal(matmul(far_apart.transpose(), far_apart),
                  summed_product(far_apart.clone().transpose(), far_apart.clone())));
  CHECK(are_equal(matmul(far_apart, far_apart.transpose()),
                  summed_product(far_apart.clone(), far_apart.clone().transpose())));
}

DEVICE_TEST("no terms give zeros, and no term is skipped") {
  const auto c = vkx::ones<float>({2, 3});
  c.assign(matmul(vkx::empty<float>({2, 0}), vkx::empty<float>({0, 3})));
  CHECK_VALUES(c, 0, 0, 0, 0, 0, 0);
  CHECK_EQ(vkx::eval(matmul(vkx::empty<float>({0, 4}), vkx::empty<float>({4, 3}))).shape(), vkx::shape{0, 3});
  CHECK_VALUES(matmul(tensor<float>{{0, 1}, {1, 1}}, tensor<float>{{test::inf, 1}, {2, test::nan}}),
               test::nan, test::nan, test::inf, test::nan);
}

DEVICE_TEST("what follows a product runs with it, and the product is not stored") {
  for (const int k : {40, 600}) {
    const tensor<float> x = whole_numbers({70, k}, 1);
    const tensor<float> w = whole_numbers({k, 50}, 2);
    const tensor<float> b = whole_numbers({50}, 3);
    const tensor<float> product = summed_product(x, w).to(dev);
    const auto y = vkx::empty<float>({70, 50});
    const auto layer = vkx::gelu(matmul(x, w) + b);
    CHECK_EQ(test::dispatches_of(dev, [&] { y.assign(layer); }), 1);
    CHECK(are_equal(y, vkx::gelu(product + b)));
    CHECK_EQ(vkx::explain(layer).find("temporary"), std::string::npos);
    CHECK_EQ(test::dispatches_of(dev, [&] { y.assign(matmul(x, w)); }), 1);
    y += matmul(x, w);
    CHECK(are_equal(y, 2 * product));
    CHECK(are_equal(matmul(x, w) > 0, product > 0));
    CHECK(are_equal(vkx::square(matmul(x, w)) + vkx::roll(product, 1, 0),
                    vkx::square(product) + vkx::roll(product, 1, 0)));
  }
}

DEVICE_TEST("the destination may be strided, or one of the operands") {
  const tensor<float> a = whole_numbers({40, 40}, 1);
  const tensor<float> expected = summed_product(a, a).to(dev);
  const auto wide = vkx::zeros<float>({40, 80});
  wide.slice(range{}, range{0, 80, 2}).transpose().assign(matmul(a, a));
  CHECK(are_equal(wide.slice(range{}, range{0, 80, 2}).transpose(), expected));
  CHECK_EQ(vkx::max(vkx::abs(wide.slice(range{}, range{1, 80, 2}))).item(), 0);
  a.assign(matmul(a, a));
  CHECK(are_equal(a, expected));
}

DEVICE_TEST("shapes that do not fit are refused") {
  CHECK_REFUSES(matmul(whole_numbers({2, 3}), whole_numbers({4, 5})), vkx::shape_error,
                "3 columns, but 4 rows");
  CHECK_REFUSES(matmul(whole_numbers({2, 3}), whole_numbers({1, 5})), vkx::shape_error,
                "3 columns, but 1 rows");
  CHECK_REFUSES(matmul(whole_numbers({}), whole_numbers({4})), vkx::shape_error, "must each have an axis");
  CHECK_REFUSES(matmul(whole_numbers({2, 3, 3}), whole_numbers({4, 3, 3})), vkx::shape_error, "matmul");
}
