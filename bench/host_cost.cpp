// What a warm evaluation on a Vulkan device costs the host. The device's own work is not timed.
#include <benchmark/benchmark.h>

#include <chrono>
#include <string>

#include "bench/harness.hpp"

namespace {

using vkx::tensor;

/// A batch is submitted by its 64th command.
constexpr int batch = 64;

/// Reports the time for each of `count` evaluations on an idle device.
void add_on(const vkx::device& dev, const std::string& workload, int count, const auto& evaluate) {
  const auto measure = [=](benchmark::State& state) {
    const tensor<float> x = bench::data({32, 32}, 1, dev);
    const tensor<float> y = bench::data({32, 32}, 2, dev);
    tensor<float> z = vkx::empty_like(x);
    const auto seconds_each = [&] {
      dev.synchronize();
      const auto start = std::chrono::steady_clock::now();
      for (int i = 0; i < count; ++i) evaluate(z, x, y);
      return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / count;
    };
    seconds_each();
    for ([[maybe_unused]] const auto iteration : state) state.SetIterationTime(seconds_each());
  };
  benchmark::RegisterBenchmark((workload + "/vkx " + dev.name()).c_str(), measure)
      ->UseManualTime()
      ->Iterations(200)
      ->Unit(benchmark::kMicrosecond);
}

void add(const std::string& name, const auto& evaluate) {
  for (const vkx::device& dev : vkx::devices()) {
    if (dev.is_cpu()) continue;
    add_on(dev, "host_" + name, batch - 1, evaluate);
    add_on(dev, "host_" + name + "_submitted", batch, evaluate);
  }
}

const auto chain = [](const auto& x, const auto& y) {
  return vkx::tanh(1.5F * x + 0.25F) * vkx::sigmoid(y) + x;
};

void add_workloads() {
  add("assign", [](auto& z, const auto& x, const auto& y) { z.assign(chain(x, y)); });
  add("fresh", [](auto& z, const auto& x, const auto& y) { z = chain(x, y); });
  add("views", [](auto& z, const auto& x, const auto& y) { z.assign(x.transpose() + y.slice(0)); });
  add("map", [](auto& z, const auto& x, const auto& y) { z.assign(vkx::map(chain, x, y)); });
}

const bench::suite listed(add_workloads);

}  // namespace
