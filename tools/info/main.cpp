// Lists the devices, checks a few results on each, and times it against its own copy. Paste what it prints
// into a bug report.
#include <algorithm>
#include <array>
#include <chrono>
#include <cmath>
#include <cstdio>
#include <exception>
#include <functional>
#include <limits>
#include <vector>
#include <vkx/vkx.hpp>

namespace {

using vkx::tensor;

bool is_near(double value, double expected) {
  return std::abs(value - expected) <= 1e-6 * std::abs(expected);
}

struct check {
  const char* name;
  bool (*holds)();
};

constexpr auto checks = std::to_array<check>({
    {"add",
     [] {
       return (vkx::arange<float>(5) + 1).to_vector() == std::vector<float>{1, 2, 3, 4, 5};
     }},
    {"divide",
     [] { return vkx::all(vkx::arange<float>(1, 1000) * 7 / vkx::arange<float>(1, 1000) == 7).item(); }},
    {"tanh", [] { return is_near(vkx::tanh(vkx::full<float>({}, 1e-3F)).item(), std::tanh(1e-3F)); }},
    {"sin", [] { return is_near(vkx::sin(vkx::full<float>({}, 1e30F)).item(), std::sin(1e30F)); }},
    {"NaN",
     [] {
       const auto nan = vkx::full<float>({}, std::numeric_limits<float>::quiet_NaN());
       return (isnan(sqrt(nan)) && isnan(exp(nan)) && isnan(1 / nan) && isnan(maximum(nan, 0))).item();
     }},
    {"float16", [] { return vkx::cast<vkx::float16>(vkx::full<float>({}, 0x1.8p-24F)).item() == 0x1p-23F; }},
    {"double", [] { return (vkx::ones<double>({}) / 3).item() == 1.0 / 3; }},
    {"sum", [] { return vkx::sum(vkx::ones<float>({1'000'003})).item() == 1'000'003; }},
    {"softmax",
     [] {
       return vkx::all(vkx::softmax(vkx::ones<float>({3, 4096}), -1) == 1.0F / 4096).item();
     }},
    {"det", [] { return is_near(vkx::det(vkx::roll(2 * vkx::eye<float>(100), 1, 0)).item(), -0x1p100); }},
});

bool run_checks() {
  bool all = true;
  std::printf("  checks:");
  for (const check& each : checks) {
    const bool holds = each.holds();
    std::printf(" %s %s%s", each.name, holds ? "ok" : "WRONG", &each == std::end(checks) - 1 ? "\n" : ",");
    all = all && holds;
  }
  return all;
}

/// The best of several rounds, each long beside the wait that ends it.
double seconds_for(const std::function<void()>& work) {
  double best = std::numeric_limits<double>::infinity();
  for (int round = 0; round < 5; ++round) {
    const int repeats = 1 + static_cast<int>(0.02 / best);
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < repeats; ++i) work();
    vkx::default_device().synchronize();
    best = std::min(
        best, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count() / repeats);
  }
  return best;
}

void time_work() {
  const tensor<float> x = vkx::ones<float>({4096, 4096});
  const tensor<float> y = x.clone();
  const tensor<float> z = x.clone();
  double copy_rate = 0;
  const auto report = [&](const char* name, int tensors_moved, const std::function<void()>& work) {
    const double rate = 4e-9 * static_cast<double>(x.size() * tensors_moved) / seconds_for(work);
    if (copy_rate == 0) copy_rate = rate;
    std::printf("  %-22s %8.1f GB/s %4.0f%% of a copy\n", name, rate, 100 * rate / copy_rate);
  };
  report("copy", 2, [&] { z.assign(x); });
  report("x + y", 3, [&] { z.assign(x + y); });
  report("tanh(x) * sigmoid(y)", 3, [&] { z.assign(vkx::tanh(x) * vkx::sigmoid(y)); });
  report("sum(x)", 1, [&] { vkx::eval(vkx::sum(x)); });
}

/// One device's failure leaves the others to be shown.
bool report(const vkx::device& dev) try {
  std::printf("%s\n", dev.name().c_str());
  vkx::set_default_device(dev);
  const bool is_right = run_checks();
  if (!dev.is_cpu()) std::printf("  %s\n", backend_of(dev).details().c_str());
  time_work();
  return is_right;
} catch (const std::exception& failure) {
  std::printf("\n  FAILED: %s\n", failure.what());
  return false;
}

}  // namespace

int main() {
  std::printf("vkx %d.%d.%d, built by %s\n", VKX_VERSION_MAJOR, VKX_VERSION_MINOR, VKX_VERSION_PATCH,
              VKX_INFO_COMPILER);
  bool are_right = true;
  for (const vkx::device& dev : vkx::devices()) are_right = report(dev) && are_right;
  try {
    vkx::vulkan();
  } catch (const vkx::device_error& cause) {
    std::printf("%s\n", cause.what());
  }
  return are_right ? 0 : 1;
}
