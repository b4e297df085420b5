// The log-likelihood of samples under a Gaussian process, and its gradient in the kernel's parameters.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cmath>
#include <iostream>
#include <numbers>
#include <vkx/vkx.hpp>

TEST_CASE("the gradient agrees with the likelihood's own slope") {
  for (const vkx::device& dev : vkx::devices()) {
    constexpr int count = 80;
    const auto x = vkx::linspace<double>(0, 8, count, dev);
    const vkx::tensor<double> y = x * (8 - x) / 8;
    const vkx::tensor<double> squared_gaps = vkx::square(x - x.unsqueeze(1));
    const auto identity = vkx::eye<double>(count, dev);

    const auto log_likelihood = [&](auto length, auto noise) {
      const auto factor =
          vkx::cholesky(vkx::exp(-0.5 * squared_gaps / vkx::square(length)) + noise * identity);
      const auto whitened = vkx::solve_triangular(factor, y, vkx::lower);
      return -0.5 * (vkx::sum(vkx::square(whitened)) + count * std::log(2 * std::numbers::pi)) -
             vkx::sum(vkx::log(factor.diagonal()));
    };
    const auto at = [&](double value) { return vkx::full<double>({}, value, dev); };
    const auto [value, by_length, by_noise] = vkx::value_and_grad(log_likelihood, at(1.5), at(0.1));
    std::cout << dev.name() << ": log-likelihood " << value << ", by length " << by_length << ", by noise "
              << by_noise << '\n';

    const auto slope = [&](double length_step, double noise_step) {
      const double rise = log_likelihood(at(1.5 + length_step), at(0.1 + noise_step)).item() -
                          log_likelihood(at(1.5 - length_step), at(0.1 - noise_step)).item();
      return doctest::Approx(rise / (2 * (length_step + noise_step))).epsilon(1e-6);
    };
    CHECK_EQ(by_length.item(), slope(1e-5, 0));
    CHECK_EQ(by_noise.item(), slope(0, 1e-5));
  }
}
