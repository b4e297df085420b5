// Finds clusters by k-means. No point leaves the device: only whether anything has changed does.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <iostream>
#include <vkx/vkx.hpp>

using array = vkx::tensor<float>;

namespace {

/// [points, centres]
auto squared_distances(const array& points, const array& centres) {
  return vkx::sum(vkx::square(points.unsqueeze(1) - centres), -1);
}

/// Each is the point that lies furthest from those before it.
array first_centres(const array& points, int count) {
  array centres = points.slice(vkx::range{0, 1});
  while (centres.shape()[0] < count) {
    const auto furthest = vkx::argmax(vkx::min(squared_distances(points, centres), 1), vkx::keepdims);
    centres = vkx::concat<float>({centres, vkx::take(points, furthest, 0)});
  }
  return centres;
}

array k_means(const array& points, int count) {
  array centres = first_centres(points, count);
  for (int round = 1; round <= 100; ++round) {
    const auto nearest = vkx::eval(vkx::argmin(squared_distances(points, centres), 1));
    const auto members = vkx::cast<float>(vkx::bincount(nearest, count)).unsqueeze(1);
    const auto sums = vkx::index_add(vkx::zeros_like(centres), nearest, points, 0);
    const array moved = vkx::where(members > 0, sums / members, centres);
    const bool has_settled = vkx::allclose(moved, centres);
    centres = moved;
    std::cout << "round " << round << (has_settled ? ": settled\n" : ": moved\n");
    if (has_settled) break;
  }
  return centres;
}

}  // namespace

TEST_CASE("the centres of four clouds are found") {
  const array truth = {{-9, 0}, {-2, 8}, {3, -7}, {10, 3}};
  const array points = vkx::take(truth, vkx::random::integers<int>({100000}, 0, 4, 1), 0) +
                       vkx::random::normal<float>({100000, 2}, 2);

  const array centres = k_means(points, 4);

  const array left_to_right = vkx::take(centres, vkx::argsort(centres.slice(vkx::ellipsis, 0)), 0);
  std::cout << left_to_right << '\n';
  CHECK(vkx::allclose(left_to_right, truth, 0, 0.03));
}
