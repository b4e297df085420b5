// take and roll.
#include "tests/support/test.hpp"

using vkx::range;
using vkx::roll;
using vkx::take;
using vkx::tensor;

namespace {

tensor<float> counting(const vkx::shape& extents) {
  return vkx::arange<float>(vkx::empty<bool>(extents).size()).reshape(extents);
}

/// How many dispatches or passes `work` takes, none of which may be a fallback.
std::int64_t passes_in(const vkx::device& dev, const std::function<void()>& work) {
  const vkx::device_stats before = dev.stats();
  work();
  CHECK_EQ(dev.stats().cpu_fallbacks, before.cpu_fallbacks);
  return dev.stats().dispatches - before.dispatches;
}

}  // namespace

DEVICE_TEST("roll moves elements up an axis, by any shift") {
  const auto x = counting({2, 3});
  CHECK_VALUES(roll(x, 1, 1), 2, 0, 1, 5, 3, 4);
  CHECK_VALUES(roll(x, -1, -1), 1, 2, 0, 4, 5, 3);
  CHECK_VALUES(roll(x, 7, 0), 3, 4, 5, 0, 1, 2);
  CHECK_VALUES(roll(x, std::numeric_limits<std::int64_t>::min(), 1), 2, 0, 1, 5, 3, 4);
  CHECK_VALUES(roll(x, 2), 4, 5, 0, 1, 2, 3);
  CHECK_VALUES(roll(x.transpose(), 1), 5, 0, 3, 1, 4, 2);
  CHECK_EQ(roll(counting({0, 3}), 1, 0).to_vector().size(), 0);
  CHECK_REFUSES(roll(x, 1, 2), vkx::shape_error, "roll: axis 2 is out of range");
}

DEVICE_TEST("take puts the axes of the indices in place of one axis") {
  const auto x = counting({2, 3});
  const tensor<int> indices = {{2, -3}, {-1, 1}};
  CHECK_EQ(take(x, indices, 1).shape(), vkx::shape{2, 2, 2});
  CHECK_VALUES(take(x, indices, 1), 2, 0, 2, 1, 5, 3, 5, 4);
  CHECK_VALUES(take(x, indices), 2, 3, 5, 1);
  CHECK_VALUES(take(x.transpose(), {1, -2}), 3, 2);
  CHECK_VALUES(take(x, {1, 1, 0}, 0), 3, 4, 5, 3, 4, 5, 0, 1, 2);
  CHECK_VALUES(take(x, indices.slice(0, 0), -1), 2, 5);
  CHECK_VALUES(take(x * 2 + x.slice(0), indices.slice(1) + 0, 0), 6, 9, 12, 6, 9, 12);
  CHECK_EQ(vkx::eval(take(x, vkx::empty<int>({0}), 1)).shape(), vkx::shape{2, 0});
  CHECK_EQ(vkx::eval(take(counting({0, 3}), indices, 1)).shape(), vkx::shape{0, 2, 2});
  CHECK_REFUSES(take(x, indices, 2), vkx::shape_error, "take: axis 2 is out of range");
  CHECK_REFUSES(take(counting({0, 3}), indices, 0), vkx::value_error, "every index is out of range");
  CHECK_REFUSES(take(counting({1, 1, 1, 1, 1, 1, 1, 1}), indices, 0), vkx::shape_error, "more than 8 axes");
  if (!dev.is_cpu())
    CHECK_REFUSES(take(x, indices.to(vkx::cpu()), 0), vkx::device_error, "different devices");
}

DEVICE_TEST("every size of element and of index moves as bits, on any device") {
  const auto check = [&]<class T, class Index>(T first, Index last) {
    const tensor<T> x = vkx::from_host(std::vector<T>{first, T(0), T(1), T(0), T(1)});
    const auto indices = vkx::from_host(std::vector<Index>{0, last, 1, 0, 2});
    std::vector<T> moved;
    passes_in(dev, [&] { moved = roll(take(x, indices, 0).unsqueeze(0), 3, 0).to_vector(); });
    CHECK(moved == std::vector<T>{first, T(1), T(0), first, T(1)});
    passes_in(dev, [&] { moved = roll(x, 1, 0).to_vector(); });
    CHECK(moved == std::vector<T>{T(1), first, T(0), T(1), T(0)});
  };
  check(std::int8_t{-7}, std::int8_t{-1});
  check(std::uint16_t{40'000}, std::uint8_t{4});
  check(0.1, std::int16_t{-1});
  check(std::int64_t{1} << 40, std::uint16_t{4});
  check(std::complex(0.1, 0.2), std::int64_t{-1});
  check(0.1F, std::uint32_t{4});
  check(0.1F, std::uint64_t{4});
  CHECK_VALUES(take(tensor<bool>{true, false}, {1, 0, 0}, 0), false, true, true);
  // A device without doubles hands these to the CPU.
  const tensor<double> x = tensor<double>{0.5, 1, 2, 4}.slice(range{.start = 1});
  CHECK_VALUES(take(x, {2, 0, 0}, 0) + roll(x, 1, 0), 8, 2, 3);
}

DEVICE_TEST("a bad index is refused by the next read, once") {
  const auto x = counting({3});
  const auto refuses = [&](auto index, const std::string& words) {
    CHECK_REFUSES(take(x, vkx::from_host({decltype(index){0}, index}), 0).to_vector(), vkx::value_error,
                  "take: index " + words + " is out of range for an axis of extent 3");
    CHECK_VALUES(x, 0, 1, 2);
  };
  refuses(3, "3");
  refuses(-4, "-4");
  refuses(std::int64_t{1} << 32, "4294967296");
  refuses(std::int64_t{-1} - (std::int64_t{1} << 32), "-4294967297");
  refuses(std::numeric_limits<std::int64_t>::min(), "-9223372036854775808");
  refuses(std::numeric_limits<std::uint64_t>::max(), "18446744073709551615");
  refuses(std::numeric_limits<std::uint32_t>::max(), "4294967295");

  const tensor<int> bad = {0, 5};
  CHECK_REFUSES(vkx::sum(take(x, bad, 0)).item(), vkx::value_error, "index 5");
  CHECK_REFUSES(take(x.slice(0).broadcast_to({3}), bad, 0).to_vector(), vkx::value_error, "index 5");
  CHECK_REFUSES((vkx::eval(take(x, bad, 0)), dev.synchronize()), vkx::value_error, "index 5");
  // What lies just past the indices is not one of them.
  CHECK_VALUES(take(x, tensor<int>{2, 1, 0, 99}.slice(range{0, 3}), 0), 2, 1, 0);
}

DEVICE_TEST("a bad index reads nothing outside the operand") {
  const auto inner = tensor<float>{7, 1, 1, 7}.slice(range{1, 3});
  const auto indices = vkx::zeros<int>({50'000});
  indices.slice(range{.start = -2}).assign(tensor<int>{2, -3});
  const auto y = vkx::zeros<float>({50'000});
  CHECK_REFUSES((y.assign(take(inner, indices, 0)), dev.synchronize()), vkx::value_error, "out of range");
  CHECK_VALUES(vkx::max(y), dev.is_cpu() ? 0.0F : 1.0F);  // the CPU refuses before it writes
}

DEVICE_TEST("the right side of an assignment sees the old values") {
  const auto u = counting({3, 2});
  u.assign(roll(u, 1, 0));
  CHECK_VALUES(u, 4, 5, 0, 1, 2, 3);
  u.assign(take(u, {2, 0, 0}, 0));
  CHECK_VALUES(u, 2, 3, 4, 5, 4, 5);
  const tensor<int> indices = {1, 2, 0};
  indices.assign(take(tensor<int>{2, 0, 1}, indices.slice(range{.step = -1}), 0));
  CHECK_VALUES(indices, 2, 1, 0);
}

DEVICE_TEST("a periodic stencil of two fields is one pass, for any shift") {
  const auto fields = counting({2, 2, 4, 8});  // the old ones, then the new
  const auto around = [](const auto& f, int by) {
    return roll(f, by, 0) + roll(f, -by, 0) + roll(f, by, 1) + roll(f, -by, 1);
  };
  const auto step = [&](int by) {
    vkx::tie(fields.slice(1, 0), fields.slice(1, 1))
        .assign(around(fields.slice(0, 0), by), around(fields.slice(0, 1), by));
  };
  step(3);
  const auto compiled = dev.stats().kernels_compiled;
  CHECK_EQ(passes_in(dev, [&] { step(1); }), 1);
  CHECK_EQ(dev.stats().kernels_compiled, compiled);
  CHECK_VALUES(fields.slice(1, range{}, 0, 0), 24 + 8 + 7 + 1, 24 + 8 + 7 + 1 + 4 * 32);
}

DEVICE_TEST("rolls of rolls, views and takes stay in their kernel") {
  const auto x = counting({3, 4});
  const tensor<int> rows = {2, 0};
  tensor<float> y;
  CHECK_EQ(passes_in(dev, [&] { y = roll(roll(roll(x, 3, 1), 1, 0), 2, 1).transpose(); }), 1);
  CHECK_VALUES(y.slice(0), 11, 3, 7);
  CHECK_EQ(passes_in(dev, [&] { y = take(roll(x, 1, 1).reshape({3, 2, 2}), rows, 0); }), 1);
  CHECK_VALUES(y, 11, 8, 9, 10, 3, 0, 1, 2);
  CHECK_EQ(passes_in(dev, [&] { y = vkx::sum(take(take(x, rows, 0), rows, 1), 1); }), 1);
  CHECK_VALUES(y, 18, 2);
}

DEVICE_TEST("any expression can be rolled or taken from, and used anywhere") {
  const auto noise = vkx::random::uniform<float>({3, 5}, 1);
  const tensor<float> stored = noise;
  CHECK_EQ(test::values_of(take(roll(noise, 2, 1), {2, 0}, 0)),
           test::values_of(take(roll(stored, 2, 1), {2, 0}, 0)));
  CHECK_EQ(test::values_of(take(roll(noise, 2, 1), {4}, 1)), test::values_of(stored.slice(range{}, 2)));

  const tensor<float> a = {{1, 2}, {4, 4}};
  CHECK_VALUES(vkx::det(roll(a, 1, 0)), 4);
  CHECK_VALUES(roll(vkx::sum(a, 0), 1, 0), 6, 5);
  CHECK_VALUES(vkx::to_dense(vkx::to_coo(a) * roll(a, 1, 1)), 2, 2, 16, 16);
  CHECK(vkx::glsl(take(a, {1}, 0)).find("checked_place") != std::string::npos);
}

DEVICE_TEST("operands that span more than a binding") {
  const auto wide = vkx::empty<float>({4, 1 << 24}).slice(range{}, range{0, 2});
  wide.assign(counting({4, 2}));
  tensor<float> y;
  passes_in(dev, [&] { y = roll(wide, 1, 0); });
  CHECK_VALUES(y, 6, 7, 0, 1, 2, 3, 4, 5);
  passes_in(dev, [&] { y = take(wide, {1, 0}, 1); });
  CHECK_VALUES(y, 1, 0, 3, 2, 5, 4, 7, 6);
  CHECK_VALUES(take(wide, {3, 0}, 0), 6, 7, 0, 1);
}

DEVICE_TEST("more look-ups and outputs than a minimal device can bind") {
  const auto x = counting({4, 3});
  const tensor<int> indices = {2, 0};
  const auto row = [&](int i) { return take(x.slice(i), indices, 0); };
  const auto [a, b, c] = vkx::eval(row(0) + row(1), row(2), row(3));
  CHECK_VALUES(vkx::stack({a, b, c}), 7, 3, 8, 6, 11, 9);
}
