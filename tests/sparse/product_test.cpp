// Sparse times dense, against the same matrix stored densely.
#include "tests/support/products.hpp"

using test::are_equal;
using test::whole_numbers;
using vkx::matmul;
using vkx::tensor;

namespace {

/// About a quarter is stored, and every fifth row is empty.
tensor<float> mostly_zeros(const vkx::shape& extents) {
  const auto is_kept =
      whole_numbers(extents, 7) > 1 && (vkx::arange<int>(extents[extents.size() - 2]) % 5 > 0).unsqueeze(1);
  return vkx::where(is_kept, whole_numbers(extents, 8), 0);
}

}  // namespace

DEVICE_TEST("by vectors, matrices and batches, on either side") {
  const tensor<float> dense = mostly_zeros({23, 31});
  const vkx::csr<float> s = vkx::to_csr(dense);
  for (const vkx::shape& extents : {vkx::shape{31}, {31, 3}, {31, 53}, {2, 31, 4}})
    CHECK(are_equal(matmul(s, whole_numbers(extents)), matmul(dense, whole_numbers(extents))));
  for (const vkx::shape& extents : {vkx::shape{23}, {4, 23}, {2, 3, 23}})
    CHECK(are_equal(matmul(whole_numbers(extents), vkx::to_coo(s)), matmul(whole_numbers(extents), dense)));
  CHECK(are_equal(vkx::to_dense(s.transpose()), dense.transpose()));
  CHECK(are_equal(matmul(2 * s.transpose(), whole_numbers({23})), 2 * matmul(whole_numbers({23}), dense)));
  CHECK_REFUSES(matmul(s, whole_numbers({23})), vkx::shape_error, "shapes (23, 31) and (23,) do not fit");
  CHECK_REFUSES(vkx::to_coo(whole_numbers({2, 2, 2})).transpose(), vkx::shape_error, "transpose");
}

DEVICE_TEST("the destination may be strided, or an operand") {
  const tensor<float> dense = mostly_zeros({23, 23});
  const vkx::csr<float> s = vkx::to_csr(dense);
  const tensor<float> x = whole_numbers({23});
  const tensor<float> expected = matmul(dense, x);
  for (const tensor<float>& y :
       {vkx::zeros<float>({23}), vkx::zeros<float>({23, 2}).slice(vkx::ellipsis, 1), x}) {
    y.assign(matmul(s, x));
    CHECK(are_equal(y, expected));
  }
}

DEVICE_TEST("a few rows may hold most entries") {
  const tensor<float> dense = vkx::zeros<float>({6, 70'000});
  dense.slice(1).assign(whole_numbers({70'000}));
  dense.slice(4, vkx::range{0, 40}).assign(1);
  const tensor<float> x = whole_numbers({70'000, 2}, 2);
  CHECK(are_equal(matmul(vkx::to_csr(dense), x), test::summed_product(dense, x)));
}

DEVICE_TEST("no columns, no entries, and places that are not stored") {
  const auto none = vkx::empty<std::int64_t>({0});
  CHECK_VALUES(matmul(vkx::csr<float>(vkx::zeros<std::int64_t>({4}), none, vkx::empty<float>({0}), {3, 0}),
                      vkx::empty<float>({0})),
               0, 0, 0);
  CHECK_VALUES(matmul(vkx::to_csr(tensor<float>{{0, 2}, {0, 0}}), tensor<float>{test::nan, 3}), 6, 0);
}

DEVICE_TEST("the pattern stays on the device") {
  const vkx::csr<float> s = vkx::to_csr(mostly_zeros({40, 40}));
  const tensor<float> x = whole_numbers({40});
  const std::int64_t before = dev.stats().bytes_in_use;
  vkx::eval(matmul(s, x));
  const std::int64_t with_pattern = dev.stats().bytes_in_use;
  CHECK_EQ(with_pattern - before, 4 * (41 + s.nnz()));
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(matmul(s, x)); }), 1);
  CHECK_EQ(dev.stats().bytes_in_use, with_pattern);
}

DEVICE_TEST("sums along an axis") {
  for (const vkx::shape& extents : {vkx::shape{7, 9}, {3, 6, 4}}) {
    const tensor<float> dense = mostly_zeros(extents);
    for (int axis = -1; axis < dense.rank(); ++axis)
      CHECK(are_equal(vkx::sum(vkx::to_coo(dense), axis), vkx::sum(dense, axis)));
  }
  CHECK_VALUES(vkx::sum(vkx::to_csr(tensor<std::int8_t>{{100, 100}, {0, 1}}), 1), 200, 1);
}

DEVICE_TEST("the gradient for the sparse factor has its pattern") {
  const tensor<float> dense = mostly_zeros({6, 5});
  const tensor<float> b = whole_numbers({5, 3});
  const auto loss = [](const auto& a, const auto& x) { return vkx::square(matmul(a, x)); };
  const auto [ds, db] = vkx::grad(loss, vkx::to_csr(dense), b);
  const auto [expected_ds, expected_db] = vkx::grad(loss, dense, b);
  CHECK(are_equal(vkx::to_dense(ds), vkx::where(dense != 0, expected_ds, 0)));
  CHECK(are_equal(db, expected_db));

  using value = vkx::lazy<float>;
  const vkx::csr<float> s = vkx::to_csr(dense);
  const auto second = [&](const auto& product) {
    const auto slope = [&](const value& values, const value& x) {
      const auto [dv, dx] =
          vkx::grad([&](const value& v, const value& y) { return vkx::square(product(s.with_values(v), y)); },
                    values, x);
      return vkx::sum(dv) + vkx::sum(dx * x);
    };
    return vkx::grad(slope, s.values(), b);
  };
  const auto [ddv, ddx] = second([](const auto& a, const value& y) { return matmul(a, y); });
  const auto [expected_ddv, expected_ddx] =
      second([](const auto& a, const value& y) { return matmul(vkx::to_dense(a), y); });
  CHECK(are_equal(ddv, expected_ddv));
  CHECK(are_equal(ddx, expected_ddx));
}
