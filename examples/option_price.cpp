// Prices a European call by Monte Carlo, and differentiates the price for its delta. No path is ever stored.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cmath>
#include <iostream>
#include <numbers>
#include <vkx/vkx.hpp>

namespace {

constexpr double spot = 100;
constexpr double strike = 105;
constexpr double rate = 0.03;
constexpr double volatility = 0.2;
constexpr double years = 1;

struct quote {
  double price;
  double delta;
};

quote black_scholes() {
  const auto below = [](double z) { return std::erfc(-z / std::numbers::sqrt2) / 2; };
  const double spread = volatility * std::sqrt(years);
  const double d1 = (std::log(spot / strike) + rate * years) / spread + spread / 2;
  return {spot * below(d1) - strike * std::exp(-rate * years) * below(d1 - spread), below(d1)};
}

quote monte_carlo(int paths, const vkx::device& dev) {
  const auto shock = vkx::random::normal<float>({paths}, 1, dev);
  const auto growth =
      vkx::exp((rate - volatility * volatility / 2) * years + volatility * std::sqrt(years) * shock);
  const auto price_at = [&](auto start) {
    return vkx::mean(std::exp(-rate * years) * vkx::relu(start * growth - strike));
  };
  const auto [price, delta] = vkx::value_and_grad(price_at, vkx::full<float>({}, spot, dev));
  return {price.item(), delta.item()};
}

}  // namespace

TEST_CASE("the estimates agree with the closed form") {
  constexpr int paths = 1 << 22;
  const quote exact = black_scholes();
  std::cout << "price " << exact.price << ", delta " << exact.delta << " by Black-Scholes\n";
  for (const vkx::device& dev : vkx::devices()) {
    const quote estimate = monte_carlo(paths, dev);
    std::cout << "price " << estimate.price << ", delta " << estimate.delta << " on " << dev.name() << '\n';
    // Four standard errors: one path's payoff has a deviation of 12.5, and its delta one of 0.6.
    CHECK(std::abs(estimate.price - exact.price) < 4 * 12.5 / std::sqrt(paths));
    CHECK(std::abs(estimate.delta - exact.delta) < 4 * 0.6 / std::sqrt(paths));
  }
}
