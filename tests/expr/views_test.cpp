#include "tests/support/test.hpp"

using vkx::ellipsis;
using vkx::range;
using vkx::shape;
using vkx::tensor;

namespace {

/// Checks a view of a tensor, and the same view of an expression with a broadcast operand.
template <class View>
void check_view(const View& view, const shape& extents, const std::vector<float>& expected) {
  const auto t = vkx::arange<float>(24).reshape({2, 3, 4});
  const auto e = (t - vkx::arange<float>(4)).clone() + vkx::arange<float>(4);
  static_assert(std::same_as<decltype(view(t)), tensor<float>>);
  CHECK_EQ(view(t).shape(), extents);
  CHECK_EQ(view(e).shape(), extents);
  CHECK(view(t).to_vector() == expected);
  CHECK(view(e).to_vector() == expected);
}

}  // namespace

#define CHECK_VIEW(call, ...) check_view([](const auto& x) { return x.call; }, __VA_ARGS__)

DEVICE_TEST("slices follow NumPy") {
  CHECK_VIEW(slice(1, range{1, 3}, range{.step = -2}), {2, 2}, {19, 17, 23, 21});
  CHECK_VIEW(slice(ellipsis, -1), {2, 3}, {3, 7, 11, 15, 19, 23});
  CHECK_VIEW(slice(-1, ellipsis, range{-100, 100, 3}), {3, 2}, {12, 15, 16, 19, 20, 23});
  CHECK_VIEW(slice(0, 0, range{100, -100, -1}), {4}, {3, 2, 1, 0});
  CHECK_VIEW(slice(0, 0, range{.step = INT64_MIN}), {1}, {3});
  CHECK_VIEW(slice(range{1, 1}, range{.start = 0, .stop = 2, .step = -1}), {0, 0, 4}, {});
  CHECK_VIEW(slice(1, 2, 3), {}, {23});
}

DEVICE_TEST("axes move, appear and vanish") {
  CHECK_VIEW(transpose().slice(1), {3, 2}, {1, 13, 5, 17, 9, 21});
  CHECK_VIEW(matrix_transpose().slice(1, 2), {3}, {14, 18, 22});
  CHECK_VIEW(permute({1, -1, 0}).slice(2, range{0, 2}), {2, 2}, {8, 20, 9, 21});
  CHECK_VIEW(diagonal(), {2, 3}, {0, 5, 10, 12, 17, 22});
  CHECK_VIEW(slice(0, ellipsis, 1).unsqueeze(-1).broadcast_to({1, 3, 2}).squeeze(0), {3, 2},
             {1, 1, 5, 5, 9, 9});
  CHECK_VIEW(reshape({-1, 8}).slice(ellipsis, 7), {3}, {7, 15, 23});
  CHECK_VIEW(slice(ellipsis, range{0, 2}).transpose().reshape({2, -1}).slice(1), {6}, {1, 13, 5, 17, 9, 21});
}

DEVICE_TEST("reshape copies only where NumPy would") {
  const auto t = vkx::zeros<float>({4, 6});
  const auto shares = [&](const tensor<float>& view) {
    t.assign(0);
    view.assign(1);
    return t.slice(0, 0).item() == 1;
  };
  CHECK(shares(t.reshape({2, 1, 12})));
  CHECK(shares(t.transpose().reshape({3, 2, 2, 2})));
  CHECK(shares(t.slice(range{}, range{.step = 2}).reshape({12})));
  CHECK(shares(t.slice(range{}, range{0, 4}).reshape({2, 2, 4, 1})));
  CHECK_FALSE(shares(t.slice(range{}, range{0, 4}).reshape({16})));
  CHECK_FALSE(shares(t.transpose().reshape({24})));
}

DEVICE_TEST("a view of an expression stays in its one pass") {
  const auto t = vkx::arange<float>(6).reshape({2, 3});
  const auto before = dev.stats().dispatches;
  const tensor<float> y = (t + t).reshape({3, 2}).transpose().slice(1);
  CHECK_EQ(dev.stats().dispatches, before + 1);
  CHECK_VALUES(y, 2, 6, 10);
}

TEST_CASE("bad views name their cause") {
  const auto t = vkx::zeros<float>({2, 3}, vkx::cpu());
  CHECK_REFUSES(t.slice(2), vkx::shape_error, "index 2 is out of range on axis 0 of shape (2, 3)");
  CHECK_REFUSES(t.slice(0, -4), vkx::shape_error, "index -4");
  CHECK_REFUSES(t.slice(0, 0, 0), vkx::shape_error, "too many");
  CHECK_REFUSES(t.slice(ellipsis, ellipsis), vkx::shape_error, "one ellipsis");
  CHECK_REFUSES(t.slice(range{.step = 0}), vkx::value_error, "step on axis 0 is zero");
  CHECK_REFUSES(t.permute({0, 0}), vkx::shape_error, "repeated");
  CHECK_REFUSES(t.permute({0}), vkx::shape_error, "each axis");
  CHECK_REFUSES(t.permute({0, 2}), vkx::shape_error, "axis 2 is out of range for rank 2");
  CHECK_REFUSES(t.squeeze(0), vkx::shape_error, "not of extent 1");
  CHECK_REFUSES(t.unsqueeze(3), vkx::shape_error, "axis 3");
  CHECK_REFUSES(t.slice(0).diagonal(), vkx::shape_error, "fewer than two axes");
  CHECK_REFUSES(t.broadcast_to({3, 3}), vkx::shape_error, "does not broadcast to (3, 3)");
  CHECK_REFUSES(t.reshape({4, -1}), vkx::shape_error, "6 elements");
  CHECK_REFUSES(t.reshape({-1, -1}), vkx::shape_error, "only one");
  CHECK_REFUSES(t.reshape({-2, -3}), vkx::shape_error, "negative");
  CHECK_REFUSES(t.slice(range{0, 0}).reshape({0, -1}), vkx::shape_error, "ambiguous");
}
