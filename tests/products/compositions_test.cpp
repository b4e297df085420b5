// The functions that are built on the product and on views.
#include "tests/support/products.hpp"

using test::are_equal;
using test::whole_numbers;
using vkx::einsum;
using vkx::matmul;
using vkx::tensor;

DEVICE_TEST("einsum multiplies, in any order of axes") {
  const tensor<float> a = whole_numbers({3, 4, 5}, 1);
  const tensor<float> b = whole_numbers({3, 5, 6}, 2);
  CHECK(are_equal(einsum("bij,bjk->bik", a, b), matmul(a, b)));
  CHECK(are_equal(einsum("bij, bjk -> kbi", a, b), matmul(a, b).permute({2, 0, 1})));
  CHECK(are_equal(einsum("...ij,...jk", a, b.slice(0)), matmul(a, b.slice(0))));
  CHECK(are_equal(einsum("bij,bjk->ik", a, b), vkx::sum(matmul(a, b), 0)));
  CHECK(are_equal(einsum("bij,cjk->k", a, b), matmul(vkx::sum(a, {0, 1}), vkx::sum(b, 0))));
  CHECK(are_equal(einsum("bij,bjk->bik", a.slice(vkx::range{0, 1}), b), matmul(a.slice(0), b)));
  CHECK(are_equal(einsum("i,j", a.slice(0, 0), b.slice(0, 0)), vkx::outer(a.slice(0, 0), b.slice(0, 0))));
}

DEVICE_TEST("einsum of one operand takes diagonals, sums and permutes") {
  const tensor<float> a = {{1, 2}, {3, 4}};
  CHECK_VALUES(einsum("ii", a), 5);
  CHECK_VALUES(einsum("ii->i", a), 1, 4);
  CHECK_VALUES(einsum("ba", a), 1, 3, 2, 4);
  CHECK_VALUES(einsum("aB", a), 1, 3, 2, 4);
  CHECK_VALUES(einsum("ij->j", a), 4, 6);
  CHECK_EQ(einsum("ijk->kji", a.unsqueeze(0)).shape(), vkx::shape{2, 2, 1});
}

DEVICE_TEST("einsum of many operands keeps what lies between them small") {
  const tensor<float> a = whole_numbers({300, 2}, 1);
  const tensor<float> x = whole_numbers({300}, 2);
  const auto chain = einsum("ij,kj,k->i", a, a, x);
  CHECK(are_equal(chain, matmul(a, matmul(x, a))));
  CHECK_EQ(vkx::explain(chain).find("(300, 300)"), std::string::npos);
  CHECK(are_equal(einsum("i,i,i,->", x, x, x, vkx::full<float>({}, 2)), 2 * vkx::sum(x * x * x)));
}

DEVICE_TEST("einsum says what is wrong with its subscripts") {
  const tensor<float> a = whole_numbers({2, 3});
  CHECK_REFUSES(einsum("ij,jk", a), vkx::value_error, "has subscripts for 2 operands, but there are 1");
  CHECK_REFUSES(einsum("ijk", a), vkx::shape_error, "has 'ijk' for an operand of shape (2, 3)");
  CHECK_REFUSES(einsum("i", a), vkx::shape_error, "has 'i' for an operand of shape (2, 3)");
  CHECK_REFUSES(einsum("ij,jk", a, a), vkx::shape_error, "gives 'j' the extents 3 and 2");
  CHECK_REFUSES(einsum("ii", a), vkx::shape_error, "gives 'i' the extents 2 and 3");
  CHECK_REFUSES(einsum("ij->ii", a), vkx::value_error, "repeats 'i' in its result");
  CHECK_REFUSES(einsum("ij->k", a), vkx::value_error, "has 'k' in its result, but in no operand");
  CHECK_REFUSES(einsum("i...->i", a), vkx::value_error, "needs '...' in its result too");
  for (const char* bad : {"i1", "i..", "......", "ij->i->j", "i-j", "i\xc3\xa9"})
    CHECK_REFUSES(einsum(bad, a), vkx::value_error, "may have only letters");
}

DEVICE_TEST("tensordot, vecdot, cross and trace") {
  const tensor<float> a = whole_numbers({2, 3, 4}, 1);
  const tensor<float> b = whole_numbers({3, 4, 5}, 2);
  CHECK(are_equal(vkx::tensordot(a, b), matmul(a.reshape({2, 12}), b.reshape({12, 5}))));
  CHECK(are_equal(vkx::tensordot(a, b, {1}, {0}), einsum("ijk,jlm->iklm", a, b)));
  CHECK_EQ(vkx::tensordot(a, b, 0).shape(), vkx::shape{2, 3, 4, 3, 4, 5});
  CHECK_REFUSES(vkx::tensordot(a, b, 1), vkx::shape_error, "axis 2 of shape (2, 3, 4) differs from axis 0");
  CHECK_REFUSES(vkx::tensordot(a, b, 4), vkx::shape_error, "cannot share 4 axes");
  CHECK(are_equal(vkx::vecdot(a, a.slice(0), -2), vkx::sum(a * a.slice(0), 1)));
  CHECK_REFUSES(vkx::vecdot(a, a.slice(vkx::ellipsis, vkx::range{0, 1})), vkx::shape_error,
                "differ on axis -1");
  using complex = std::complex<float>;
  CHECK_VALUES(vkx::vecdot(vkx::from_host({complex(0, 1), complex(2, 0)}),
                           vkx::from_host({complex(0, 1), complex(0, 1)})),
               complex(1, 2));
  CHECK_VALUES(vkx::cross(tensor<float>{{1, 2, 3}, {1, 0, 0}}, tensor<float>{4, 5, 6}), -3, 6, -3, 0, -6, 5);
  CHECK_REFUSES(vkx::cross(a, a), vkx::shape_error, "must have 3 elements on axis -1");
  CHECK_VALUES(vkx::trace(vkx::arange<float>(12).reshape({2, 2, 3})), 4, 16);
}

DEVICE_TEST("vector_norm neither overflows nor underflows") {
  const tensor<float> rows = {{3, 4}, {0x3p120F, -0x4p120F}, {0x3p-120F, 0x4p-120F},
                              {0, 0}, {test::inf, 1},        {test::nan, 1}};
  CHECK_VALUES(vkx::vector_norm(rows, 1), 5, 0x5p120F, 0x5p-120F, 0, test::inf, test::nan);
  CHECK_EQ(vkx::vector_norm(rows, -1, vkx::keepdims).shape(), vkx::shape{6, 1});
  CHECK_VALUES(vkx::vector_norm(vkx::empty<float>({0})), 0);
  const auto [slope] =
      vkx::grad([](const auto& x) { return vkx::vector_norm(x, 1); }, tensor<float>{{0, -4}, {0, 0}});
  CHECK_VALUES(slope, 0, -1, 0, 0);
}

DEVICE_TEST("sliding_window is a view") {
  const tensor<float> x = vkx::arange<float>(8).reshape({2, 4});
  const tensor<float> all = vkx::sliding_window(x, 3, 1);
  CHECK_EQ(all.shape(), vkx::shape{2, 2, 3});
  x += 1;
  CHECK_VALUES(all, 1, 2, 3, 2, 3, 4, 5, 6, 7, 6, 7, 8);
  CHECK_VALUES(vkx::sliding_window(x + x.slice(0), 2, 0), 2, 6, 4, 8, 6, 10, 8, 12);
  CHECK_VALUES(vkx::sliding_window(vkx::roll(x.slice(0), 1, 0), 3, 0), 4, 1, 2, 1, 2, 3);
  CHECK_REFUSES(vkx::sliding_window(x, 5, 1), vkx::shape_error, "a window of 5 does not fit axis 1");
  CHECK_REFUSES(all += 1, vkx::value_error, "overlaps itself");
}

DEVICE_TEST("a product as the indices of take") {
  const vkx::tensor<int> swap = {{0, 1}, {1, 0}};
  CHECK_VALUES(vkx::take(vkx::tensor<float>{5, 7}, vkx::matmul(swap, swap), 0), 7, 5, 5, 7);
}

DEVICE_TEST("matrix_power") {
  const vkx::tensor<int> fibonacci = {{1, 1}, {1, 0}};
  CHECK_VALUES(vkx::matrix_power(fibonacci, 10), 89, 55, 55, 34);
  CHECK_VALUES(vkx::matrix_power(fibonacci, 0), 1, 0, 0, 1);
  CHECK_REFUSES(vkx::matrix_power(fibonacci, -1), vkx::value_error, "take inv first");
}
