// Solves the heat equation on a periodic square in one step: each Fourier mode decays on its own.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <iostream>
#include <numbers>
#include <vkx/vkx.hpp>

TEST_CASE("a Gaussian spreads as its closed form says") {
  constexpr int side = 240;
  constexpr double width = 24;
  constexpr double spacing = width / side;
  const auto x = vkx::arange<float>(side) * spacing - width / 2;
  const auto heat_kernel = [&](double time) {
    return vkx::exp(-(vkx::square(x) + vkx::square(x.unsqueeze(1))) / (4 * time)) /
           (4 * std::numbers::pi * time);
  };

  const auto across = 2 * std::numbers::pi * vkx::fft::rfftfreq<float>(side, spacing);
  const auto down = 2 * std::numbers::pi * vkx::fft::fftfreq<float>(side, spacing).unsqueeze(1);
  const auto decay = vkx::exp(-0.9 * (vkx::square(across) + vkx::square(down)));
  const vkx::tensor<float> later = vkx::fft::irfft2(vkx::fft::rfft2(heat_kernel(0.1)) * decay, side);

  const float error = (vkx::max(vkx::abs(later - heat_kernel(1))) / vkx::max(later)).item();
  std::cout << later.device().name() << ": off by " << error << " of the peak\n";
  CHECK_LT(error, 1e-5F);
}
