#include <map>
#include <random>

#include "tests/support/test.hpp"

using vkx::coo;
using vkx::csr;

using vkx::tensor;

DEVICE_TEST("the constructors sort, add up duplicates and keep stored zeros") {
  const coo<float> s({{1, 0, 1, 1, 0}, {2, 1, 2, 2, 0}}, {3, 0, -1, -4, -0.0F}, {2, 3});
  CHECK_EQ(s.nnz(), 3);
  CHECK_EQ(s.device(), dev);
  CHECK_VALUES(s.indices(), 0, 0, 1, 0, 1, 2);
  CHECK_VALUES(s.values(), -0.0F, 0, -2);
  CHECK_VALUES(vkx::abs(s).values(), 0, 0, 2);
  CHECK_EQ((std::ostringstream() << s).str(),
           "shape (2, 3), indices\n[[0 0 1]\n [0 1 2]]\nvalues\n[-0.  0. -2.]");

  const csr<float> t({0, 3, 3, 4}, {2, 0, 2, 1}, {1, 2, 3, 4}, {3, 3});
  CHECK_VALUES(t.row_offsets(), 0, 2, 2, 3);
  CHECK_VALUES(t.columns(), 0, 2, 1);
  CHECK_VALUES(vkx::to_dense(t.to(vkx::cpu()).to(dev)), 2, 0, 4, 0, 0, 0, 0, 4, 0);
  CHECK_REFUSES(t.columns().assign(t.columns().slice(0)), vkx::value_error, "read-only");
}

DEVICE_TEST("random places come out as a map would order and add them") {
  std::mt19937_64 random(1);
  for (const std::int64_t extent : {std::int64_t{3}, std::int64_t{5000}, std::int64_t{1} << 57}) {
    constexpr std::size_t count = 3000;
    std::vector<std::int64_t> indices(2 * count);
    for (std::int64_t& index : indices)
      index = static_cast<std::int64_t>(random() % 61) * (extent / 61 + 1) % extent;
    std::map<std::array<std::int64_t, 2>, int> expected;
    for (std::size_t i = 0; i < count; ++i) expected[{indices[i], indices[count + i]}] += static_cast<int>(i);
    const coo<int> s(vkx::from_host(indices, {2, count}), vkx::arange<int>(count), {extent, extent});
    std::vector<std::int64_t> places;
    std::vector<int> sums;
    for (const auto& [place, sum] : expected) {
      places.insert(places.end(), place.begin(), place.end());
      sums.push_back(sum);
    }
    CHECK(s.indices().transpose().to_vector() == places);
    CHECK(s.values().to_vector() == sums);
  }
}

DEVICE_TEST("conversions keep the values, of any width") {
  const tensor<std::uint8_t> dense = {{0, 7, 0}, {9, 0, 200}};
  const csr<std::uint8_t> rows = vkx::to_csr(dense.transpose());
  CHECK_VALUES(rows.row_offsets(), 0, 1, 2, 3);
  CHECK_VALUES(vkx::to_coo(rows).indices(), 0, 1, 2, 1, 0, 1);
  CHECK_VALUES(vkx::to_dense(rows), 0, 9, 7, 0, 0, 200);
  CHECK_VALUES(vkx::to_coo(tensor<float>{{{0, test::nan}}, {{-0.0F, 0}}}).indices(), 0, 0, 1);
  CHECK_VALUES(vkx::to_dense(vkx::to_coo(vkx::full<float>({}, 4))), 4);
  CHECK_VALUES(vkx::to_dense(vkx::to_csr(vkx::zeros<float>({1, 2}))), 0, 0);
}

DEVICE_TEST("sparse with sparse, whether or not the patterns agree") {
  const auto s = vkx::to_csr(tensor<float>{{1, 0, 2}, {0, 3, 0}});
  const auto t = vkx::to_coo(tensor<float>{{10, 20, 0}, {0, 30, test::inf}});
  const csr<float> difference = s - t;
  CHECK_VALUES(difference.values(), -9, -20, 2, -27, -test::inf);
  CHECK_VALUES((s * t).values(), 10, 90);
  CHECK_VALUES((s * t).columns(), 0, 1);
  CHECK_VALUES((s - s).values(), 0, 0, 0);
  CHECK_VALUES((s - vkx::to_coo(vkx::zeros<float>({2, 3}))).values(), 1, 2, 3);
  CHECK_VALUES((tensor<float>{2, 3, 4} * s).values(), 2, 8, 9);
  CHECK_REFUSES(s - vkx::to_coo(vkx::eye<float>(2)), vkx::shape_error, "(2, 3) and (2, 2) differ");
  CHECK_REFUSES(vkx::eye<float>(2) * s, vkx::shape_error, "does not broadcast to the sparse shape (2, 3)");
  CHECK_EQ(dev.stats().cpu_fallbacks, 0);
}

DEVICE_TEST("work follows the stored values, not the dense size") {
  constexpr std::int64_t billion = 1'000'000'000;
  const auto falling = vkx::arange<std::int64_t>(billion - 1, -1, -billion / 1000).broadcast_to({3, 1000});
  const coo<float> s(falling, vkx::arange<float>(1000), {billion, billion, billion});
  CHECK_EQ(s.values().slice(0).item(), 999);
  CHECK_VALUES(vkx::sum(s - s * s + s * vkx::ones<float>({1, 1}).broadcast_to({billion, 1}) + s * s),
               999'000);
  CHECK_REFUSES(vkx::to_dense(s), vkx::shape_error, "overflows");
}

DEVICE_TEST("a dense operand may span several bindings") {
  const coo<float> ends({{0, 1, 1}, {5, 0, (1 << 24) + 99}}, {1, 2, 3}, {2, (1 << 24) + 100});
  const tensor<float> dense = vkx::to_dense(ends);
  CHECK_VALUES((ends * dense).values(), 1, 4, 9);
}

TEST_CASE("bad indices name their position") {
  vkx::set_default_device(vkx::cpu());
  CHECK_REFUSES(coo<float>({{0, 2}}, {1, 1}, {2}), vkx::value_error,
                "index 2 at position 1 is out of range on axis 0");
  CHECK_REFUSES(coo<float>({{0, 0}, {-1, 0}}, {1, 1}, {2, 2}), vkx::value_error, "index -1 at position 0");
  CHECK_REFUSES(coo<float>({{0, 1}}, {1, 1, 1}, {2}), vkx::shape_error,
                "the values must have shape (2,), not (3,)");
  CHECK_REFUSES(coo<float>({{0, 1}}, {1, 1}, {2, 2}), vkx::shape_error,
                "must have shape (2, nnz), not (1, 2)");
  CHECK_REFUSES(coo<float>({{0, 1}}, {1, 1}, {-2}), vkx::shape_error, "out of range");
  CHECK_REFUSES(csr<float>({0, 3, 2}, {0, 1}, {1, 1}, {2, 2}), vkx::value_error,
                "fall from 3 to 2 at position 2");
  CHECK_REFUSES(csr<float>({1, 2, 2}, {0, 1}, {1, 1}, {2, 2}), vkx::value_error, "position 0 must be 0");
  CHECK_REFUSES(csr<float>({0, 1, 1}, {0, 1}, {1, 1}, {2, 2}), vkx::value_error,
                "position 2 must be the number of values, 2");
  CHECK_REFUSES(csr<float>({0, 2}, {0, 1}, {1, 1}, {2, 2}), vkx::shape_error,
                "the row offsets must have shape (3,)");
  CHECK_REFUSES(csr<float>({0, 1, 2}, {0, 2}, {1, 1}, {2, 2}), vkx::value_error,
                "index 2 at position 1 is out of range on axis 1");
  const auto s = vkx::to_coo(tensor<float>{1, 0});
  CHECK_REFUSES(vkx::to_csr(s), vkx::shape_error, "not that of a matrix");
  CHECK_REFUSES(s.with_values(tensor<float>{1, 2}), vkx::shape_error, "must have shape (1,)");
  CHECK_REFUSES(vkx::pow(s, 0), vkx::value_error, "positive exponent");
}
