// Determinants with known values.
#include <algorithm>
#include <numeric>
#include <random>

#include "tests/support/shared_lu.hpp"
#include "tests/support/test.hpp"

using test::inf;
using vkx::range;
using vkx::shape;
using vkx::tensor;

namespace {

/// On both sides of each change of method, on the CPU and on a GPU.
constexpr std::array orders{1, 2, 3, 4, 5, 6, 7, 32, 33, 58, 64, 65, 129, 224};

}  // namespace

DEVICE_TEST("a permutation's determinant is its sign") {
  std::mt19937 random(1);
  for (const int n : orders) {
    const std::size_t count = n < 5 ? 275 : n < 40 ? 19 : 2;
    const auto size = static_cast<std::size_t>(n);
    std::vector<float> elements(count * size * size);
    std::vector<float> signs(count, 1);
    for (std::size_t matrix = 0; matrix < count; ++matrix) {
      std::vector<std::size_t> order(size);
      std::iota(order.begin(), order.end(), 0U);
      for (std::size_t i = 0; i < size; ++i) {
        const std::size_t other = i + random() % (size - i);
        std::swap(order[i], order[other]);
        signs[matrix] *= other == i ? 1.0F : -1.0F;
        elements[(matrix * size + i) * size + order[i]] = 1;
      }
    }
    INFO("order ", n);
    const auto matrices = vkx::from_host(elements, {count, n, n});
    CHECK(vkx::det(matrices).to_vector() == signs);
    CHECK(vkx::det(matrices.matrix_transpose()).to_vector() == signs);
  }
}

TEST_CASE("a matrix has the same factors and determinant alone as in a batch that fills the lanes") {
  for (const int n : {33, 47, 64}) {
    const tensor<float> batch = vkx::random::normal<float>({67, n, n}, 1, vkx::cpu()) * 0.3F;
    INFO("order ", n);
    CHECK_EQ(vkx::det(batch).to_vector().back(), vkx::det(batch.slice(-1)).item());
    CHECK(vkx::det(batch + 0).to_vector() == vkx::det(batch).to_vector());
    CHECK(vkx::lu(batch).factors.slice(-1).to_vector() == vkx::lu(batch.slice(-1)).factors.to_vector());
  }
}

DEVICE_TEST("integer, Vandermonde and Hilbert matrices") {
  CHECK_VALUES(vkx::det(tensor<float>{{{1, 2}, {4, 4}}, {{1, 2}, {2, 4}}}), -4, 0);
  for (const int n : orders) {  // min(i, j) + 1 is L times its transpose, for a triangle L of ones
    const auto index = vkx::arange<double>(1, n + 1);
    CHECK_VALUES(vkx::det(vkx::minimum(index, index.unsqueeze(1))), 1);
  }
  const auto nodes = vkx::arange<double>(1, 9);
  const tensor<double> vandermonde = vkx::pow(nodes.unsqueeze(1), nodes - 1);
  CHECK(std::abs(vkx::det(vandermonde).item() / 125'411'328'000.0 - 1) < 1e-11);  // 1! 2! ... 7!
  const tensor<double> hilbert = 1 / (nodes + nodes.unsqueeze(1) - 1);
  CHECK(std::abs(vkx::det(hilbert.slice(range{0, 5}, range{0, 5})).item() * 266'716'800'000.0 - 1) < 1e-10);
}

DEVICE_TEST("the product of the pivots overflows only if its value does") {
  const auto diagonal = [](const tensor<float>& values) {
    auto matrix = vkx::zeros<float>({values.size(), values.size()});
    matrix.diagonal().assign(values);
    return matrix;
  };
  CHECK(std::abs(vkx::det(diagonal({1e30F, 1e30F, 1e-30F, 1e-30F})).item() - 1) < 3e-7);
  CHECK_VALUES(vkx::det(diagonal({0x1p127F, 0x1p127F, 0x1p127F, 0x1p-120F, 0x1p-120F, -0x1p-14F, 1})),
               -0x1p127F);
  CHECK_VALUES(vkx::det(diagonal({1e30F, -1e30F, 1e30F})), -inf);
  CHECK_VALUES(vkx::det(diagonal({1e-30F, 1e-30F, 1e-30F})), 0);
  const auto [sign, logarithm] = vkx::slogdet(diagonal(vkx::full<float>({512}, 2e-6)));
  CHECK_VALUES(sign, 1);
  CHECK(std::abs(logarithm.item() - 512 * std::log(2e-6)) < 1e-3);
}

DEVICE_TEST("a bad matrix spoils only its own result, and the operand stays whole") {
  for (const int n : {3, 9, 70}) {
    const tensor<float> batch = vkx::eye<float>(n).broadcast_to({4, n, n}).clone();
    batch.slice(0, 0, 1).assign(test::nan);
    batch.slice(1, 1, 1).assign(0);
    batch.slice(2, 0, 0).assign(inf);
    const auto before = test::values_of(batch);
    const auto result = vkx::slogdet(batch);
    const auto [sign, logarithm] = vkx::eval(result.sign, result.logabsdet);
    CHECK_VALUES(vkx::det(batch), test::nan, 0, inf, 1);
    CHECK_VALUES(sign, test::nan, 0, 1, 1);
    CHECK_VALUES(logarithm, test::nan, -inf, inf, 0);
    const tensor<float> inverse = vkx::inv(batch);
    CHECK(inverse.slice(3).to_vector() == vkx::eye<float>(n).to_vector());
    CHECK_FALSE(std::isfinite(inverse.slice(1, 1, 1).item()));
    CHECK_EQ(test::values_of(batch), before);
  }
}

DEVICE_TEST("views need no copy, and one evaluation factors once") {
  const auto t = vkx::arange<float>(32).reshape({2, 4, 4});
  const auto corners = t.slice(range{.step = -1}, range{1, 3}, range{.step = -2}).matrix_transpose();
  const auto before = dev.stats().dispatches;
  const tensor<bool> same = (vkx::det(corners) < 0) == (vkx::slogdet(corners).sign < 0);
  CHECK_EQ(dev.stats().dispatches, before + 2);
  CHECK_VALUES(same, true, true);
  CHECK(std::abs(vkx::det(corners).slice(1).item() - 8) < 1e-5);
  CHECK(vkx::glsl(vkx::det(corners)).find("take_pivot") != std::string::npos);
}

DEVICE_TEST("lazy tiny matrices are evaluated a slab at a time") {
  const std::int64_t count = dev.is_cpu() ? 50'001 : 600'001;
  const auto scales = vkx::arange<float>(2 * count).reshape({2, count, 1, 1});
  const tensor<float> corner = {{1, 0}, {0, 0}};
  const tensor<float> rest = {{0, 0}, {0, 2}};
  const auto before = dev.stats().dispatches;
  const tensor<float> determinants = vkx::det(scales * corner + rest);
  CHECK_EQ(dev.stats().dispatches, before + (dev.is_cpu() ? 4 : 5));  // a shader multiplies the parts out
  CHECK(determinants.to_vector() == (scales + scales).to_vector());
}

DEVICE_TEST("determinants may be written over their own matrices") {
  const vkx::tensor<float> a = vkx::arange<float>(500).reshape({-1, 1, 1}) * vkx::eye<float>(2);
  const auto last = a.reshape({-1}).slice(vkx::range{1500, 2000});
  last.assign(vkx::det(a));
  CHECK(vkx::all(last == vkx::square(vkx::arange<float>(500))).item());
}

DEVICE_TEST("empty matrices and batches, 16-bit floats, and bad shapes") {
  CHECK_VALUES(vkx::det(vkx::zeros<float>({0, 0})), 1);
  CHECK_VALUES(vkx::det(vkx::zeros<double>({2, 0, 0})), 1, 1);
  CHECK_EQ(vkx::eval(vkx::det(vkx::zeros<float>({0, 3, 3}))).shape(), shape{0});
  CHECK_EQ(vkx::eval(vkx::inv(vkx::zeros<float>({0, 3, 3}))).shape(), shape{0, 3, 3});
  CHECK_VALUES(vkx::det(tensor<vkx::float16>{{2048, 2046}, {2046, 2048}}), 8188);

  const auto square = vkx::eye<float>(2);
  CHECK_REFUSES(vkx::det(square.slice(0)), vkx::shape_error, "det: shape (2,) has fewer than two axes");
  CHECK_REFUSES(vkx::inv(square.reshape({1, 4})), vkx::shape_error,
                "inv: the matrices of shape (1, 4) are not square");
  CHECK_REFUSES(vkx::solve(square, square.reshape({4})), vkx::shape_error,
                "b must be (2,) or (..., 2, k), not (4,)");
  CHECK_REFUSES(vkx::solve(square.broadcast_to({2, 2, 2}), square.broadcast_to({3, 2, 2})), vkx::shape_error,
                "do not broadcast");
}
