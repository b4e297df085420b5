// Draws the Mandelbrot set in one kernel, whose loop each pixel leaves on its own, and writes mandelbrot.pgm.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <iostream>
#include <vkx/vkx.hpp>

#include "picture.hpp"

TEST_CASE("the set has its known area") {
  constexpr int limit = 1000;
  const auto escape = [](auto c) {
    return std::get<1>(vkx::while_loop([](auto z, auto) { return vkx::abs(z) <= 2; },
                                       [&](auto z, auto turns) {
                                         return std::tuple{z * z + c, turns + 1};
                                       },
                                       limit, c, 0));
  };
  const auto [x, y] =
      vkx::meshgrid(vkx::linspace<float>(-2.3, 0.9, 640), vkx::linspace<float>(-1.2, 1.2, 480));
  const vkx::tensor<int> turns = vkx::map(escape, vkx::make_complex(x, y));
  example::save_picture("mandelbrot.pgm", vkx::where(turns == limit, 0,
                                                     vkx::log1p(vkx::cast<float>(vkx::minimum(turns, 100)))));

  const double area =
      static_cast<double>(vkx::count_nonzero(turns == limit).item()) * (3.2 / 639) * (2.4 / 479);
  std::cout << turns.device().name() << ": an area of " << area << '\n';
  CHECK_EQ(area, doctest::Approx(1.5066).epsilon(0.005));
}
