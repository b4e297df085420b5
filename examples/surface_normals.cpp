// The normals of a scanned surface. At each of a million points, the direction in which the neighbours spread
// least is the first eigenvector of their covariance.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <iostream>
#include <vkx/vkx.hpp>

using vkx::range;
using array = vkx::tensor<float>;

namespace {

/// [rows, columns, 3] to a 3 x 3 matrix for each inner point, over itself and the eight round it.
array covariances(const array& points) {
  const array patches = vkx::sliding_window(vkx::sliding_window(points, 3, 0), 3, 1).reshape({-1, 3, 9});
  const array offsets = patches - vkx::mean(patches, -1, vkx::keepdims);
  return vkx::matmul(offsets, offsets.matrix_transpose()) / 9;
}

}  // namespace

TEST_CASE("the normals of a sphere point away from its centre") {
  constexpr int side = 1002;
  const auto across = vkx::linspace<float>(-0.5, 0.5, side);
  const array x = across.broadcast_to({side, side});
  const array y = x.transpose();
  const array points = vkx::stack({x, y, vkx::eval(vkx::sqrt(1 - x * x - y * y))}, -1);

  const array normals = vkx::eigh(covariances(points)).eigenvectors.slice(vkx::ellipsis, 0);

  const array centres = points.slice(range{1, -1}, range{1, -1}).reshape({-1, 3});
  const float worst = vkx::max(vkx::vector_norm(vkx::cross(normals, centres), -1)).item();
  std::cout << normals.device().name() << ": " << normals.shape()[0] << " normals, off by at most " << worst
            << " radians\n";
  CHECK_LT(worst, 1e-3F);
}
