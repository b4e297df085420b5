// Fits a residual network whose depth is read at run time: set DEPTH to change it.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cstdlib>
#include <iostream>
#include <string>
#include <vector>
#include <vkx/vkx.hpp>

#include "adam.hpp"

namespace {

using value = vkx::lazy<float>;

/// `x` is [samples, width], and `weights` is [width, width].
value layer(const value& x, const value& weights, const value& bias) {
  return x + 0.5F * vkx::tanh(vkx::matmul(x, weights) + bias);
}

value network(value x, const std::vector<value>& parameters) {
  for (std::size_t i = 0; i < parameters.size(); i += 2) x = layer(x, parameters[i], parameters[i + 1]);
  return vkx::mean(x, -1);
}

}  // namespace

TEST_CASE("a deep network learns a sine") {
  const char* const chosen = std::getenv("DEPTH");
  const int depth = chosen != nullptr ? std::stoi(chosen) : 6;
  constexpr int width = 8;
  for (const vkx::device& dev : vkx::devices()) {
    const auto x = vkx::linspace<float>(-1, 1, 64, dev);
    const auto loss = [&](const std::vector<value>& parameters) {
      return vkx::mean(
          vkx::square(network(x.unsqueeze(1).broadcast_to({64, width}), parameters) - vkx::sin(4 * x)));
    };
    std::vector<vkx::tensor<float>> parameters;
    for (int i = 0; i < depth; ++i) {
      parameters.emplace_back(0.3F *
                              vkx::random::normal<float>({width, width}, static_cast<std::uint64_t>(i), dev));
      parameters.push_back(vkx::zeros<float>({width}, dev));
    }
    std::vector<example::adam> optimisers(parameters.begin(), parameters.end());

    std::cout << dev.name() << ", " << depth << " layers\n";
    for (int step = 0; step <= 100; ++step) {
      const auto [error, slopes] = vkx::value_and_grad(loss, parameters);
      if (step % 25 == 0) std::cout << "  step " << step << ": loss " << error << '\n';
      for (std::size_t i = 0; i < slopes.size(); ++i) optimisers[i].step(slopes[i]);
      if (step == 100) CHECK_LT(error.item(), 0.01);
    }
  }
}
