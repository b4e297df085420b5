#include <array>
#include <list>

#include "tests/support/test.hpp"

using vkx::range;
using vkx::shape;
using vkx::tensor;

TEST_CASE("a shape mixes integer types, and prints as NumPy's does") {
  const std::vector<float> v(5);
  const shape mixed{v.size(), 3, std::uint8_t{2}};
  CHECK_EQ(mixed, shape(std::vector<int>{5, 3, 2}));
  CHECK_EQ(to_string(mixed), "(5, 3, 2)");
  CHECK_EQ(to_string(shape{4}), "(4,)");
  CHECK_EQ(shape{}.size(), 0);
  CHECK_REFUSES((shape{1, 1, 1, 1, 1, 1, 1, 1, 1}), vkx::shape_error, "at most 8");
  CHECK_REFUSES(shape{~std::uint64_t{0}}, vkx::shape_error, "overflows");
}

TEST_CASE("a default or moved-from tensor is empty") {
  tensor<float> t;
  CHECK_EQ(t.shape(), shape{0});
  CHECK(t.to_vector().empty());
  t = vkx::ones<float>({2}, vkx::cpu());
  const tensor<float> taken = std::move(t);
  CHECK_EQ(t.size(), 0);  // NOLINT(bugprone-use-after-move)
  CHECK_EQ(taken.size(), 2);
}

DEVICE_TEST("each pair of braces is an axis") {
  const tensor<float> flat = {1, 2};
  const tensor<float> column = {{1}, {2}};
  const tensor<float> row = {{1, 2}};
  const tensor<std::complex<float>> square = {{1, 2}, {3, 4}};
  const tensor<bool> cube = {{{true, false}}, {{false, true}}};
  CHECK_EQ(flat.shape(), shape{2});
  CHECK_EQ(column.shape(), shape{2, 1});
  CHECK_EQ(row.shape(), shape{1, 2});
  CHECK_EQ(square.shape(), shape{2, 2});
  CHECK_EQ(cube.shape(), shape{2, 1, 2});
  CHECK_EQ(flat.device(), dev);
  CHECK_VALUES(cube, true, false, false, true);
  CHECK_REFUSES((tensor<float>{{1, 2}, {3}}), vkx::shape_error, "ragged");
  CHECK_REFUSES((tensor<float>{{1, 2}, 3}), vkx::shape_error, "ragged");
  CHECK_REFUSES((tensor<std::uint8_t>{1, 256}), vkx::value_error, "256 does not fit uint8");
}

DEVICE_TEST("from_host copies any sized range") {
  std::vector<float> values{1, 2, 3, 4};
  const auto matrix = vkx::from_host(values, {2, 2}, dev);
  values[0] = 9;
  CHECK_EQ(matrix.shape(), shape{2, 2});
  CHECK_VALUES(matrix, 1, 2, 3, 4);
  CHECK_VALUES(vkx::from_host(std::list<float>{5, 6}, dev), 5, 6);
  CHECK_VALUES(vkx::from_host(std::vector<bool>{true, false}), true, false);
  CHECK_VALUES(vkx::from_host<float>({1, 2}), 1, 2);
  CHECK_EQ(vkx::from_host({7.0F}, {}).rank(), 0);
  CHECK_REFUSES(vkx::from_host(values, {3}), vkx::shape_error, "4 values do not fill shape (3,)");
}

DEVICE_TEST("the filled and the evenly spaced tensors") {
  CHECK_VALUES(vkx::zeros<float>({2}), 0, 0);
  CHECK_VALUES(vkx::ones<bool>({3}), true, true, true);
  CHECK_VALUES(vkx::full<float>({}, 2.5), 2.5F);
  CHECK_VALUES(vkx::eye<float>(2), 1, 0, 0, 1);
  CHECK_VALUES(vkx::arange<float>(1, 2, 0.25), 1, 1.25F, 1.5F, 1.75F);
  CHECK_VALUES(vkx::arange<int>(5, -1, -2), 5, 3, 1);
  CHECK_VALUES(vkx::arange<std::uint8_t>(0, 256, 255), 0, 255);
  CHECK_EQ(vkx::arange<float>(3, 1, 1).size(), 0);
  CHECK_VALUES(vkx::linspace<float>(0, 1, 5), 0, 0.25F, 0.5F, 0.75F, 1);
  CHECK_VALUES(vkx::linspace<float>(3, 9, 1), 3);
  const auto model = vkx::empty<float>({1, 2}) > 0;
  CHECK_VALUES(vkx::zeros_like(model), false, false);
  CHECK_EQ(vkx::ones_like(model).shape(), shape{1, 2});
  CHECK_EQ(vkx::empty_like(model).device(), dev);
  CHECK_REFUSES(vkx::arange<float>(0, 1, 0), vkx::value_error, "step is zero");
  CHECK_REFUSES(vkx::arange<float>(0, test::inf, 1), vkx::value_error, "finite");
}

DEVICE_TEST("impossible sizes are refused") {
  CHECK_REFUSES(vkx::empty<float>({2, -1}), vkx::shape_error, "negative extent");
  CHECK_REFUSES(vkx::empty<float>({1LL << 40, 1LL << 40}), vkx::shape_error, "overflows");
  CHECK_REFUSES(vkx::empty<float>({1LL << 40, 0, 1LL << 40}), vkx::shape_error, "overflows");
  CHECK_REFUSES(vkx::empty<float>({1LL << 50}), vkx::out_of_memory, "4503599627370496 bytes");
  const auto tall = vkx::zeros<float>({1}).broadcast_to({1LL << 40, 1});
  CHECK_REFUSES(tall + tall.transpose(), vkx::shape_error, "overflows");
}

DEVICE_TEST("copies share, clone copies, and = rebinds") {
  const tensor<float> a = {1, 2};
  tensor<float> shared = a;
  const tensor<float> cloned = a.clone();
  shared.assign(5);
  CHECK_VALUES(a, 5, 5);
  CHECK_VALUES(cloned, 1, 2);
  shared = shared + 1;
  CHECK_VALUES(shared, 6, 6);
  CHECK_VALUES(a, 5, 5);
  vkx::eval(a).assign(7);
  CHECK_VALUES(a, 7, 7);
  static_assert(!std::is_assignable_v<tensor<float>, const tensor<float>&>);
}

DEVICE_TEST("values reach the host and other devices") {
  const auto t = vkx::arange<float>(6).reshape({2, 3}).transpose();
  std::array<float, 6> out{};
  (t + 1).copy_to(out);
  CHECK(out == std::array<float, 6>{1, 4, 2, 5, 3, 6});
  CHECK_EQ(t.slice(2, 1).item(), 5);
  CHECK_VALUES(t.to(vkx::cpu()).to(dev), 0, 3, 1, 4, 2, 5);
  CHECK_EQ(t.to(vkx::cpu()).data()[0], 0);
  CHECK_REFUSES(t.item(), vkx::shape_error, "(3, 2)");
  CHECK_REFUSES(t.copy_to(std::span(out).first(5)), vkx::shape_error, "span has 5");
  if (!dev.is_cpu()) CHECK_REFUSES(t.data(), vkx::device_error, ".to(vkx::cpu())");
}

DEVICE_TEST("bytes_in_use follows the live tensors") {
  const auto before = dev.stats().bytes_in_use;
  {
    const auto view = vkx::zeros<float>({1000}).slice(range{0, 1});
    CHECK_EQ(dev.stats().bytes_in_use, before + 4000);
  }
  CHECK_EQ(dev.stats().bytes_in_use, before);
}

TEST_CASE("borrow shares the caller's memory") {
  std::array<float, 6> memory{0, 1, 2, 3, 4, 5};
  vkx::borrow(memory.data() + 4, {3}, {-2}) += 10;
  CHECK(memory == std::array<float, 6>{10, 1, 12, 3, 14, 5});
  CHECK_EQ(vkx::borrow(memory.data(), {2, 3}).data(), memory.data());

  const auto fixed = vkx::borrow(std::as_const(memory).data(), {6});
  CHECK_REFUSES(fixed.slice(0).assign(1), vkx::value_error, "read-only");
  CHECK_EQ(memory[0], 10);
  CHECK_REFUSES(vkx::borrow(memory.data(), {2, 3}, {1}), vkx::shape_error, "strides");
  CHECK_REFUSES(vkx::borrow(memory.data(), {3}, {1LL << 62}), vkx::shape_error, "overflow");
  CHECK_REFUSES(vkx::borrow(static_cast<float*>(nullptr), {1}), vkx::value_error, "null");
}

DEVICE_TEST("the message names the fault: memory, or a shape") {
  const vkx::tensor<float> v = {1, 2};
#ifndef VKX_SANITIZED  // a sanitizer's operator new ends the program instead of throwing
  CHECK_REFUSES(v.slice(0).broadcast_to({std::int64_t{1} << 56}).to_vector(), vkx::out_of_memory, "bytes");
#endif
  const vkx::tensor<float> empty;
  CHECK_REFUSES(empty += v, vkx::shape_error, "(0,)");
}
