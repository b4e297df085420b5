// Finds the shape of a soap film between two rings by Newton's method. Each step solves with the Hessian by
// conjugate gradients, which need only its product with a vector: a gradient of the gradient.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cmath>
#include <iostream>
#include <vkx/vkx.hpp>

namespace {

using tensor = vkx::tensor<float>;
using value = vkx::lazy<float>;
using vkx::range;

constexpr int points = 15;
constexpr float spacing = 1.0F / (points + 1);

/// The area, over 2 pi, of the surface with these radii between two rings at -1/2 and 1/2.
value area(const value& radii) {
  const value ring = vkx::full<float>({1}, std::cosh(0.5), radii.device());
  const value all = vkx::concat({ring, radii, ring});
  const value left = all.slice(range{.stop = -1});
  const value right = all.slice(range{.start = 1});
  return vkx::sum((left + right) / 2 * vkx::hypot(right - left, spacing));
}

value gradient(const value& radii) { return std::get<0>(vkx::grad(area, radii)); }

tensor hessian_times(const tensor& direction, const tensor& radii) {
  return std::get<0>(vkx::vjp(gradient, direction, radii));
}

tensor newton_step(const tensor& radii) {
  tensor step = vkx::zeros_like(radii);
  tensor residual = -gradient(radii);
  tensor direction = residual;
  for (int i = 0; i < points; ++i) {
    const float size = vkx::vecdot(residual, residual).item();
    if (size < 1e-12F) break;
    const tensor bent = hessian_times(direction, radii);
    const float length = size / vkx::vecdot(direction, bent).item();
    step = step + length * direction;
    residual = residual - length * bent;
    direction = residual + vkx::vecdot(residual, residual).item() / size * direction;
  }
  return step;
}

}  // namespace

TEST_CASE("the film is a catenoid") {
  for (const vkx::device& dev : vkx::devices()) {
    const tensor radii = vkx::full<float>({points}, std::cosh(0.5), dev);
    for (int step = 0; step < 4; ++step) radii += newton_step(radii);
    std::cout << dev.name() << ": the waist has a radius of " << radii.slice(points / 2) << '\n';
    const auto places = vkx::linspace<float>(spacing - 0.5, 0.5 - spacing, points, dev);
    CHECK_LT(vkx::max(vkx::abs(radii - vkx::cosh(places))).item(), 2e-4);
  }
}
