// Adding and putting at indices, and counting.
#include "tests/support/test.hpp"

using vkx::tensor;
using longs = tensor<std::int64_t>;

DEVICE_TEST("known answers") {
  const tensor<float> x = {{1, 2, 3}, {4, 5, 6}};
  CHECK_VALUES(vkx::index_add(x, longs{-1, 0, 2}, x, 1), 3, 2, 7, 9, 5, 16);
  CHECK_VALUES(vkx::index_add(x, tensor<std::uint8_t>{1, 1}, 10, 0), 1, 2, 3, 24, 25, 26);
  CHECK_VALUES(vkx::index_add(x, vkx::zeros<int>({0}), 1, 0), 1, 2, 3, 4, 5, 6);
  CHECK_VALUES(vkx::index_add(-vkx::zeros<float>({3}), longs{1, 2, 2}, tensor<float>{-0.0F, 1, -1}, 0), -0.0F,
               -0.0F, 0);
  CHECK_VALUES(vkx::take_along_axis(x, longs{{2, 0}, {-1, 1}}, 1), 3, 1, 6, 5);
  CHECK_VALUES(vkx::take_along_axis(x + 1, longs{{1}}, 0), 5, 6, 7);
  CHECK_VALUES(vkx::put_along_axis(x, longs{{1, 1, 1}}, tensor<float>{7, 8, 9}, 1), 1, 9, 3, 4, 9, 6);
  CHECK_VALUES(vkx::put_along_axis(x, vkx::zeros<int>({2, 0}), 0, 1), 1, 2, 3, 4, 5, 6);
  CHECK_VALUES(vkx::bincount(tensor<int>{{3, 0}, {3, 3}}, 5), 1, 0, 0, 3, 0);
  CHECK_VALUES(vkx::histogram(tensor<float>{0, 1, 1.5F, 2, 3, 3.5F, -1, test::nan}, 3, 0, 3), 1, 2, 2);
  CHECK_VALUES(vkx::count_nonzero(x > 2, 1), 1, 3);
}

DEVICE_TEST("a value on an edge goes in the bin that starts there") {
  const auto edges = vkx::linspace<float>(-0.7, 1.9, 1001);
  CHECK(vkx::allclose(vkx::cast<float>(vkx::histogram(edges.slice(vkx::range{0, -1}), 1000, -0.7, 1.9)), 1));
}

DEVICE_TEST("repeats add up accurately, in every shape") {
  const auto turns = vkx::arange<int>(1000000) % 2 * 2;
  const auto sums = vkx::index_add(vkx::zeros<float>({3}), turns, 0.1F, 0);
  CHECK(vkx::allclose(sums, tensor<float>{50000, 0, 50000}, 4e-7));
  CHECK(vkx::allclose(vkx::index_add(vkx::zeros<double>({3}), turns, 0.1, 0), tensor<double>{50000, 0, 50000},
                      1e-15));
  for (const vkx::shape& sizes : {vkx::shape{3, 7, 100, 5}, {1, 5000, 777, 40}, {1, 300, 70000, 1}}) {
    const std::int64_t extent = sizes[1];
    const std::int64_t count = sizes[2];
    const std::int64_t after = sizes[3];
    const tensor<int> at = vkx::random::integers<int>({count}, -extent, extent, 1);
    const tensor<int> updates = vkx::random::integers<int>({sizes[0], count, after}, -99, 99, 2);
    const std::vector<int> places = at.to_vector();
    std::vector<int> expected(static_cast<std::size_t>(sizes[0] * extent * after));
    for (std::int64_t i = 0; const int update : updates.to_vector()) {
      expected[(i / after / count * extent + (places[i / after % count] + extent) % extent) * after +
               i % after] += update;
      ++i;
    }
    CHECK(vkx::index_add(vkx::zeros<int>({sizes[0], extent, after}), at, updates, 1).to_vector() == expected);
  }
}

DEVICE_TEST("gradients") {
  const tensor<float> x = {1, 2, 3};
  const longs at = {2, 0, 2};
  const auto [base, added] = vkx::grad([&](auto e, auto u) { return vkx::index_add(e, at, u, 0) * x; }, x, x);
  CHECK_VALUES(base, 1, 2, 3);
  CHECK_VALUES(added, 3, 1, 3);
  const auto [kept, put] =
      vkx::grad([&](auto e, auto u) { return vkx::put_along_axis(e, at, u, 0) * x; }, x, x);
  CHECK_VALUES(kept, 0, 2, 0);
  CHECK_VALUES(put, 0, 1, 3);
  using value = vkx::lazy<float>;
  const auto squares = [&](const value& e) -> value { return vkx::square(vkx::take_along_axis(e, at, 0)); };
  CHECK_VALUES(std::get<0>(vkx::grad([&](const value& e) { return std::get<0>(vkx::grad(squares, e)); }, x)),
               2, 0, 4);
}

DEVICE_TEST("bad indices and shapes") {
  const tensor<float> x = {1, 2, 3};
  CHECK_REFUSES(vkx::index_add(x, longs{3}, 1, 0).to_vector(), vkx::value_error, "index 3 is out of range");
  CHECK_REFUSES(vkx::put_along_axis(x, longs{-4}, 1, 0).to_vector(), vkx::value_error,
                "index -4 is out of range");
  CHECK_REFUSES(vkx::index_add(x, longs{0, 1}, x, 0), vkx::shape_error, "does not broadcast to (2,)");
  CHECK_REFUSES(vkx::take_along_axis(x, longs{{0}}, 0), vkx::shape_error, "as many axes");
  CHECK_REFUSES(vkx::histogram(x, 2, 1, 1), vkx::value_error, "low below high");
}
