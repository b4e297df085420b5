// What fusing and calling cost: small tensors, long chains, and parts that are named twice.
#include <Eigen/Core>

#include "bench/harness.hpp"

namespace {

using bench::data;
using floats = vkx::tensor<float>;

/// Times `work(a, b, c, d)` on four tensors of that size, whose values are positive.
void add(const std::string& workload, const char* contender, std::int64_t size, const auto& work) {
  bench::add(workload, contender, 8 * size, [=] {
    const auto input = [=](unsigned seed) { return floats(vkx::abs(data({size}, seed)) + 0.5F); };
    return [work, a = input(1), b = input(2), c = input(3), d = input(4)] { work(a, b, c, d); };
  });
}

auto in_eigen(const floats& t) { return Eigen::Map<Eigen::ArrayXf>(t.data(), t.size()); }

void add_small(std::int64_t size) {
  const std::string suffix = '_' + std::to_string(size);
  add("add" + suffix, "vkx cpu", size, [](auto& x, auto& y, auto& z, auto&) { z.assign(x + y); });
  add("add" + suffix, "Eigen", size,
      [](auto& x, auto& y, auto& z, auto&) { in_eigen(z) = in_eigen(x) + in_eigen(y); });
  add("adam" + suffix, "vkx cpu", size, [](auto& w, auto& m, auto& v, auto& g) {
    const auto mean = 0.9F * m + 0.1F * g;
    const auto power = 0.999F * v + 0.001F * vkx::square(g);
    vkx::tie(w, m, v).assign(w - 1e-3F * mean / (vkx::sqrt(power) + 1e-8F), mean, power);
  });
  add("adam" + suffix, "Eigen", size, [](auto& w, auto& m, auto& v, auto& g) {
    auto [weights, mean, power, slope] = std::array{in_eigen(w), in_eigen(m), in_eigen(v), in_eigen(g)};
    mean = 0.9F * mean + 0.1F * slope;
    power = 0.999F * power + 0.001F * slope.square();
    weights -= 1e-3F * mean / (power.sqrt() + 1e-8F);
  });
}

void add_chains(const std::string& suffix, std::int64_t size) {
  constexpr auto step = [](const auto& x) { return vkx::tanh(x) * 0.9F + 0.1F; };
  add("four_tanh" + suffix, "vkx cpu", size,
      [=](auto& x, auto& z, auto&, auto&) { z.assign(step(step(step(step(x))))); });
  add("four_tanh" + suffix, "four passes", size, [=](auto& x, auto& z, auto&, auto&) {
    z.assign(step(x));
    for (int i = 0; i < 3; ++i) z.assign(step(z));
  });
  constexpr auto polynomial = [](const auto& t) { return t * t * t + t; };
  add("named_4_times" + suffix, "vkx cpu", size,
      [=](auto& x, auto& z, auto&, auto&) { z.assign(polynomial(vkx::tanh(x))); });
  add("named_4_times" + suffix, "in map", size, [=](auto& x, auto& z, auto&, auto&) {
    z.assign(vkx::map([=](auto each) { return polynomial(vkx::tanh(each)); }, x));
  });
  add("only_alike" + suffix, "vkx cpu", size,
      [](auto& x, auto& y, auto& z, auto&) { z.assign(vkx::tanh(x) * vkx::tanh(y)); });
  add("only_alike" + suffix, "in map", size, [](auto& x, auto& y, auto& z, auto&) {
    z.assign(vkx::map([](auto a, auto b) { return vkx::tanh(a) * vkx::tanh(b); }, x, y));
  });
}

void add_workloads() {
  for (const int size : {32, 1000, 1024}) add_small(size);
  add_chains("", bench::large);
  add_chains("_in_cache", bench::large / 1024);
}

const bench::suite listed(add_workloads);

}  // namespace
