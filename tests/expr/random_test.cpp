#include <algorithm>
#include <array>

#include "tests/support/op_table.hpp"

using vkx::range;
using vkx::random::normal;
using vkx::random::uniform;

namespace {

using block = std::array<std::uint32_t, 4>;

block philox(const block& counter, std::uint32_t key_low, std::uint32_t key_high) {
  const auto words = vkx::detail::math::philox<vkx::detail::single<std::uint32_t>>(
      {counter[0], counter[1], counter[2], counter[3]}, {key_low, key_high});
  return {words[0].raw, words[1].raw, words[2].raw, words[3].raw};
}

template <class T>
std::vector<double> doubles(const vkx::tensor<T>& values) {
  const std::vector<T> on_host = values.to_vector();
  return {on_host.begin(), on_host.end()};
}

/// Kolmogorov and Smirnov's statistic, which chance takes above 1.95 once in a thousand times.
double distance_from(double (*distribution)(double), std::vector<double> values) {
  std::sort(values.begin(), values.end());
  const auto count = static_cast<double>(values.size());
  double worst = 0;
  double rank = 0.5;
  for (const double value : values) worst = std::max(worst, std::abs(distribution(value) - rank++ / count));
  return worst * std::sqrt(count);
}

}  // namespace

TEST_CASE("Philox4x32-10 gives the known answers that Random123 publishes") {
  CHECK(philox({0, 0, 0, 0}, 0, 0) == block{0x6627e8d5, 0xe169c58d, 0xbc57ac4c, 0x9b00dbd8});
  CHECK(philox({~0U, ~0U, ~0U, ~0U}, ~0U, ~0U) == block{0x408f276d, 0x41c83b0e, 0xa20bc7c6, 0x6d5451fd});
  CHECK(philox({0x243f6a88, 0x85a308d3, 0x13198a2e, 0x03707344}, 0xa4093822, 0x299f31d0) ==
        block{0xd16cfe09, 0x94fdcceb, 0x5001e420, 0x24126ea1});
}

DEVICE_TEST("uniform is Philox of the position and the seed, beyond 2^32 too") {
  constexpr std::int64_t first = (std::int64_t{1} << 32) - 20;
  constexpr std::uint64_t seed = 0x500000007;
  const auto floats = doubles<float>(uniform<float>({first + 40}, seed).slice(range{first}));
  const auto wide = doubles<double>(uniform<double>({first + 40}, seed).slice(range{first}));
  for (std::size_t i = 0; i < 40; ++i) {
    const block words = philox({static_cast<std::uint32_t>(first + i), i < 20 ? 0U : 1U, 0, 0}, 7, 5);
    CHECK_EQ(floats.at(i), ((words[0] >> 9) + 0.5) * 0x1p-23);
    CHECK_EQ(wide.at(i), (words[0] >> 6) * 0x1p-26 + ((words[1] >> 6) + 0.5) * 0x1p-52);
  }
}

DEVICE_TEST("views and broadcasting keep each element's value") {
  const auto lazy = uniform<float>({6, 35}, 1);
  const vkx::tensor<float> stored = uniform<float>({210}, 1).reshape({6, 35});
  const auto check = [&](const auto& view) {
    CHECK(doubles<float>(view(lazy)) == doubles<float>(view(stored)));
  };
  check([](const auto& e) { return e.transpose(); });
  check([](const auto& e) { return e.slice(range{.step = -2}, 3).broadcast_to({2, 3}); });
  check([](const auto& e) { return e.transpose().reshape({-1}); });
  CHECK_EQ(uniform<float>({}, 1).item(), stored.slice(0, 0).item());
  CHECK_EQ(eval(uniform<float>({0, 3}, 1)).size(), 0);
  CHECK_REFUSES(normal<float>({-1}, 1), vkx::shape_error, "random::normal");
}

DEVICE_TEST("random values fuse, and a new seed compiles nothing") {
  const auto x = vkx::ones<float>({100});
  const auto noisy = [&](std::uint64_t seed) { return eval(x + uniform<float>({100}, seed)); };
  const vkx::tensor<float> first = noisy(1);
  const vkx::device_stats before = dev.stats();
  const vkx::tensor<float> second = noisy(2);
  CHECK_EQ(dev.stats().dispatches, before.dispatches + 1);
  CHECK_EQ(dev.stats().kernels_compiled, before.kernels_compiled);
  CHECK_EQ(dev.stats().cpu_fallbacks, before.cpu_fallbacks);
  CHECK(doubles(first) != doubles(second));

  const auto [slope] = vkx::grad([](auto w) { return w * (1 + uniform<float>({100}, 1)); }, x);
  CHECK(doubles(slope) == doubles(first));
}

DEVICE_TEST("the values have their distributions") {
  const vkx::shape many{1 << 18};
  const auto gaussian = [](double x) { return std::erfc(-x / std::sqrt(2.0)) / 2; };
  CHECK_LT(distance_from([](double x) { return x; }, doubles<float>(uniform<float>(many, 3))), 1.95);
  CHECK_LT(distance_from(gaussian, doubles<double>(normal<double>(many, 3))), 1.95);

  const std::vector<double> here = doubles<float>(normal<float>(many, 3));
  const std::vector<double> on_cpu = doubles<float>(normal<float>(many, 3, vkx::cpu()));
  CHECK_LT(distance_from(gaussian, here), 1.95);
  CHECK(std::ranges::equal(here, on_cpu,
                           [](double a, double b) { return std::abs(a - b) <= 5e-7 * std::abs(b); }));

  const auto [least, largest] = std::ranges::minmax(doubles<vkx::bfloat16>(uniform<vkx::bfloat16>(many, 3)));
  CHECK_EQ(least, 0x1p-8);
  CHECK_EQ(largest, 1 - 0x1p-8);
}
