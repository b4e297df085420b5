// Padding, tiling and their kin; single elements; and the small functions of the array API.
#include <algorithm>

#include "tests/support/test.hpp"

using test::inf;
using vkx::pad_mode;
using vkx::range;
using vkx::tensor;

DEVICE_TEST("padding") {
  const tensor<float> x = {1, 2, 3};
  CHECK_VALUES(vkx::pad(x, {{7, 1}}, pad_mode::wrap), 3, 1, 2, 3, 1, 2, 3, 1, 2, 3, 1);
  CHECK_VALUES(vkx::pad(x, {{5, 1}}, pad_mode::reflect), 2, 1, 2, 3, 2, 1, 2, 3, 2);
  CHECK_VALUES(vkx::pad(x, {{4, 2}}, pad_mode::symmetric), 3, 3, 2, 1, 1, 2, 3, 3, 2);
  CHECK_VALUES(vkx::pad(x * 2, {{1, 2}}, pad_mode::edge), 2, 2, 4, 6, 6, 6);
  CHECK_VALUES(vkx::pad(tensor<float>{{inf, 2}}, {{1, 0}, {0, 1}}, 9), 9, 9, 9, inf, 2, 9);
  CHECK_VALUES(vkx::pad(vkx::zeros<float>({0}), {{1, 1}}, 4), 4, 4);
  CHECK_VALUES(std::get<0>(vkx::grad(
                   [](auto v) {
                     return vkx::pad(vkx::pad(v, {{2, 0}}, pad_mode::edge), {{1, 1}});
                   },
                   x)),
               3, 1, 1);
  CHECK_REFUSES(vkx::pad(x, {{1, 1}, {1, 1}}), vkx::shape_error, "needs 1 pairs");
  CHECK_REFUSES(vkx::pad(x, {{-1, 1}}), vkx::value_error, "not -1");
}

DEVICE_TEST("a stencil with a border is one kernel") {
  const tensor<float> x = {{1, 2}, {3, 4}};
  const auto wide = vkx::pad(x, {{1, 1}, {1, 1}});
  const range inner{1, -1};
  const auto around = wide.slice(range{0, -2}, inner) + wide.slice(range{2}, inner) +
                      wide.slice(inner, range{0, -2}) + wide.slice(inner, range{2});
  CHECK_EQ(test::dispatches_of(dev, [&] { vkx::eval(around); }), 1);
  CHECK_VALUES(around, 5, 5, 5, 5);
}

DEVICE_TEST("views and repeats") {
  const tensor<int> x = {{1, 2, 3}, {4, 5, 6}};
  CHECK_VALUES(vkx::flip(x, 0), 4, 5, 6, 1, 2, 3);
  CHECK_VALUES(vkx::flip(x + 1), 7, 6, 5, 4, 3, 2);
  CHECK_VALUES(vkx::tile(x[0], {2, 2}), 1, 2, 3, 1, 2, 3, 1, 2, 3, 1, 2, 3);
  CHECK_EQ(vkx::tile(x, {0}).shape(), vkx::shape{2, 0});
  CHECK_VALUES(vkx::repeat(x, 2, 0).slice(range{}, 1), 2, 2, 5, 5);
  CHECK_EQ(vkx::moveaxis(vkx::zeros<int>({2, 3, 4, 5}), 0, 2).shape(), vkx::shape{3, 4, 2, 5});
  CHECK_EQ(vkx::moveaxis(vkx::zeros<int>({2, 3, 4, 5}), -1, 1).shape(), vkx::shape{2, 5, 3, 4});
  CHECK_VALUES(vkx::unstack(x, 1).at(2), 3, 6);
  const auto [across, down] = vkx::meshgrid(x[0], x.slice(range{}, 0));
  CHECK_VALUES(across * 10 + down, 11, 21, 31, 14, 24, 34);
  CHECK_REFUSES(vkx::repeat(x, -1, 0), vkx::value_error, "negative");
}

DEVICE_TEST("single elements") {
  const tensor<int> x = {{1, 2, 3}, {4, 5, 6}};
  if (!dev.is_cpu()) {
    CHECK_REFUSES(x(0, 0), vkx::device_error, "slice(i, j).item()");
    return;
  }
  x.transpose()(2, -1) += x(0, 1);
  CHECK_VALUES(x[1], 4, 5, 8);
  CHECK_REFUSES(x(2, 0), vkx::shape_error, "index 2 is out of range");
  CHECK_REFUSES(x(0), vkx::shape_error, "needs 2 indices");
}

DEVICE_TEST("neighbours, closeness and stand-ins") {
  constexpr float most = std::numeric_limits<float>::max();
  const tensor<float> x = {1, -1, inf, most, 2, test::nan};
  CHECK_VALUES(vkx::nextafter(x, tensor<float>{2, 2, 0, inf, 2, 0}), 1 + 0x1p-23F, -1 + 0x1p-24F, most, inf,
               2, test::nan);
  CHECK_VALUES(vkx::nextafter(tensor<float>{0, 0x1p-149F}, -1), -0x1p-149F, 0);
  CHECK_VALUES(vkx::cast<float>(vkx::nextafter(vkx::ones<vkx::float16>({1}), 0)), 1 - 0x1p-11F);
  CHECK_VALUES(vkx::isclose(x, tensor<float>{1.000001F, -1.1F, inf, inf, 2, test::nan}), true, false, true,
               false, true, false);
  CHECK_VALUES(vkx::isclose(tensor<std::uint8_t>{3, 5}, 4, 0, 1), true, true);
  CHECK_VALUES(vkx::nan_to_num(-x), -1, 1, -most, -most, -2, 0);
  CHECK(vkx::allclose(vkx::log_softmax(tensor<float>{1000, 1000, -inf}, 0),
                      tensor<float>{-0.693147F, -0.693147F, -inf}));
}

DEVICE_TEST("random integers are even, and the same on every device") {
  const auto dice = vkx::random::integers<std::int8_t>({60000}, -3, 3, 5);
  CHECK(vkx::allclose(vkx::cast<float>(vkx::bincount(dice, 6)), 10000, 0.04));
  CHECK(dice.to_vector() == vkx::random::integers<std::int8_t>({60000}, -3, 3, 5, vkx::cpu()).to_vector());
  // A remainder would favour the lowest third of this range.
  constexpr std::uint64_t third = std::uint64_t{1} << 62;
  const auto wide = vkx::random::integers<std::uint64_t>({30000}, 0, 3 * third, 1);
  CHECK(vkx::allclose(vkx::cast<float>(vkx::bincount(wide >> 62, 3)), 10000, 0.04));
  CHECK(vkx::allclose(vkx::cast<float>(vkx::bincount(wide % 3, 3)), 10000, 0.04));
  CHECK_REFUSES(vkx::random::integers<std::uint8_t>({1}, 0, 257, 1), vkx::value_error, "do not all fit");
  CHECK_REFUSES(vkx::random::integers<int>({1}, 2, 2, 1), vkx::value_error, "less than high");

  const std::vector<std::int64_t> order = vkx::random::permutation(1000, 7).to_vector();
  CHECK(std::ranges::is_permutation(order, vkx::arange<std::int64_t>(1000).to_vector()));
  CHECK_FALSE(std::ranges::is_sorted(order));
  CHECK(order == vkx::random::permutation(1000, 7, vkx::cpu()).to_vector());
}
