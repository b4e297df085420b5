// Fits y = a tanh(w x + b) to samples with Adam, on every device.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cmath>
#include <iostream>
#include <vkx/vkx.hpp>

#include "adam.hpp"

namespace {

auto model(const auto& parameters, const auto& x) {
  return parameters.slice(0) * vkx::tanh(parameters.slice(1) * x + parameters.slice(2));
}

}  // namespace

TEST_CASE("the loss falls to the variance of the noise") {
  for (const vkx::device& dev : vkx::devices()) {
    std::cout << dev.name() << '\n';
    // Each x is measured twice, 0.1 too high and 0.1 too low, so no model can get the loss below 0.01.
    const auto x = vkx::linspace<float>(-2, 2, 512, dev);
    const auto truth = vkx::from_host({2.0F, 1.5F, -0.5F}, dev);
    const vkx::tensor<float> measured = model(truth, x) + vkx::from_host({0.1F, -0.1F}, {2, 1}, dev);
    const auto loss = [&](auto p) { return vkx::mean(vkx::square(model(p, x) - measured)); };

    const auto parameters = vkx::from_host({1.0F, 1.0F, 0.0F}, dev);
    example::adam optimiser(parameters);
    const auto bytes_before = dev.stats().bytes_in_use;
    for (int step = 0; step < 300; ++step) {
      const auto [value, gradient] = vkx::value_and_grad(loss, parameters);
      if (step % 50 == 0) std::cout << "  step " << step << ": loss " << value << '\n';
      optimiser.step(gradient);
    }
    CHECK_EQ(dev.stats().bytes_in_use, bytes_before);

    std::cout << "  a, w, b = " << parameters << '\n';
    CHECK(std::abs(loss(parameters).item() - 0.01) < 1e-6);
    CHECK(vkx::max(vkx::abs(parameters - truth)).item() < 1e-3);
  }
}
