#include <array>

#include "tests/support/test.hpp"

using vkx::range;
using vkx::tensor;

DEVICE_TEST("assign broadcasts, through views too") {
  const auto t = vkx::zeros<float>({2, 3});
  t.assign(tensor<float>{{{1, 2, 3}}});
  t.slice(1) *= 10;
  t.slice(range{}, 0) -= 1;
  t /= 2;
  CHECK_VALUES(t, 0, 1, 1.5F, 4.5F, 10, 15);
}

DEVICE_TEST("the right side sees the old values") {
  const tensor<float> a = {{0, 1}, {2, 3}};
  a += a.transpose();
  CHECK_VALUES(a, 0, 3, 3, 6);
  a += a.slice(0);
  CHECK_VALUES(a, 0, 6, 3, 9);

  const auto line = vkx::arange<float>(100'000);
  line.slice(range{.start = 1}).assign(line.slice(range{.stop = -1}));
  CHECK(line.slice(range{.start = 1}).to_vector() == vkx::arange<float>(99'999).to_vector());
}

DEVICE_TEST("views that merely interleave, or coincide, need no temporary") {
  const tensor<float> t = {{1, 2, 3, 4}, {5, 6, 7, 8}};
  const auto before = dev.stats().dispatches;
  t.slice(range{}, range{0, 2}) += t.slice(range{}, range{2, 4});
  CHECK_EQ(dev.stats().dispatches, before + 1);
  CHECK_VALUES(t, 4, 6, 3, 4, 12, 14, 7, 8);
}

TEST_CASE("overlap is judged by address") {
  std::array<float, 4> memory{1, 2, 3, 4};
  vkx::borrow(memory.data(), {4}) += vkx::borrow(memory.data() + 3, {4}, {-1});
  CHECK(memory == std::array<float, 4>{5, 5, 5, 5});
}

DEVICE_TEST("tie writes several tensors in one pass") {
  const tensor<float> a = {1, 2};
  const tensor<float> b = {3, 4};
  const tensor<bool> flags = {false, false};
  vkx::tie(a, b).assign(b, a + b);
  const auto before = dev.stats().dispatches;
  vkx::tie(a, b).assign(b, a + b);
  CHECK_EQ(dev.stats().dispatches, before + 1);
  CHECK_VALUES(a, 4, 6);
  CHECK_VALUES(b, 7, 10);

  vkx::tie(a.slice(0), a.slice(1), flags.slice(1)).assign(a.slice(1), a.slice(0), true);
  CHECK_VALUES(a, 6, 4);
  CHECK_VALUES(flags, false, true);
}

DEVICE_TEST("bytes that share a word stay apart") {
  const auto flags = vkx::zeros<bool>({9});
  flags.slice(range{1, 6}).assign(true);
  CHECK_VALUES(flags, false, true, true, true, true, true, false, false, false);
  flags.slice(range{.step = -2}).assign(!flags.slice(range{.step = -2}));
  CHECK_VALUES(flags, true, true, false, true, false, true, true, false, true);
}

DEVICE_TEST("a refused assignment changes nothing") {
  const tensor<float> t = {1, 2, 3};
  const tensor<float> other = {4, 5, 6};
  CHECK_REFUSES(t.assign(vkx::zeros<float>({2})), vkx::shape_error,
                "(2,) does not broadcast to the destination's (3,)");
  CHECK_REFUSES(t += vkx::zeros<float>({2, 3}), vkx::shape_error, "(2, 3)");
  CHECK_REFUSES(t.broadcast_to({2, 3}).assign(0), vkx::value_error, "overlaps itself");
  CHECK_REFUSES(vkx::tie(t, t.slice(range{.step = -1})).assign(t, t + t), vkx::value_error,
                "0 and 1 overlap");
  CHECK_REFUSES(vkx::tie(t, other.slice(0)).assign(t, t + t), vkx::shape_error, "differ");
  CHECK_REFUSES(vkx::tie(t, other).assign(other, t + t.unsqueeze(1)), vkx::shape_error, "(3, 3)");
  CHECK_VALUES(t, 1, 2, 3);
  CHECK_VALUES(other, 4, 5, 6);
}
