// concat, stack and nonzero.
#include <array>

#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;

DEVICE_TEST("concat joins along an axis") {
  const tensor<int> a = {{1, 2}, {3, 4}};
  const tensor<int> b = {{5, 6}};
  CHECK_VALUES(vkx::concat({a, b}, 0), 1, 2, 3, 4, 5, 6);
  CHECK_VALUES(vkx::concat({a, b.transpose(), vkx::empty<int>({2, 0})}, -1), 1, 2, 5, 3, 4, 6);
  CHECK_VALUES(vkx::concat(std::vector{b, b}), 5, 6, 5, 6);
  CHECK_VALUES(vkx::concat({b * 2, b * 3}, 1), 10, 12, 15, 18);
  CHECK_VALUES(vkx::concat<int>({b, vkx::roll(b, 1, 1)}), 5, 6, 6, 5);
  CHECK_VALUES(vkx::concat({tensor<bool>{true}, tensor<bool>{false, true}}), true, false, true);

  vkx::concat({a}).assign(0);  // a copy, even of one part
  CHECK_VALUES(a, 1, 2, 3, 4);

  CHECK_REFUSES(vkx::concat({a, b}, 1), vkx::shape_error,
                "shapes (2, 2) and (1, 2) differ other than on axis 1");
  CHECK_REFUSES(vkx::concat({a, b.slice(0)}), vkx::shape_error, "shapes (2, 2) and (2,) differ");
  CHECK_REFUSES(vkx::concat({a, b}, 2), vkx::shape_error, "concat: axis 2 is out of range");
  CHECK_REFUSES(vkx::concat(std::vector<tensor<int>>()), vkx::value_error, "at least one");
  if (!dev.is_cpu())
    CHECK_REFUSES(vkx::concat({a, b.to(vkx::cpu())}), vkx::device_error, "different devices");
}

DEVICE_TEST("stack joins along a new axis") {
  const tensor<double> a = {1, 2};
  const tensor<double> b = {3, 4};
  CHECK_EQ(vkx::stack({a, b, a}, 0).shape(), vkx::shape{3, 2});
  CHECK_VALUES(vkx::stack(std::array{a, b}, -1), 1, 3, 2, 4);
  CHECK_VALUES(vkx::stack({a.slice(1), b.slice(0)}), 2, 3);
  CHECK_EQ(vkx::stack({a.slice(range{0, 0})}, 1).shape(), vkx::shape{0, 1});
  CHECK_REFUSES(vkx::stack({a, b.slice(range{1})}), vkx::shape_error, "stack: shapes (2,) and (1,) differ");
  CHECK_REFUSES(vkx::stack({a, b}, -3), vkx::shape_error, "stack: axis -3 is out of range");
}

DEVICE_TEST("nonzero lists indices in row-major order") {
  const tensor<float> x = {{0, test::nan, -0.0F}, {2, 0, 3}};
  CHECK_EQ(vkx::nonzero(x).shape(), vkx::shape{2, 3});
  CHECK_EQ(vkx::nonzero(x).device(), dev);
  CHECK_VALUES(vkx::nonzero(x), 0, 1, 1, 1, 0, 2);
  CHECK_VALUES(vkx::nonzero(vkx::eval(x > 1).transpose()), 0, 2, 1, 1);
  CHECK_VALUES(vkx::nonzero(tensor<std::complex<float>>{std::complex(0.0F, 1.0F), std::complex(0.0F, 0.0F)}),
               0);
  CHECK_EQ(vkx::nonzero(x > 3).shape(), vkx::shape{2, 0});
  CHECK_EQ(vkx::nonzero(vkx::empty<bool>({3, 0})).shape(), vkx::shape{2, 0});
  CHECK_EQ(vkx::nonzero(vkx::ones<bool>({})).shape(), vkx::shape{0, 1});

  const auto sparse = vkx::zeros<bool>({7, 300, 50});
  sparse.slice(range{1, 7, 5}, 299, range{0, 50, 49}).assign(true);
  CHECK_VALUES(vkx::nonzero(sparse), 1, 1, 6, 6, 299, 299, 299, 299, 0, 49, 0, 49);
}

DEVICE_TEST("a result that equals its operand still has storage of its own") {
  const vkx::tensor<float> x = {{1, 2, 3}};
  const vkx::lazy<float> same = x;
  for (const vkx::tensor<float>& result : std::vector<vkx::tensor<float>>{
           vkx::roll(x, 1, 0), vkx::roll(x, 3, 1), vkx::sum(x, 0), vkx::max(x, {}), vkx::cast<float>(x), +x,
           vkx::concat({x}), vkx::stack({x}), vkx::stop_gradient(x), same, same.transpose(),
           std::get<0>(vkx::vjp([](const auto& v) { return v; }, x, x))})
    result += 1;
  CHECK_VALUES(x, 1, 2, 3);
}
