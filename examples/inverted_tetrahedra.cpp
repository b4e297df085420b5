// Finds the inverted tetrahedra in a mesh of a million, on the default device.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cstdint>
#include <iostream>
#include <vector>
#include <vkx/vkx.hpp>

namespace {

using vkx::range;
using vkx::tensor;

struct mesh {
  tensor<float> points;        // [point, xyz]
  tensor<std::int32_t> cells;  // [cell, 4 points]
};

/// A block of n x n x n cubes, each cut into six tetrahedra around its diagonal,
/// with its points shaken a little.
mesh make_block(int n) {
  const auto steps = vkx::arange<float>(n + 1);
  const auto along = [&](const vkx::shape& axis) {
    return steps.reshape(axis).broadcast_to({n + 1, n + 1, n + 1});
  };
  const auto grid =
      vkx::stack({along({-1, 1, 1}), along({1, -1, 1}), along({1, 1, -1})}, -1).reshape({-1, 3});

  const int x = (n + 1) * (n + 1);
  const int y = n + 1;
  const int z = 1;
  const int far = x + y + z;
  const tensor<std::int32_t> in_cube = {{0, x, x + y, far}, {0, x + y, y, far}, {0, y, y + z, far},
                                        {0, y + z, z, far}, {0, z, z + x, far}, {0, z + x, x, far}};
  const auto numbers = vkx::arange<std::int32_t>(grid.shape()[0]).reshape({n + 1, n + 1, n + 1, 1, 1});
  const tensor<std::int32_t> cells = numbers.slice(range{0, n}, range{0, n}, range{0, n}) + in_cube;
  return {grid + 0.1 * vkx::random::uniform<float>(grid.shape(), 1), cells.reshape({-1, 4})};
}

/// Six times each cell's signed volume. The corners are never stored: `take` is fused into the subtraction.
auto volumes(const mesh& m) {
  const auto corners = vkx::take(m.points, m.cells, 0);  // [cell, 4, xyz]
  return vkx::det(corners.slice(range{}, range{1, 4}) - corners.slice(range{}, range{0, 1}));
}

}  // namespace

TEST_CASE("the cells that were turned inside out are found") {
  const mesh block = make_block(55);
  const std::vector<std::int64_t> spoiled = {7, 123'456, 998'249};
  for (const std::int64_t cell : spoiled) {
    const auto two_corners = block.cells.slice(cell, range{0, 2});
    two_corners.assign(vkx::roll(two_corners, 1, 0));
  }

  const auto inverted = vkx::nonzero(volumes(block) <= 0).slice(0);
  std::cout << "of " << block.cells.shape()[0] << " tetrahedra on " << inverted.device().name()
            << ", these are inverted: " << inverted << "\ntheir points:\n"
            << vkx::take(block.cells, inverted, 0) << '\n';
  CHECK(inverted.to_vector() == spoiled);
}
