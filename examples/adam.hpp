// The Adam optimiser.
#pragma once

#include <cmath>
#include <vkx/vkx.hpp>

namespace example {

class adam {
 public:
  explicit adam(const vkx::tensor<float>& parameters)
      : parameters_(parameters), mean_(vkx::zeros_like(parameters)), power_(vkx::zeros_like(parameters)) {}

  /// One kernel updates the parameters and both running averages.
  void step(const vkx::tensor<float>& gradient) {
    ++steps_;
    const double rate = 0.05 * std::sqrt(1 - std::pow(0.999, steps_)) / (1 - std::pow(0.9, steps_));
    const auto mean = 0.9 * mean_ + 0.1 * gradient;
    const auto power = 0.999 * power_ + 0.001 * vkx::square(gradient);
    vkx::tie(parameters_, mean_, power_)
        .assign(parameters_ - rate * mean / (vkx::sqrt(power) + 1e-8), mean, power);
  }

 private:
  vkx::tensor<float> parameters_;
  vkx::tensor<float> mean_;
  vkx::tensor<float> power_;
  int steps_ = 0;
};

}  // namespace example
