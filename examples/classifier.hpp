// Points on three spirals, and a small network that learns to tell which one a point is on.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>
#include <vector>
#include <vkx/vkx.hpp>

namespace example {

using value = vkx::lazy<float>;
using tensors = std::vector<vkx::tensor<float>>;

inline constexpr int classes = 3;

struct samples {
  vkx::tensor<float> points;  ///< [count, 2]
  vkx::tensor<int> labels;

  samples part(const vkx::range& some) const { return {points.slice(some), labels.slice(some)}; }
};

inline samples spirals(int count, std::uint64_t seed, const vkx::device& dev) {
  const vkx::tensor<int> labels = vkx::arange<int>(count, dev) % classes;
  const auto radius = 0.1F + vkx::random::uniform<float>({count}, seed, dev);
  const auto angle = 4 * radius + 2 * std::numbers::pi / classes * vkx::cast<float>(labels) +
                     0.25F * vkx::random::normal<float>({count}, seed + 1, dev);
  return {vkx::stack({vkx::eval(radius * vkx::cos(angle)), vkx::eval(radius * vkx::sin(angle))}, 1), labels};
}

/// The weights and then the bias of each layer.
inline tensors initial_parameters(const vkx::device& dev) {
  tensors parameters;
  int inputs = 2;
  for (const int outputs : {32, 32, classes}) {
    parameters.emplace_back(vkx::random::normal<float>({inputs, outputs}, parameters.size(), dev) /
                            std::sqrt(inputs));
    parameters.push_back(vkx::zeros<float>({outputs}, dev));
    inputs = outputs;
  }
  return parameters;
}

/// Each layer is one kernel: the bias and the tanh run inside the product.
inline value scores(value x, const std::vector<value>& parameters) {
  for (std::size_t i = 0; i + 2 < parameters.size(); i += 2)
    x = vkx::tanh(vkx::matmul(x, parameters[i]) + parameters[i + 1]);
  return vkx::matmul(x, parameters[parameters.size() - 2]) + parameters.back();
}

/// The cross-entropy, summed over the samples.
inline value total_loss(const samples& given, const std::vector<value>& parameters) {
  const value all = scores(given.points, parameters);
  const auto is_right = given.labels.unsqueeze(1) == vkx::arange<int>(classes, all.device());
  return vkx::sum(vkx::logsumexp(all, 1)) - vkx::sum(vkx::where(is_right, all, 0));
}

inline double accuracy(const samples& given, const tensors& parameters) {
  const value all = scores(given.points, {parameters.begin(), parameters.end()});
  return vkx::mean(vkx::cast<float>(vkx::cast<int>(vkx::argmax(all, 1)) == given.labels)).item();
}

}  // namespace example
