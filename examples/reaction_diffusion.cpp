// Grows a Gray-Scott pattern on a periodic grid, at one dispatch a step, and writes reaction_diffusion.pgm.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <iostream>
#include <utility>
#include <vkx/vkx.hpp>

#include "picture.hpp"

namespace {

using field = vkx::tensor<float>;

auto laplacian(const field& f) {
  using vkx::roll;
  return roll(f, 1, 0) + roll(f, -1, 0) + roll(f, 1, 1) + roll(f, -1, 1) - 4 * f;
}

struct chemicals {
  field u;
  field v;

  /// One kernel. Writing into other tensors than it reads saves a temporary.
  void advance_from(const chemicals& old) const {
    constexpr double feed = 0.055;
    constexpr double kill = 0.062;
    const auto reaction = old.u * vkx::square(old.v);
    vkx::tie(u, v).assign(old.u + 0.2 * laplacian(old.u) - reaction + feed * (1 - old.u),
                          old.v + 0.1 * laplacian(old.v) + reaction - (feed + kill) * old.v);
  }
};

}  // namespace

TEST_CASE("a spot in one corner grows across the edges") {
  constexpr int side = 192;
  constexpr int steps = 8000;
  chemicals now{vkx::ones<float>({side, side}), vkx::zeros<float>({side, side})};
  chemicals next{vkx::empty_like(now.u), vkx::empty_like(now.v)};
  now.v.slice(vkx::range{0, 12}, vkx::range{0, 12}).assign(vkx::random::uniform<float>({12, 12}, 1));
  const auto covered = [](const field& v) { return vkx::mean(v > 0.1).item(); };

  const vkx::device dev = now.u.device();
  std::cout << side << " x " << side << " on " << dev.name() << '\n';
  for (int done = 0; done < steps;) {
    const auto before = dev.stats().dispatches;
    for (int step = 0; step < 1000; ++step, ++done) {
      next.advance_from(now);
      std::swap(now, next);
    }
    CHECK_EQ(dev.stats().dispatches - before, 1000);
    // Only this waits for the device.
    std::cout << "step " << done << " of " << steps << ": " << 100 * covered(now.v) << "% covered"
              << std::endl;
  }
  example::save_picture("reaction_diffusion.pgm", now.v);

  const vkx::range far_quarter{.start = -side / 4};
  CHECK(covered(now.v.slice(far_quarter, far_quarter)) > 0.3);
}
